// Cuts a reply into code and the prose around it. A file's bytes come out as they went in.
import { requireFew } from "./blocks.ts";
import { callEnd } from "./calls.ts";
import { findClosing } from "./fences.ts";
import {
  isDocument,
  type KnownFiles,
  onlyFile,
  pathInComment,
  pathInInfo,
  pathInSentence,
  pathOnLine,
} from "./labels.ts";
import { filled, linesOf } from "./lines.ts";
import { FENCE, REPLACE_MARK, RESULT_HEADING, SEARCH_MARK, VERIFY_HEADING } from "./marks.ts";

export interface Passage {
  /** The prose since the passage before. */
  above: string[];
  /** What follows the opening fence. */
  info: string;
  lines: string[];
  /** All of it as it was written, fences included. */
  source: string[];
  /** It is doubtful where the fence that seems to close it may be one of the file's own. */
  ending: "closed" | "open" | "doubtful";
}

type Code = Omit<Passage, "above">;

const THOUGHT_START = /^\s*<(?:think|thinking|reasoning)>/i;
const THOUGHT_END = /<\/(?:think|thinking|reasoning)>(?!`)/i;
/** In the middle of a sentence, a tag that closes nothing is only being talked about. */
const MENTIONS_TAG = /\w <\/\w+> \w/;

/**
 * Finds a reply's code. `below` is the prose after the last passage. Thoughts are left out, with any drafts in them.
 */
export function splitReply(reply: string[], known: KnownFiles): { passages: Passage[]; below: string[] } {
  const lines = [...reply];
  let passages: Passage[] = [];
  let above: string[] = [];
  let isThinking = false;
  let count = 0;
  const tagLines = new Set(
    known.files.values().filter((text) => THOUGHT_END.test(text ?? "")).flatMap((text) => linesOf(text)),
  );
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    isThinking ||= THOUGHT_START.test(line);
    if (THOUGHT_END.test(line) && (isThinking || !(MENTIONS_TAG.test(line) || tagLines.has(line)))) {
      // Some chat templates open the thought themselves, so all that came before was part of it.
      if (!isThinking) [passages, above] = [[], []];
      isThinking = false;
      // What follows the tag on this line is read again.
      lines[index] = line.split(THOUGHT_END).at(-1)!;
      index--;
      continue;
    }
    if (isThinking || isFalseStart(lines.slice(index, index + 3), known)) continue;
    const code = fenced(lines, index, above, known) ?? unfenced(lines, index);
    if (!code) {
      above.push(line);
      continue;
    }
    requireFew(++count);
    index += code.source.length - 1;
    const isLabel = isFencedLabel(code, lines.slice(index + 1, index + 3), known) &&
      !pathOnLine(captionOf(above), known);
    if (isLabel) above.push(code.lines[0]!);
    else passages.push({ above: above.splice(0), ...code });
  }
  return { passages, below: withoutEnclosedFooter(passages, above, known) };
}

/** The last line of prose that says anything. */
export function captionOf(above: string[]): string {
  return above.findLast((line) => line.trim()) ?? "";
}

/** A fence that is opened above the path, and then again below it. */
function isFalseStart([first = "", label = "", again]: string[], known: KnownFiles): boolean {
  return first === again && /^```\w+$/.test(first) && known.files.has(label);
}

/** A path in a fence of its own, just above the fence that it names. */
function isFencedLabel({ lines: [line = "", another] }: Code, next: string[], known: KnownFiles): boolean {
  return another === undefined && /^[\p{L}\p{N}_./-]+$/u.test(line) && FENCE.test(filled(next)[0] ?? "") &&
    pathOnLine(line, known) !== undefined;
}

function fenced(lines: string[], start: number, above: string[], known: KnownFiles): Code | undefined {
  const [, indent = "", fence, after = ""] = FENCE.exec(lines[start]!) ?? [];
  if (!fence) return undefined;
  const [info, caption, first] = [after.trim(), captionOf(above), lines[start + 1] ?? ""];
  const path = likelyPath({ info, caption, first }, known);
  const { end, isDoubtful } = findClosing(lines, {
    start,
    indent,
    fence,
    isDocument: isDocument(path ?? "") || isDocument(info),
    file: linesOf(known.files.get(path ?? "")),
    isLabel: (line) => {
      const named = pathOnLine(line, known);
      return named !== undefined && (known.files.has(named) || known.inScope(named));
    },
  });
  const body = lines.slice(start + 1, end);
  const isIndented = body.every((line) => line.startsWith(indent) || !line.trim());
  return {
    info,
    lines: isIndented ? body.map((line) => line.slice(indent.length)) : body,
    source: lines.slice(start, end + 1),
    ending: end === lines.length ? "open" : isDoubtful ? "doubtful" : "closed",
  };
}

/** The file that a fence is about, whether or not it turns out to be an edit. */
function likelyPath({ info, caption, first }: Record<"info" | "caption" | "first", string>, known: KnownFiles) {
  return pathInInfo(info, known) ?? pathOnLine(caption, known) ?? pathInComment(first, known) ??
    (known.files.has(first.trim()) ? first.trim() : undefined) ?? pathInSentence(caption, known) ?? onlyFile(known);
}

/** Reads an edit that marks its own ends, for which models often leave out the fence. */
function unfenced(lines: string[], start: number): Code | undefined {
  const first = lines[start]!;
  const last = SEARCH_MARK.test(first) ? REPLACE_MARK : /^\*{3} Begin Patch/.test(first) && /^\*{3} End Patch/;
  let end = last ? start : callEnd(lines, start);
  if (end === undefined) return undefined;
  while (last && end < lines.length && !last.test(lines[end]!)) end++;
  const source = lines.slice(start, end + 1);
  return { info: "", lines: source, source, ending: end < lines.length ? "closed" : "open" };
}

/** Takes a footer out of the last fence, if the reply has no other and it is not the file's own. Returns `below` with it. */
function withoutEnclosedFooter(passages: Passage[], below: string[], known: KnownFiles): string[] {
  const last = passages.at(-1);
  const prose = [...passages.flatMap(({ above }) => above), ...below];
  if (!last || prose.some((line) => VERIFY_HEADING.test(line))) return below;
  const start = last.lines.findLastIndex((line) => RESULT_HEADING.test(line));
  const footer = start < 0 ? [] : last.lines.slice(start);
  const verify = footer.find((line) => VERIFY_HEADING.test(line));
  if (!verify || !footer.some((line) => /^[#*\s]{0,9}deferred\b/i.test(line))) return below;
  const path = likelyPath({ info: last.info, caption: captionOf(last.above), first: last.lines[0]! }, known) ?? "";
  const file = known.files.get(path);
  if (file === undefined ? isDocument(path) : file.includes(verify)) return below;
  last.lines = last.lines.slice(0, last.lines.slice(0, start).findLastIndex((line) => line.trim()) + 1);
  last.source = last.lines;
  return [...footer, ...below];
}

// The edits in an executor's reply. Reading is tolerant, and a form that could mean two things is a fault.
import { normalizeText } from "../../base/text.ts";
import { isQuotation } from "./apply.ts";
import { isFileWithMarks, readSearchBlocks, requireFew } from "./blocks.ts";
import { readCalls } from "./calls.ts";
import { isDiff, readDiff } from "./diff.ts";
import { type Edit, EditFault } from "./hunks.ts";
import {
  type KnownFiles,
  offersFile,
  onlyFile,
  pathInComment,
  pathInInfo,
  pathInSentence,
  pathOnLine,
  quotesFile,
} from "./labels.ts";
import { filled, linesOf, withoutBlankEnds, writable } from "./lines.ts";
import { FENCE, REPLACE_MARK, SEARCH_MARK, VERIFY_HEADING } from "./marks.ts";
import { type Passage, splitReply } from "./passages.ts";
import { bareCode, requireClosed, unnamedEdits } from "./unnamed.ts";

export interface EditReading {
  edits: Edit[];
  /** The reply without its edits and thoughts, so that nothing in a file is taken for the footer. */
  prose: string;
  /** Why the edits cannot be used. */
  fault?: string;
}

const SHELL = /^(?:sh|bash|zsh|shell|console|terminal|powershell|cmd|output)$/i;
/** In lower case and in a list, it is a step of the model's own plan. */
const DELETION = /^[#*`\s]{0,9}(?:(?:[-*] |\d+\. )?DELETE|[Dd]elete)(?: file| FILE)?[*:]{0,3} +([^/\s].*)/;
/** "a.ts (continued)", "a.ts (part 2)" */
const CONTINUED = /\((?:continued|cont['’.]?d?\.?|part [2-9]\b[^()]*)\)\W*$/i;
/** "a.ts (unchanged)", "a.ts (for reference)" */
const UNCHANGED = /\((?:unchanged|no changes?(?: needed)?|read[- ]only|for reference)\)\W*$/i;
/** "Removed `a` and `b`", "deletes the unused helper a", "renamed a() to b()", but not "removed the call to `a`" */
const REMOVAL = new RegExp(
  "\\b(?:remov|delet|drop|renam|inlin)(?:e|es|s|ed|ped|ing|ping)? (?:(?:the|unused|old|dead) )*" +
    "(?:(?:function|helper|method|class|constant)s? ([\\w$]+)|(?:(?:function|helper|method|class|constant)s? )?((?:(?:`[\\w$.()]+`|[\\w$]+\\(\\))(?:,? and |, )?)+))",
  "gi",
);
/** Code in a reply that declines the task only illustrates its reason. */
const DECLINES = /^[#*\s]{0,9}(?:BLOCKED|SUGGEST-[A-Z]+)\b/;

export function readEdits(reply: string, known: KnownFiles): EditReading {
  const lines = writable(normalizeText(reply)).split("\n");
  try {
    const { edits, prose, fault } = readUnwrapped(lines, known) ?? readLines(lines, known);
    requireFew(edits.length);
    const removed = [...prose.matchAll(REMOVAL)].flatMap(([, name, list]) => (name ?? list)!.match(/[\w$]+/g) ?? []);
    const withClues = (edit: Edit): Edit => ({
      ...edit,
      shown: known.excerpted?.get(edit.path),
      ...edit.kind === "write" && { removed },
    });
    return { edits: edits.map(withClues), prose, fault };
  } catch (error) {
    return { edits: [], prose: "", fault: messageOf(error) };
  }
}

/** Reads a reply that stands, paths and fences and all, in one more fence. */
function readUnwrapped(lines: string[], known: KnownFiles): EditReading | undefined {
  const [first = "", ...inner] = withoutBlankEnds(lines);
  const [, , fence, info = ""] = FENCE.exec(first) ?? [];
  if (!fence || !/^(?:markdown|md|text)?$/i.test(info.trim()) || inner.pop()?.trim() !== fence) return undefined;
  // Just below a path, a fence opens a file. Below code, it would close the first one.
  const opener = inner.findIndex((line) => FENCE.test(line));
  const caption = filled(inner.slice(0, Math.max(opener, 0))).at(-1) ?? "";
  const isLabel = pathOnLine(caption, known) ?? (offersFile(caption) ? pathInSentence(caption, known) : undefined);
  const hasLanguage = opener >= 0 && FENCE.exec(inner[opener]!)![3]!.trim() !== "";
  const isFileText = known.files.values().some((text) =>
    linesOf(text).includes(inner[opener]!) && text!.includes(caption)
  );
  if (!(isLabel || hasLanguage) || isFileText || FENCE.test(inner[opener + 1] ?? "")) return undefined;
  const reading = readLines(inner, known);
  return reading.edits.length > 0 && !reading.fault ? reading : undefined;
}

function readLines(lines: string[], known: KnownFiles): EditReading {
  const { passages, below } = splitReply(lines, known);
  const edits: Edit[] = [];
  const prose: string[] = [];
  const unread: Passage[] = [];
  let fault: string | undefined;
  // Once the edits are made, what the footer shows is an example or work left for later.
  let isPastEdits = false;
  const allProse = [...passages.flatMap(({ above }) => above), ...below];
  const footerStart = allProse.findLastIndex((line) => VERIFY_HEADING.test(line));
  let linesRead = 0;
  const readProse = (lines: string[]): void => {
    for (const line of lines) {
      if (linesRead++ === footerStart) isPastEdits = edits.length > 0;
      const path = pathOnLine(DELETION.exec(line)?.[1] ?? "", known);
      if (path && !isPastEdits && known.exists(path)) edits.push({ kind: "delete", path });
      if (REPLACE_MARK.test(line)) fault ??= 'A search/replace block has no "<<<<<<< SEARCH" line.';
      prose.push(line);
    }
  };
  for (const passage of passages) {
    readProse(passage.above);
    try {
      const found = isPastEdits ? undefined : editsIn(passage, known, edits.at(-1)?.path);
      edits.push(...found ?? []);
      if (!found) unread.push(passage);
      if (found?.length) requireClosed(passage, found.at(-1)!.path);
      else prose.push(passage.source.join("\n"));
    } catch (error) {
      fault ??= messageOf(error);
    }
  }
  readProse(below);

  const changesNothing = edits.every((edit) =>
    !known.files.has(edit.path) || isQuotation(edit, known.files.get(edit.path))
  );
  if (changesNothing && !fault && !allProse.some((line) => DECLINES.test(line))) {
    const [fromFences, bare] = [unnamedEdits(unread, known), bareCode(allProse, known)];
    edits.push(...fromFences.length === 0 && bare ? unnamedEdits([bare], known) : fromFences);
  }
  return { edits, prose: prose.join("\n"), fault };
}

/** A passage's edits. Undefined if nothing says which file it is for. */
function editsIn({ above, info, lines }: Passage, known: KnownFiles, previous: string | undefined): Edit[] | undefined {
  const [caption = "", overCaption = ""] = above.filter((line) => line.trim()).slice(-2).reverse();
  const labelled = pathInInfo(info, known) ?? pathOnLine(caption, known);
  const file = known.files.get(labelled ?? "");
  const [first = ""] = lines;
  if (filled(lines).length > 0 && filled(lines).every((line) => DELETION.test(line))) {
    const paths = lines.flatMap((line) => pathOnLine(DELETION.exec(line)?.[1] ?? "", known) ?? []);
    const isContent = labelled !== undefined && !paths.includes(labelled);
    if (paths.length > 0 && !isContent) return paths.filter(known.exists).map((path) => ({ kind: "delete", path }));
  }
  if (UNCHANGED.test(caption)) return [];
  const called = labelled ? undefined : readCalls(lines, known);
  if (called) return called;

  const headed = /^#|^\*\*/.test(overCaption) ? pathOnLine(overCaption, known) : undefined;
  const target = labelled ?? pathInSentence(caption, known) ?? headed ?? previous ?? onlyFile(known);
  if (lines.some((line) => SEARCH_MARK.test(line))) {
    if (!target || !isFileWithMarks(lines, known.files.get(target))) return readSearchBlocks(lines, target, known);
  } else if (isDiff(info, lines) && !/\.(?:diff|patch)$/.test(labelled ?? "") && linesOf(file)[0] !== first) {
    return readDiff(lines, target, known);
  }

  const inside = pathInComment(first, known) ?? (known.files.has(first.trim()) ? first.trim() : undefined);
  const offered = offersFile(caption) ? pathInSentence(caption, known) : undefined;
  const startsFile = (path: string | undefined): boolean =>
    linesOf(known.files.get(path ?? ""))[0]?.trim() === first.trim();
  // A file may start with a comment that names another.
  const owner = inside && !startsFile(inside) && [...known.files.keys()].find(startsFile) || inside;
  const path = labelled ?? owner ?? (quotesFile(caption) ? undefined : offered ?? headed);
  if (!path) return undefined;
  if (SHELL.test(info) && /[^/]\.(?!(?:ba|z)?sh$|ps1$|bat$|env|conf$|example$)\w+$/.test(path)) return [];
  if (CONTINUED.test(caption)) throw new EditFault(`The code for ${path} is in several parts. Write it in one fence.`);
  const isLabelOnly = inside === path && !startsFile(path);
  const edit: Edit = { kind: "write", path, lines: isLabelOnly ? lines.slice(1) : lines };
  return !labelled && quotesFile(caption) && isQuotation(edit, known.files.get(path)) ? [] : [edit];
}

function messageOf(error: unknown): string {
  if (error instanceof EditFault) return error.message;
  throw error;
}

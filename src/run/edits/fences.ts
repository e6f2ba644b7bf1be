// Where a fence ends. This is not CommonMark, on purpose: models nest fences of one length, which CommonMark would
// close early, and the rest of the file would be lost.
import { filled } from "./lines.ts";
import { FENCE, REPLACE_MARK, RESULT_HEADING, SEARCH_MARK } from "./marks.ts";

export interface Opening {
  /** Its place in the reply. */
  start: number;
  indent: string;
  fence: string;
  /** A document has examples in fences of their own. */
  isDocument: boolean;
  /** The lines of the file that the code seems to be for. */
  file: string[];
  /** Whether a line of the reply is the path of a file. */
  isLabel(line: string): boolean;
}

export interface Closing {
  /** The place of the closing fence, or the reply's length if there is none. */
  end: number;
  /** The file may go on below it. */
  isDoubtful: boolean;
}

/** How far below a fence the rest of a file is looked for. */
const LOOK_AHEAD = 200;
/** Past this many inside one fence, the model is only repeating itself. */
const MAX_FENCES = 2000;

export function findClosing(lines: string[], opening: Opening): Closing {
  const unseen = new Unseen(opening.file);
  const holdsFences = opening.file.some((line) => infoOf(line, opening) !== undefined);
  let depth = 0;
  let hasBlocks = false;
  let fences = 0;
  for (let index = opening.start + 1; index < lines.length; index++) {
    const line = lines[index]!;
    if (SEARCH_MARK.test(line) && !unseen.has(line)) {
      hasBlocks = true;
      index = blockEnd(lines, index);
      continue;
    }
    const info = infoOf(line, opening);
    if (info !== undefined && ++fences > MAX_FENCES) break;
    if (info) depth++;
    else if (info !== undefined) {
      const below = partBelow(lines, index, opening, unseen);
      // The file's own fences need not pair up.
      if (holdsFences && below.length === 0) return { end: index, isDoubtful: false };
      if (depth > 0) depth--;
      else if ((opening.isDocument || !unseen.has(line)) && isExampleBelow(below, opening, unseen)) depth++;
      else if (hasBlocks) return { end: index, isDoubtful: false };
      else {
        const answer = goesOn({ above: lines[index - 1]!, fence: line, below }, opening, unseen);
        if (answer !== "yes") return { end: index, isDoubtful: answer === "perhaps" };
      }
    }
    unseen.see(line);
  }
  return { end: lines.length, isDoubtful: false };
}

/** The lines of a file that a reply has not yet repeated. */
class Unseen {
  readonly #counts = new Map<string, number>();

  constructor(file: string[]) {
    for (const line of filled(file)) this.#counts.set(line, (this.#counts.get(line) ?? 0) + 1);
  }

  has(line: string): boolean {
    return (this.#counts.get(line.trim()) ?? 0) > 0;
  }

  see(line: string): void {
    if (this.has(line)) this.#counts.set(line.trim(), this.#counts.get(line.trim())! - 1);
  }
}

/** What follows the backticks, on a line that has enough of them to close this fence. */
function infoOf(line: string, { indent, fence }: Opening): string | undefined {
  const [, ownIndent = "", own = "", info = ""] = FENCE.exec(line) ?? [];
  return own.startsWith(fence) && ownIndent.length <= indent.length ? info.trim() : undefined;
}

/** The end mark of the search/replace block at `start`, or `start` if it has none. No fence closes inside a block. */
function blockEnd(lines: string[], start: number): number {
  for (let index = start + 1; index < lines.length && !SEARCH_MARK.test(lines[index]!); index++) {
    if (REPLACE_MARK.test(lines[index]!)) return index;
  }
  return start;
}

/** The lines below a fence, up to the next file or the footer. There are none if only blank ones stand there. */
function partBelow(lines: string[], fence: number, { isLabel }: Opening, unseen: Unseen): string[] {
  const limit = Math.min(fence + 1 + LOOK_AHEAD, lines.length);
  const startsPart = (index: number): boolean => {
    const line = lines[index]!;
    if (RESULT_HEADING.test(line)) return !lines.slice(index + 1, limit).some((later) => RESULT_HEADING.test(later));
    const next = (lines[index + 1]?.trim() ? lines[index + 1] : lines[index + 2]) ?? "";
    return !FENCE.test(line) && (FENCE.test(next) || SEARCH_MARK.test(next)) && isLabel(line);
  };
  let end = fence + 1;
  while (end < limit && (unseen.has(lines[end]!) || !startsPart(end))) end++;
  const part = lines.slice(fence + 1, end);
  return part.some((line) => line.trim()) ? part : [];
}

/** Whether a bare fence starts an example: text follows at once, and then another bare fence. */
function opensExample(below: string[]): boolean {
  const end = below.findIndex((line) => FENCE.test(line));
  const isCaption = (line = ""): boolean => /^\W*done\W*$|^\W*\p{Lu}.*:\W*$/u.test(line);
  return end > 0 && below[0]!.trim() !== "" && !FENCE.exec(below[end]!)![3]!.trim() &&
    !isCaption(filled(below.slice(0, end)).at(-1));
}

/** Whether a bare fence starts an example that the model has added. In code, the file has to go on after it. */
function isExampleBelow(below: string[], opening: Opening, unseen: Unseen): boolean {
  if (!opensExample(below)) return false;
  if (opening.isDocument) return true;
  const fences = below.filter((line) => infoOf(line, opening) !== undefined);
  return fences.length % 2 === 0 && upToLastFence(below, opening).some((line) => isFileText(line, unseen));
}

/** Whether the file goes on below a bare fence. */
function goesOn(
  { above, fence, below }: { above: string; fence: string; below: string[] },
  opening: Opening,
  unseen: Unseen,
): "yes" | "no" | "perhaps" {
  if (!below.some((line) => infoOf(line, opening) === "")) return "no";
  if (unseen.has(fence)) {
    const rest = upToLastFence(below, opening);
    const resumes = rest.some((line) => isFileText(line, unseen));
    const { file } = opening;
    const isInPlace = file.some((line, index) =>
      line.trim() === fence.trim() && file[index - 1]?.trim() === above.trim()
    );
    if (rest.length === 0 || unseen.has(rest[0]!) || (isInPlace && resumes)) return "yes";
    return resumes || isInPlace ? "perhaps" : "no";
  }
  // Code that is cut at a fence no longer parses. A document shows nothing, so another bare fence needs a caption.
  const next = below.findIndex((line) => infoOf(line, opening) !== undefined);
  const hasCaption = /:\W*$/.test(filled(below.slice(0, next)).at(-1) ?? "");
  return opening.isDocument && infoOf(below[next]!, opening) === "" && !hasCaption ? "perhaps" : "no";
}

function upToLastFence(below: string[], opening: Opening): string[] {
  return filled(below.slice(0, Math.max(below.findLastIndex((line) => infoOf(line, opening) === ""), 0)));
}

function isFileText(line: string, unseen: Unseen): boolean {
  return unseen.has(line) && !FENCE.test(line);
}

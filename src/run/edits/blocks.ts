// Search/replace blocks. A file may hold lines that look like their marks, so its text decides which are marks.
import { type Edit, EditFault } from "./hunks.ts";
import { isDocument, type KnownFiles, pathInComment, pathOnLine } from "./labels.ts";
import { filled, linesOf, occurrences } from "./lines.ts";
import { DIVIDER, isFenced, REPLACE_MARK, SEARCH_MARK } from "./marks.ts";

/** ":start_line:12", ":end_line:14" and the rule below them, which models learn from other tools. */
const LINE_HINT = /^\s*:(start|end)_line:\s*\[?(\d*)\]?\s*$/;
const RULE = /^\s*-{5,9}\s*$/;
const NO_PATH = "An edit names no file. Put the path on a line of its own, above the fence.";

/** A block that names no file belongs to the one before it, and the first to `path`. */
export function readSearchBlocks(lines: string[], path: string | undefined, known: KnownFiles): Edit[] {
  const starts = [...lines.keys()].filter((index) => SEARCH_MARK.test(lines[index]!));
  requireFew(starts.length);
  const marks = lines.filter(isMark);
  const isPaired = marks.length % 2 === 0 && marks.every((mark, index) => SEARCH_MARK.test(mark) === (index % 2 === 0));
  return starts.map((start, position) => {
    const name = lines.slice(starts[position - 1] ?? 0, start).findLast((line) => line.trim());
    path = pathNamed(name, path, known);
    const block = lines.slice(start + 1, starts[position + 1]);
    const file = filled(linesOf(known.files.get(path)));
    if (file.some(isMark) && !isPaired) throw unpaired(path);
    return readBlock(block, path, file);
  });
}

/** The file that the line above an edit names, or else `otherwise`. */
export function pathNamed(line = "", otherwise: string | undefined, known: KnownFiles): string {
  const path = pathOnLine(line, known) ?? pathInComment(line, known) ?? otherwise;
  if (!path) throw new EditFault(NO_PATH);
  return path;
}

/** Each edit costs a pass over its file. */
export function requireFew(edits: number): void {
  if (edits > 500) throw new EditFault("The reply holds over 500 edits or fences. Write fewer, larger ones.");
}

/** Whether code with search marks in it is a file that has such marks of its own, as a guide to this format would. */
export function isFileWithMarks(lines: string[], file: string | undefined): boolean {
  const code = filled(lines);
  const outside: string[] = [];
  let isInBlock = false;
  for (const line of code) {
    isInBlock ||= SEARCH_MARK.test(line);
    if (!isInBlock) outside.push(line);
    isInBlock &&= !REPLACE_MARK.test(line);
  }
  const own = filled(linesOf(file));
  if (own.length === 0) return outside.length > 1;
  const ownLines = new Set(own);
  const hasSameMarks = code.filter(isMark).join() === own.filter(isMark).join();
  const startsAlike = !SEARCH_MARK.test(code[0]!) || (code[0] === own[0] && hasSameMarks);
  return startsAlike && own.some((line) => SEARCH_MARK.test(line)) && outside.some((line) => ownLines.has(line));
}

/** `block` starts below its search mark, and `file` holds the filled lines of the file that it edits. */
function readBlock(block: string[], path: string, file: string[]): Edit {
  const ends = [...block.keys()].filter((index) => REPLACE_MARK.test(block[index]!));
  const end = ends[0] ?? block.findIndex((line) => /^>{7}\s*$/.test(line));
  const hasTextBetweenEnds = filled(block.slice(end, ends.at(-1) ?? 0)).length > ends.length - 1;
  if (ends.length > 1 && hasTextBetweenEnds) throw unpaired(path);

  const body = end < 0 ? block : block.slice(0, end);
  const isHint = (line: string): boolean => LINE_HINT.test(line) && !file.includes(line.trim());
  const hints = body.splice(0, Math.max(body.findIndex((line) => !isHint(line)), 0));
  if (hints.length > 0 && RULE.test(body[0]!)) body.shift();
  const startLine = hints.map((hint) => LINE_HINT.exec(hint)!).find(([, side]) => side === "start")?.[2];

  // Models close a block with a second divider, as well as or in place of the end mark.
  const mayUnderline = end >= 0 && (isDocument(path) || file.some((line) => DIVIDER.test(line)));
  if (!mayUnderline && DIVIDER.test(body.at(-1) ?? "") && dividersIn(body).length > 1) body.pop();
  const divider = dividerOf(body, file, mayUnderline);
  if (divider === undefined) {
    throw new EditFault(
      'A search/replace block needs exactly one "=======" line, between its two halves. ' +
        "If the code has such a line, write the whole file instead.",
    );
  }
  const halves = [body.slice(0, divider), body.slice(divider + 1)];
  const isWrapped = halves.every(isFenced) && occurrences(file, filled(halves[0]!).slice(0, 2)).length === 0;
  const [search = [], replacement = []] = isWrapped ? halves.map((half) => half.slice(1, -1)) : halves;
  return { kind: "replace", path, search, replacement, startLine: startLine ? Number(startLine) : undefined };
}

function isMark(line: string): boolean {
  return SEARCH_MARK.test(line) || REPLACE_MARK.test(line);
}

function unpaired(path: string): EditFault {
  return new EditFault(`The search/replace marks for ${path} do not pair up. Write the whole file instead.`);
}

function dividersIn(lines: string[]): number[] {
  return [...lines.keys()].filter((index) => DIVIDER.test(lines[index]!));
}

/** Of several, the divider is the first that the file does not have at that place. */
function dividerOf(body: string[], file: string[], mayUnderline: boolean): number | undefined {
  const dividers = dividersIn(body);
  if (dividers.length < 2) return dividers[0];
  if (!mayUnderline || dividers.length > 50) return undefined;
  const isInFile = (count: number): boolean => occurrences(file, filled(body.slice(0, count))).length > 0;
  return dividers.find((divider) => isInFile(divider) && !isInFile(divider + 1));
}

// A file as lines that remember their bytes. A model sees plain "\n" lines, so what it repeats is taken from the file.
import { diffArrays } from "diff";

export interface Line {
  text: string;
  /** A new line has none, and takes its neighbour's. */
  end?: string;
  /** Its place in the file that the model was shown, counted from 1. */
  number?: number;
}

/** A line of a new text, and the line of the old one that it repeats or takes the place of. */
export interface Pair {
  index?: number;
  isSame: boolean;
}

const BOM = "\uFEFF";
/** Aligning costs the square of the number of lines that moved. Past this, they count as new. */
const MAX_MOVED = 4000;

/** Lines end where they do in the text that the model is shown, so also at a lone "\r". */
export function splitLines(text: string): Line[] {
  const parts = text.slice(text.startsWith(BOM) ? 1 : 0).split(/(\r\n?|\n)/);
  const lines: Line[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const [text = "", end] = [parts[index], parts[index + 1]];
    if (text || end) lines.push({ text, end, number: lines.length + 1 });
  }
  return lines;
}

/** The file's text, with the byte order mark of `original`, and without a last line end if that had none. */
export function joinLines(lines: Line[], original: string): string {
  const mark = original.startsWith(BOM) ? BOM : "";
  const isOpenEnded = original !== mark && !/[\r\n]$/.test(original);
  let usual = /\r?\n/.exec(original)?.[0] ?? (original.includes("\r") ? "\r" : "\n");
  return mark + lines.map(({ text, end }, index) => {
    if (end?.endsWith("\n")) usual = end;
    return isOpenEnded && index === lines.length - 1 ? text : text + (end ?? usual);
  }).join("");
}

/** What is written has to read back as the same text, or it could not be undone. */
export function writable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}

export function textsOf(lines: Line[]): string[] {
  return lines.map(({ text }) => text);
}

export function linesOf(text = ""): string[] {
  return textsOf(splitLines(text));
}

/** The lines that are not blank, trimmed. */
export function filled(lines: string[]): string[] {
  return lines.map((line) => line.trim()).filter(Boolean);
}

export function withoutBlankEnds(lines: string[]): string[] {
  const isFilled = (line: string): boolean => line.trim() !== "";
  return lines.slice(lines.findIndex(isFilled), lines.findLastIndex(isFilled) + 1);
}

/** Each place where `sought` starts in `lines`. */
export function occurrences(lines: string[], sought: string[]): number[] {
  const places: number[] = [];
  for (let start = lines.indexOf(sought[0]!); start >= 0; start = lines.indexOf(sought[0]!, start + 1)) {
    if (sought.every((line, offset) => lines[start + offset] === line)) places.push(start);
  }
  return places;
}

/** For each line of `after`, its counterpart in `before`. */
export function pairUp(before: string[], after: string[]): Pair[] {
  const repeated = repeatedLines(before, after);
  const taken = new Set(repeated.values());
  let next = 0;
  return after.map((_, place) => {
    const same = repeated.get(place);
    const index = same ?? (next < before.length && !taken.has(next) ? next : undefined);
    if (index !== undefined) next = index + 1;
    return { index, isSame: same !== undefined };
  });
}

/** From a place in `after` to the place in `before` that it repeats. */
function repeatedLines(before: string[], after: string[]): Map<number, number> {
  const repeated = new Map<number, number>();
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  for (; head < shorter && before[head] === after[head]; head++) repeated.set(head, head);
  for (; head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail); tail++) {
    repeated.set(after.length - 1 - tail, before.length - 1 - tail);
  }

  // Leaving out the lines that only one side has keeps a full rewrite cheap.
  const shared = new Set(before).intersection(new Set(after));
  const [old, now] = [before, after].map((lines) =>
    [...lines.keys()].slice(head, lines.length - tail).filter((place) => shared.has(lines[place]!))
  ) as [number[], number[]];
  const runs = diffArrays(old.map((place) => before[place]), now.map((place) => after[place]), {
    maxEditLength: MAX_MOVED,
  });
  let [inOld, inNow] = [0, 0];
  for (const { count, added, removed } of runs ?? []) {
    for (let step = 0; step < count && !added && !removed; step++) repeated.set(now[inNow + step]!, old[inOld + step]!);
    if (!added) inOld += count;
    if (!removed) inNow += count;
  }
  return repeated;
}

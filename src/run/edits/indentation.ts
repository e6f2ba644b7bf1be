// Gives a model's lines the indentation of the file that they go into.
import { isDocument } from "./labels.ts";
import { filled, occurrences } from "./lines.ts";

/** Opens or closes a string of several lines, in which indentation is content. */
const LONG_QUOTE = /`|"""|'''/g;
const MAX_PLACES = 20;

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)![0];
}

/** Moves lines from one depth to another. */
export function shifted(lines: string[], from: string, to: string): string[] {
  return lines.map((line) => line.trim() && line.startsWith(from) ? to + line.slice(from.length) : line);
}

/** The filled lines with one tab a level, which is the same however far, and with what, they were indented. */
export function levelled(lines: string[]): string[] {
  const code = lines.filter((line) => line.trim());
  const depths = [...new Set(code.map((line) => indentOf(line).length))].sort((a, b) => a - b);
  return code.map((line) => "\t".repeat(depths.indexOf(indentOf(line).length)) + line.trim());
}

/** Whether `code` only repeats some of a file's lines. In Python, to move one line to another level is a change. */
export function isCopied(code: string[], file: string[]): boolean {
  const own = file.filter((line) => line.trim());
  const sought = filled(code);
  const shape = levelled(code).join("\n");
  return sought.length > 0 && occurrences(filled(own), sought).slice(0, MAX_PLACES)
    .some((start) => levelled(own.slice(start, start + sought.length)).join("\n") === shape);
}

/** The last line of the block that `start` opens, going by indentation. A closing bracket or `end` is part of it. */
export function blockEnd(lines: string[], start: number): number {
  const depth = indentOf(lines[start]!).length;
  let last = start;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index]!;
    if (!line.trim()) continue;
    const isInside = indentOf(line).length > depth || /^\s*(?:[)\]}].*[{:]|\{)\s*$/.test(line);
    if (!isInside) return indentOf(line).length === depth && /^\s*(?:[)\]}]|end\b)/.test(line) ? index : last;
    last = index;
  }
  return last;
}

/** `lines` with tabs if the file indents with tabs, and with spaces if it has no tab. */
export function inStyleOf(file: string[], lines: string[], path: string): string[] {
  const count = (start: string): number => file.filter((line) => line.startsWith(start) && line.trim()).length;
  const [tabbed, spaced] = [count("\t"), count("  ")];
  const usesTabs = tabbed > spaced;
  const foreign = usesTabs ? "  " : "\t";
  if (!usesTabs && (tabbed > 0 || spaced === 0) || !lines.some((line) => line.startsWith(foreign))) return lines;

  const step = " ".repeat(stepOf(usesTabs ? lines : file));
  const expanded = (line: string): string => line.replace(/^[ \t]+/, (indent) => indent.replaceAll("\t", step));
  const own = new Set(file);
  const ownIndents = new Map(file.map((line) => [expanded(line).trimEnd(), indentOf(line)]));
  const ownIndentOf = (line: string): string | undefined => ownIndents.get(expanded(line).trimEnd());
  const isForeign = (line: string): boolean => line.startsWith(foreign) && line.trim() !== "" && !own.has(line);
  // In these a tab and spaces mean different things, so it takes a line that the model retyped to show a slip.
  const isSignificant = isDocument(path) || (!usesTabs && /(?:makefile|\.mk)$/i.test(path));
  if (isSignificant && !lines.some((line) => isForeign(line) && ownIndentOf(line) !== undefined)) return lines;

  const keepsStyle = lines.some((line) => line.startsWith(usesTabs ? "\t" : "  "));
  let quotes = 0;
  return lines.map((line) => {
    const isInString = quotes % 2 === 1;
    quotes += line.match(LONG_QUOTE)?.length ?? 0;
    if (!isForeign(line) || (isInString && keepsStyle)) return line;
    const indent = indentOf(expanded(line));
    return (ownIndentOf(line) ?? (usesTabs ? indent.replaceAll(step, "\t") : indent)) +
      line.slice(indentOf(line).length);
  });
}

/** How many spaces make one level: the most common step inwards. */
function stepOf(lines: string[]): number {
  // Between lines with tabs, the step from the margin may be several levels.
  const hasTabs = lines.some((line) => line.startsWith("\t"));
  const depths = lines.filter((line) => line.trim() && !line.startsWith("\t")).map((line) => indentOf(line).length);
  const seen = depths.slice(1).map((depth, index) => depths[index] === 0 && hasTabs ? 0 : depth - depths[index]!)
    .filter((step) => step >= 2 && step <= 8);
  const [common] = [...Map.groupBy(seen, (step) => step).values()].sort((a, b) => b.length - a.length || a[0]! - b[0]!);
  return common?.[0] ?? (depths.some((depth) => depth % 4 === 2) ? 2 : 4);
}

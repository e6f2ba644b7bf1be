// A small model often ends its function with a few lines that show it at work. They are not meant for the file.
import { isFunction, type Outline, type Unit } from "./outline.ts";

const SHOWS_USE = /^(?:print\b|console\.(?:log|assert)|assert\b|if __name__|(?:import|from) (?:doctest|unittest))/;
const EXAMPLE_COMMENT = /^\s*(?:#|\/\/)\s*(?:example|usage|test|sample)/i;
const EXPORT = /^(?:module\.)?export/;

/** The reply's units, less such an example. A file that runs code of its own may really be getting more. */
export function withoutExample(reply: Outline, file: Outline): Unit[] {
  const { units, lines } = reply;
  const lastFunction = units.findLastIndex((unit) => isFunction(unit, reply));
  if (lastFunction < 0) return units;
  const own = new Set(file.units.map(({ key }) => key));
  const runsCode = file.units.some(({ kind, head }) => kind === "statement" && !EXPORT.test(file.lines[head]!));
  const lastShown = runsCode ? -1 : units.findLastIndex(({ head }) => SHOWS_USE.test(lines[head]!));
  const isExport = ({ head }: Unit): boolean => EXPORT.test(lines[head]!);
  const start = units.findIndex((unit, index) => {
    if (index <= lastFunction || own.has(unit.key) || isExport(unit)) return false;
    return index <= lastShown ||
      lines.slice(units[index - 1]!.end, unit.codeStart).some((line) => EXAMPLE_COMMENT.test(line));
  });
  return units.filter((unit, index) => start < 0 || index < start || isExport(unit));
}

// Code that a reply gives with no search: the whole file, or only the definitions that changed. To take a part for the
// whole would erase the rest, so what a reply leaves out goes only where the reply shows that it is meant to.
import type { Parse } from "../../code/syntax.ts";
import { elisionFault, findElisions, isFragment } from "./elision.ts";
import { type Edit, EditFault, isShown } from "./hunks.ts";
import { namesBoundBy } from "./imports.ts";
import { blockEnd, indentOf, inStyleOf, shifted } from "./indentation.ts";
import { isDocument } from "./labels.ts";
import { filled, type Line, pairUp, textsOf, withoutBlankEnds } from "./lines.ts";
import { codeOf, counterpartOf, isFunction, merge, type Merging } from "./merge.ts";
import { allOf, type Outline, outlineOf, type Unit } from "./outline.ts";

type Write = Extract<Edit, { kind: "write" }>;

export interface Surroundings {
  parse: Parse | undefined;
  /** The filled lines that the reply writes anywhere. One that moves to another file is not lost. */
  written: ReadonlySet<string>;
}

/** The file after the edit, and whether the edit was all of it. */
export function write(
  lines: Line[],
  edit: Write,
  { parse, written }: Surroundings,
): { lines: Line[]; isWhole: boolean } {
  const { path } = edit;
  const old = textsOf(lines);
  const own = filled(old);
  // A reply that changes nothing but white space means to.
  if (own.join("\n") === filled(edit.lines).join("\n")) {
    return { lines: revised(lines, old, edit.lines), isWhole: true };
  }

  const code = inStyleOf(old, edit.lines, path);
  const gaps = findElisions(old, code);
  const startsIndented = (lines: string[]): boolean => indentOf(withoutBlankEnds(lines)[0] ?? "") !== "";
  const isPart = own.length > 0 && (
    edit.shown !== undefined || gaps.length > 0 || filled(code).length === 0 || isFragment(old, code, written) ||
    (startsIndented(code) && !startsIndented(old) && !isDocument(path))
  );
  const merged = own.length === 0
    ? undefined
    : parse
    ? withDefinitions(lines, { ...edit, lines: code }, { parse, written, gaps, isPart })
    : withBlock(old, code, edit);
  if (!merged && gaps.length > 0) throw elisionFault(path, code[gaps[0]!]!);
  if (!merged && isPart) throw partFault(edit);

  const now = merged ?? code;
  const unchanged = new Set(old);
  const gainsSpace = (line: string): boolean => line.trim() !== "" && !unchanged.has(line);
  const keys = now.map((line) => gainsSpace(line) ? line : line.trimEnd());
  return { lines: revised(lines, old.map((line) => line.trimEnd()), now, keys), isWhole: !merged };
}

/** `now`, with the file's own bytes for each line whose key it has. Models lose white space at the ends of lines. */
function revised(lines: Line[], oldKeys: string[], now: string[], keys = now): Line[] {
  return pairUp(oldKeys, keys).map(({ index = -1, isSame }, place) =>
    isSame ? lines[index]! : { text: now[place]!, end: lines[index]?.end }
  );
}

function partFault({ path, shown }: Write): EditFault {
  return new EditFault(
    shown
      ? `You have seen only parts of ${path}, so you cannot write it whole. Use a search/replace block.`
      : `The code for ${path} is only a part of the file, and would erase the rest. Write the whole file, or use a ` +
        `search/replace block. If the rest should go, put "DELETE ${path}" on a line before the new file.`,
  );
}

/** The file with the reply's definitions in it. Undefined if the reply is the whole file, or is not definitions. */
function withDefinitions(
  lines: Line[],
  edit: Write,
  { parse, written, gaps, isPart }: Surroundings & { parse: Parse; gaps: number[]; isPart: boolean },
): string[] | undefined {
  const file = outlineOf(textsOf(lines), parse);
  const reply = outlineOfPart(edit.lines.map((line, index) => gaps.includes(index) ? "" : line), parse);
  if (reply.hasError || gaps.some((gap) => isInFunction(gap, edit.lines, reply))) return undefined;

  const seen = (old: Unit): boolean => isShown(edit.shown, lines[old.codeStart]!.number, lines[old.end - 1]!.number);
  const isKept = (old: Unit): boolean => {
    const hasMoved = filled(file.lines.slice(old.codeStart, old.end)).every((line) => written.has(line));
    return !(old.name && (edit.removals?.split(/[^\w$]+/).includes(old.name) || (hasMoved && isFunction(old, file))));
  };
  const repeats = (units: Unit[], olds: Unit[]): boolean => {
    const codes = new Set(olds.filter((old) => isFunction(old, file)).map((old) => codeOf(old, file)));
    return units.some((unit) => codes.has(codeOf(unit, reply)));
  };
  const lacking = (units: Unit[], olds: Unit[]): Unit[] => {
    const keys = new Set(units.map(({ key }) => key));
    return olds.filter((old) => old.kind !== "import" && !keys.has(old.key) && isKept(old));
  };
  const isWholeClass = (now: Unit, old: Unit): boolean => {
    const lost = lacking(now.members, old.members);
    const code = codeOf(now, reply);
    const isUsed = ({ name }: Unit): boolean => code.includes(`this.${name}(`) || code.includes(`self.${name}(`);
    const hasGap = gaps.some((gap) => gap > now.head && indentOf(edit.lines[gap]!) > indentOf(edit.lines[now.head]!));
    return seen(old) && !hasGap &&
      (lost.length === 0 || (!isPart && repeats(now.members, old.members) && !lost.some(isUsed)));
  };
  const merging: Merging = { path: edit.path, file, reply, isWhole: isWholeClass, isShown: seen };

  const olds = new Map(file.units.map((old) => [old.key, old]));
  const hasPartOfClass = reply.units.some((unit) =>
    unit.members.length > 0 && olds.get(unit.key)?.members.length && !isWholeClass(unit, olds.get(unit.key)!)
  );
  const lost = lacking(reply.units, file.units);
  const hasHeader = reply.units.some(({ kind }) => kind === "import" || kind === "preamble");
  const isComplete = repeats(allOf(reply.units), allOf(file.units)) ||
    (lost.length === 0 && (hasHeader || !edit.isUnnamed));
  if (!isPart && !hasPartOfClass && isComplete && !needsRest(reply, file)) return undefined;

  const code = reply.units.filter(({ kind }) => kind === "definition" || kind === "statement");
  if (code.some((unit) => unit.kind === "definition" && counterpartOf(unit, merging))) return merge(merging);
  // With all its names new, it is an addition, unless it says that it is the file and has as much in it.
  const functions = (outline: Outline): number => outline.units.filter((unit) => isFunction(unit, outline)).length;
  const isAddition = functions(reply) > 0 &&
    (gaps.length > 0 || edit.shown || edit.isUnnamed || (!isPart && functions(reply) < functions(file) && !hasHeader));
  if (isAddition) return merge(merging);
  if (edit.isUnnamed && functions(file) > 0) throw partFault(edit);
  return undefined;
}

/** A JavaScript method is no program by itself, so it is also tried inside a class. */
function outlineOfPart(lines: string[], parse: Parse): Outline {
  const plain = outlineOf(lines, parse);
  const hasDefinition = plain.units.some(({ kind }) => kind === "definition");
  if (!plain.hasError && hasDefinition) return plain;
  const wrapped = outlineOf(["class Part {", ...shifted(lines, "", "  "), "}"], parse);
  const [part, another] = wrapped.units;
  const isMethods = !wrapped.hasError && !another && part?.members.every((member) => isFunction(member, wrapped));
  return isMethods && part!.members.length > 0 ? { ...wrapped, units: part!.members } : plain;
}

/** Between definitions, "// ... rest of the file" says that they are a part. Inside one, it stands for lost lines. */
function isInFunction(gap: number, code: string[], reply: Outline): boolean {
  const offset = reply.lines.length > code.length ? 1 : 0;
  const above = allOf(reply.units).findLast(({ head }) => head - offset < gap);
  if (!above || above.members.length > 0) return false;
  const isBelowIt = gap >= above.end - offset;
  return !isBelowIt || indentOf(code[gap]!).length > indentOf(code[above.head - offset]!).length;
}

/** Whether the reply uses an import or a definition that only the file has. */
function needsRest(reply: Outline, file: Outline): boolean {
  const bound = (outline: Outline): Set<string> =>
    new Set(outline.units.flatMap((unit) => unit.kind === "import" ? namesBoundBy(unit, outline) : unit.name || []));
  const assigned = new Set(reply.lines.join("\n").match(/\b\w+(?= :?= )|(?<=\b(?:def|function|class) )\w+/g));
  return bound(file).difference(bound(reply)).difference(assigned).intersection(reply.names).size > 0;
}

/** In a language with no grammar here: one block in braces, or up to `end`, replaces the block with its first line. */
function withBlock(old: string[], given: string[], { path, shown }: Write): string[] | undefined {
  const code = withoutBlankEnds(given);
  const isBlock = (lines: string[], last: number): boolean => /^\s*(?:\};?|end)\s*$/.test(lines[last] ?? "");
  if (isDocument(path) || !/\w/.test(code[0] ?? "") || !isBlock(code, code.length - 1)) return undefined;
  const [start, another] = [...old.keys()].filter((index) => old[index]!.trim() === code[0]!.trim());
  if (start === undefined || another !== undefined || blockEnd(code, 0) !== code.length - 1) return undefined;
  const last = blockEnd(old, start);
  const isSafe = isBlock(old, last) && isShown(shown, start + 1, last + 1) && findElisions(old, code).length === 0 &&
    !isFragment(old.slice(start, last + 1), code, new Set());
  if (!isSafe) return undefined;
  return [...old.slice(0, start), ...shifted(code, indentOf(code[0]!), indentOf(old[start]!)), ...old.slice(last + 1)];
}

// Code that a reply gives with no search: the whole file, or only the definitions that changed.
import type { Parse } from "../../code/syntax.ts";
import { declaredIn } from "./declarations.ts";
import { elisionFault, findElisions, isFragment } from "./elision.ts";
import { type Edit, EditFault, isShown } from "./hunks.ts";
import { blockEnd, indentOf, inStyleOf, shifted } from "./indentation.ts";
import { isDocument } from "./labels.ts";
import { filled, type Line, pairUp, textsOf, withoutBlankEnds } from "./lines.ts";
import { Extent } from "./parts/extent.ts";
import { counterpartOf, merge, type Merging } from "./parts/merge.ts";
import { allOf, isFunction, type Outline, outlineOf, outlineOfPart, type Unit } from "./parts/outline.ts";

type Write = Extract<Edit, { kind: "write" }>;

export interface Surroundings {
  parse: Parse | undefined;
  /** The filled lines that the reply writes to other files. A line that moves is not lost. */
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
  const gaps = findElisions(old, code, path);
  const isPart = own.length > 0 && (
    edit.shown !== undefined || gaps.length > 0 || filled(code).length === 0 || isFragment(old, code, written) ||
    (startsInside(code) && !startsInside(old) && !isDocument(path))
  );
  let merged: string[] | undefined;
  if (own.length > 0 && parse) {
    merged = withDefinitions(lines, { ...edit, lines: code }, { parse, written, gaps, isPart });
  } else merged = withBlock(old, code, edit);
  if (!merged && gaps.length > 0) throw elisionFault(path, code[gaps[0]!]!);
  const losesNames = edit.isUnnamed && !parse && !declaredIn(old).isSubsetOf(declaredIn(code));
  if (!merged && (isPart || losesNames)) throw partFault(edit);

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

/** Whether code starts as only a line inside a function would. */
function startsInside(code: string[]): boolean {
  return /^(?:[ \t]|return\b.*\w)/.test(withoutBlankEnds(code)[0] ?? "");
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
  if (gaps.some((gap) => isInFunction(gap, edit.lines, reply))) return undefined;
  // The units of a file that does not parse may be cut wrongly, so only the names in it say what a reply lacks.
  if (file.hasError && !isPart && declaredIn(file.lines).isSubsetOf(declaredIn(edit.lines))) return undefined;
  if (reply.strayLine !== undefined) {
    const isDefinitions = gaps.length === 0 && declaredIn(edit.lines).size > 0;
    if (!isDefinitions || !(isPart || edit.isUnnamed)) return undefined;
    const words = reply.strayLine.trim().slice(0, 200).toWellFormed();
    throw new EditFault(`The code for ${edit.path} has a syntax error in or below "${words}".`);
  }

  const { path, isUnnamed, removed, shown } = edit;
  const indents = gaps.map((index) => ({ index, indent: indentOf(edit.lines[index]!) }));
  const extent = new Extent(file, reply, { isPart, isUnnamed, removed, written, gaps: indents });
  if (extent.isWholeFile) return undefined;

  const isSeen = (old: Unit): boolean => isShown(shown, lines[old.codeStart]!.number, lines[old.end - 1]!.number);
  const isWhole = (now: Unit, old: Unit): boolean => isSeen(old) && extent.isWholeClass(now, old);
  const merging: Merging = { path, file, reply, isWhole, isShown: isSeen };
  const replacesSome = reply.units.some((unit) => unit.kind === "definition" && counterpartOf(unit, merging));
  const definesSome = (code: Outline): boolean => code.units.some((unit) => isFunction(unit, code));
  if (replacesSome || extent.isAddition || (shown && definesSome(reply))) return merge(merging);
  if (isUnnamed && definesSome(file)) throw partFault(edit);
  return undefined;
}

/** Between definitions, "// ... rest of the file" says that they are a part. Inside one, it stands for lost lines. */
function isInFunction(gap: number, code: string[], reply: Outline): boolean {
  const offset = reply.lines.length > code.length ? 1 : 0;
  const above = allOf(reply.units).findLast(({ head }) => head - offset < gap);
  if (!above || above.members.length > 0) return false;
  const isBelowIt = gap >= above.end - offset;
  return !isBelowIt || indentOf(code[gap]!).length > indentOf(code[above.head - offset]!).length;
}

/** In a language with no grammar here: one block in braces, or up to `end`, replaces the block with its first line. */
function withBlock(old: string[], given: string[], { path, shown }: Write): string[] | undefined {
  const code = withoutBlankEnds(given);
  const isBlock = (lines: string[], last: number): boolean => /^\s*(?:\};?|end)\s*$/.test(lines[last] ?? "");
  if (isDocument(path) || !/\w/.test(code[0] ?? "") || !isBlock(code, code.length - 1)) return undefined;
  const [start, another] = [...old.keys()].filter((index) => old[index]!.trim() === code[0]!.trim());
  if (start === undefined || another !== undefined || blockEnd(code, 0) !== code.length - 1) return undefined;
  const last = blockEnd(old, start);
  const isSafe = isBlock(old, last) && isShown(shown, start + 1, last + 1) &&
    findElisions(old, code, path).length === 0 &&
    !isFragment(old.slice(start, last + 1), code, new Set());
  if (!isSafe) return undefined;
  return [...old.slice(0, start), ...shifted(code, indentOf(code[0]!), indentOf(old[start]!)), ...old.slice(last + 1)];
}

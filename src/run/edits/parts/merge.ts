// Puts the definitions of a reply into a file, each in place of the one of its name, and keeps the rest.
import { EditFault } from "../hunks.ts";
import { indentOf, shifted } from "../indentation.ts";
import { filled } from "../lines.ts";
import { withoutExample } from "./example.ts";
import { importChange } from "./imports.ts";
import { allOf, codeOf, isComment, isFunction, type Outline, ownStart, type Unit } from "./outline.ts";
import { Rewrite } from "./rewrite.ts";

export interface Merging {
  path: string;
  file: Outline;
  reply: Outline;
  /** Whether the reply's class stands for all of the file's, so that the members which it lacks are to go. */
  isWhole(now: Unit, old: Unit): boolean;
  /** Whether the model has seen all of this unit of the file. */
  isShown(old: Unit): boolean;
}

interface Splice {
  start: number;
  end: number;
  lines: string[];
}

export function merge(merging: Merging): string[] {
  const { file, reply } = merging;
  const units = withoutExample(reply, file);
  const imports = units.filter(({ kind }) => kind === "import").flatMap((unit) => importSplice(unit, merging));
  // A docstring or package line that the file lacks has no place below its code.
  const others = units.filter(({ kind }) => kind === "definition" || kind === "statement");
  const splices = [...imports, ...splicesFor(others, undefined, merging)];

  const result: string[][] = [];
  let next = 0;
  for (const { start, end, lines } of splices.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < next) throw unclear(merging, reply.lines[others[0]?.head ?? 0]!);
    result.push(file.lines.slice(next, start), lines);
    next = end;
  }
  return [...result.flat(), ...file.lines.slice(next)];
}

/** The unit of the file that one of the reply's is a new version of. `owner` is the class that it stands in. */
export function counterpartOf(unit: Unit, merging: Merging, owner?: Unit): Unit | undefined {
  const { file, reply } = merging;
  const head = reply.lines[unit.head]!;
  const named = (units: Unit[]): Unit[] => units.filter(({ key }) => key === unit.key);
  const topLevel = named(owner?.members ?? [...file.units, ...file.nested.filter((old) => isFunction(old, file))]);
  const members = owner || !isFunction(unit, reply) || /^\s*(?:export|function)\b/.test(head)
    ? []
    : named(allOf([...file.units, ...file.nested].flatMap(({ members }) => members)));
  const mayBeMethod = takesSelf(head) || indentOf(head) !== "" || !/^\s*(?:async )?def /.test(head);
  const preferred = (takesSelf(head) || indentOf(head) !== "") && members.length > 0 ? members : topLevel;
  const candidates = preferred.length > 0 || !mayBeMethod ? preferred : members;
  if (candidates.length < 2) return candidates[0];

  const heading = ({ codeStart, head }: Unit, { lines }: Outline): string =>
    filled(lines.slice(codeStart, head + 1)).join();
  const alike = candidates.filter((old) => heading(old, file) === heading(unit, reply));
  const [only, another] = alike.length > 1 ? alike.filter(merging.isShown) : alike;
  if (only && !another) return only;
  throw unclear(merging, head);
}

function takesSelf(head: string): boolean {
  return /\((?:&(?:mut )?|mut )?(?:self|cls)\b/.test(head);
}

function importSplice(unit: Unit, { file, reply }: Merging): Splice[] {
  const change = importChange(unit, reply, file);
  if (!change) return [];
  if (change.old) return [{ start: change.old.codeStart, end: change.old.end, lines: change.lines }];
  const firstCode = file.units.find(({ kind }) => kind === "definition" || kind === "statement");
  const last = file.units.findLast(({ end }) => end <= (firstCode?.start ?? Infinity));
  if (last) {
    return [{ start: last.end, end: last.end, lines: last.kind === "import" ? change.lines : ["", ...change.lines] }];
  }
  const start = firstCode ? ownStart(firstCode, file) : file.lines.length;
  const isLast = unit === reply.units.findLast(({ kind }) => kind === "import");
  return [{ start, end: start, lines: isLast ? [...change.lines, ...gapOf(firstCode, file)] : change.lines }];
}

/** A new unit goes above the next one that the file has, as it may be needed there, or else below the last. */
function splicesFor(given: Unit[], owner: Unit | undefined, merging: Merging): Splice[] {
  const { file, reply } = merging;
  const counterparts = new Map(given.map((unit) => [unit, counterpartOf(unit, merging, owner)]));
  // Of two versions of one thing, the later is the correction.
  const latest = new Map(
    given.map((unit) => [counterparts.get(unit) ?? (unit.name ? unit.key + reply.lines[unit.head] : unit), unit]),
  );
  const kept = new Set(latest.values());
  const units = given.filter((unit) => kept.has(unit));
  const matched = [...units.keys()].filter((index) => counterparts.get(units[index]!));
  return units.flatMap((unit, index) => {
    const old = counterparts.get(unit);
    if (old) return replacing(old, unit, merging);
    const next = units[matched.find((place) => place > index) ?? -1];
    const sibling = counterparts.get(next ?? units[matched.at(-1) ?? -1]!) ?? lastOf(owner, unit, merging);
    const anchor = owner ? sibling : levelFor(unit, sibling, merging);
    const depth = indentOf(file.lines[anchor.head]!);
    const lines = shifted(reply.lines.slice(unit.start, unit.end), indentOf(reply.lines[unit.head]!), depth);
    const [gap, start] = [gapOf(anchor, file), next ? ownStart(anchor, file) : anchor.end];
    return [{ start, end: start, lines: next ? [...lines, ...gap] : [...gap, ...lines] }];
  });
}

/** What a unit goes below, where the reply has nothing that the file has too. */
function lastOf(owner: Unit | undefined, unit: Unit, merging: Merging): Unit {
  const { file, reply } = merging;
  const head = reply.lines[unit.head]!;
  const [type, another] = file.units.filter(({ members }) => members.length > 0);
  const isMethod = takesSelf(head) || indentOf(head) !== "";
  const siblings = owner?.members ?? (isMethod ? (another ? [] : type?.members ?? []) : file.units);
  const last = siblings.findLast((old) => isFunction(old, file)) ?? siblings.at(-1);
  if (!last) throw unclear(merging, head);
  return last;
}

/** A plain function that came with a method goes beside the method's class. */
function levelFor(unit: Unit, sibling: Unit, { file, reply }: Merging): Unit {
  const head = reply.lines[unit.head]!;
  const isPlain = indentOf(head) === "" && !takesSelf(head) && !/@staticmethod/.test(codeOf(unit, reply));
  return isPlain && file.units.find((top) => allOf(top.members).includes(sibling)) || sibling;
}

function replacing(old: Unit, unit: Unit, merging: Merging): Splice[] {
  const { path, file, reply } = merging;
  const rewrite = new Rewrite({ unit: old, code: file }, { unit, code: reply });
  const { start } = rewrite;
  if (unit.members.length > 0 && old.members.length > 0 && !merging.isWhole(unit, old)) {
    requirePlaced(unit, old, merging);
    return [{ start, end: old.head + 1, lines: rewrite.classHeading }, ...splicesFor(unit.members, old, merging)];
  }
  if (rewrite.changesNothing) return [];
  if (!merging.isShown(old)) {
    const head = file.lines[old.head]!.trim();
    throw new EditFault(`You have not seen all of "${head}" in ${path}. Change it with a search/replace block.`);
  }
  const own = new Set(allOf([old]));
  const sharesLine = allOf(file.units).some((other) => !own.has(other) && [old.head, old.end - 1].includes(other.head));
  if (sharesLine) throw unclear(merging, reply.lines[unit.head]!);
  return [{ start, end: old.end, lines: rewrite.lines }];
}

/** What a class has besides its members can only be repeated, as there is no name to place it by. */
function requirePlaced(unit: Unit, old: Unit, merging: Merging): void {
  const { file, reply } = merging;
  const own = new Set(filled(file.lines.slice(old.head, old.end)));
  const stray = reply.lines.slice(unit.head + 1, unit.end).find((line, offset) => {
    const index = unit.head + 1 + offset;
    const isMember = unit.members.some(({ start, end }) => start <= index && index < end);
    return line.trim() && !isMember && !isComment(line) && !own.has(line.trim());
  });
  if (stray) throw unclear(merging, stray);
}

/** The blank lines that the file has between such units. */
function gapOf(unit: Unit | undefined, { lines }: Outline): string[] {
  const [start, end] = [unit?.start ?? 0, unit?.end ?? 0];
  const isWide = [start - 2, end].some((index) => lines[index] === "" && lines[index + 1] === "");
  return isWide ? ["", ""] : [""];
}

function unclear({ path }: Merging, line: string): EditFault {
  const words = line.trim().slice(0, 200).toWellFormed();
  return new EditFault(`It is unclear where "${words}" belongs in ${path}. Use a search/replace block.`);
}

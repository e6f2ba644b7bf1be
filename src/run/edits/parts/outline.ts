// Source code as the units that a reply can replace one by one: imports, definitions and other statements.
import { type Definition, definitionsIn } from "../../../code/definitions.ts";
import type { Parse, SyntaxNode } from "../../../code/syntax.ts";
import { levelled, shifted } from "../indentation.ts";

export interface Unit {
  kind: "import" | "definition" | "statement" | "preamble";
  /** The same in a file and a reply if one is to replace the other. */
  key: string;
  /** A definition's name. */
  name: string;
  /** Its lines, from `start` up to `end`. Its decorators and comments come before `head`. */
  start: number;
  head: number;
  end: number;
  /** Where its comments end and its decorators start. */
  codeStart: number;
  members: Unit[];
}

export interface Outline {
  lines: string[];
  /** The top level, in order, without comments that stand alone. */
  units: Unit[];
  /** Definitions inside another statement, such as an `if`. */
  nested: Unit[];
  /** Every name that the code uses or binds, outside strings and comments, and not after a dot. */
  names: Set<string>;
  hasError: boolean;
  /** The first line of the top level that is no unit at all. An error inside a unit leaves its place clear. */
  strayLine: string | undefined;
}

const IMPORT = /^(?:import\b|from \S+ import\b|(?:pub )?use |extern crate |(?:const|let|var) [^=]+= require\()/;
/** "package main", a module's docstring, "use strict" */
const PREAMBLE = /^(?:package |[rub]?["']|#!)/;
/** "def add(", "const add = () =>", "  parse(text) {" */
const FUNCTION_HEAD =
  /^\s*(?:[\w()]+ )*(?:def|class|function|func|fn|impl|struct|enum|interface|trait|type)\b|=>|= (?:async )?function|^[^=]*\(/;
const COMMENT_LINE = /^\s*(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?![[!\w]))/;
const NAME_TYPES = ["identifier", "type_identifier", "package_identifier", "shorthand_property_identifier"];
/** What tells definitions of one name apart, such as the methods of two types. Each has that as its group. */
const QUALIFIERS = [
  /^\s*func \((?:\w+ )?\*?(\w+)/m, // func (s *Stack) Push
  /^\s*(?:unsafe )?(impl\b(?:.* for )?)/m, // impl Display for Stack
  /^\s*(?:(?:static|public|private|protected) )*([gs]et) \S/m, // get size()
  /^\s*@\w+\.(setter|deleter)\b/m, // @size.setter
  /^\s*(?:module\.)?([\w.]+)\.\w+ =/m, // exports.parse =
];

export function outlineOf(lines: string[], parse: Parse): Outline {
  const source = lines.join("\n");
  return parse(source, (root) => {
    const definitions = definitionsIn(root).map((definition) => unitOf(definition, lines));
    const byEnd = new Map(definitions.map((unit) => [unit.end, unit]));
    const statements = root.namedChildren.filter(({ type }) => !/comment|attribute_item/.test(type));
    const units = statements.map((node) => {
      const statement = statementOf(node, lines);
      const definition = statement.kind === "statement" ? byEnd.get(statement.end) : undefined;
      return definition && definition.codeStart <= statement.head ? definition : statement;
    });
    const topLevel = new Set(units);
    const isMember = ({ startIndex }: SyntaxNode): boolean => /[^.]\.$/.test(source.slice(startIndex - 2, startIndex));
    const names = new Set(root.descendantsOfType(NAME_TYPES).filter((node) => !isMember(node)).map(({ text }) => text));
    const stray = [root, ...root.children].find(({ isError }) => isError);
    const nested = definitions.filter((unit) => !topLevel.has(unit));
    return {
      lines,
      units: [...topLevel],
      nested,
      names,
      hasError: root.hasError,
      strayLine: stray && lines[stray.startPosition.row],
    };
  });
}

/** The units, and all of their members. */
export function allOf(units: Unit[]): Unit[] {
  return units.flatMap((unit) => [unit, ...allOf(unit.members)]);
}

/** A unit's code in a form that is the same however far, and with what, it is indented. */
export function codeOf({ codeStart, end }: Unit, { lines }: Outline): string {
  return levelled(lines.slice(codeStart, end)).join("\n");
}

/** Whether it is a function or a type, as opposed to a value. Two lines from inside a function can pass for values. */
export function isFunction({ kind, head }: Unit, { lines }: Outline): boolean {
  return kind === "definition" && FUNCTION_HEAD.test(lines[head]!.slice(0, 300));
}

/** A JavaScript method is no program by itself, so it is also tried inside a class. */
export function outlineOfPart(lines: string[], parse: Parse): Outline {
  const plain = outlineOf(lines, parse);
  if (!plain.hasError && plain.units.some(({ kind }) => kind === "definition")) return plain;
  const wrapped = outlineOf(["class Part {", ...shifted(lines, "", "  "), "}"], parse);
  const [part, another] = wrapped.units;
  const methods = wrapped.hasError || another ? [] : part?.members ?? [];
  return methods.length > 0 && methods.every((method) => isFunction(method, wrapped))
    ? { ...wrapped, units: methods }
    : plain;
}

/** The lines of a Python function's docstring, or the empty place where one would stand. */
export function docstringOf({ head, end }: Unit, { lines }: Outline): { start: number; end: number } | undefined {
  if (!/^\s*(?:async )?def /.test(lines[head]!)) return undefined;
  const start = head + 1 + lines.slice(head, end).findIndex((line) => /:\s*(?:#.*)?$/.test(line));
  if (start === head || start >= end) return undefined;
  const [opening, quote] = /^\s*[ru]?("""|''')/.exec(lines[start]!) ?? [];
  if (!opening) return { start, end: start };
  const length = lines.slice(start, end).findIndex((line, index) => line.includes(quote!, index ? 0 : opening.length));
  return length < 0 ? undefined : { start, end: start + length + 1 };
}

/** Where a unit starts with its comment, unless that is the file's own heading. */
export function ownStart({ start, codeStart }: Unit, { lines }: Outline): number {
  const isHeading = start <= 1 &&
    lines.slice(start, codeStart).some((line) => /licen[sc]e|copyright|coding[:=]/i.test(line));
  return isHeading ? codeStart : start;
}

export function isComment(line: string): boolean {
  return COMMENT_LINE.test(line);
}

function unitOf({ name, from, line, to, members }: Definition, lines: string[]): Unit {
  const heading = lines.slice(from - 1, line).join("\n");
  const qualifier = QUALIFIERS.map((pattern) => pattern.exec(heading)?.[1]).find(Boolean) ?? "";
  return {
    kind: "definition",
    key: `${qualifier} ${name}`,
    name,
    ...placeOf(lines, from - 1, to),
    head: line - 1,
    members: members.map((member) => unitOf(member, lines)),
  };
}

function statementOf({ startPosition, endPosition }: SyntaxNode, lines: string[]): Unit {
  const head = startPosition.row;
  const first = lines[head]!.trim();
  const kind = IMPORT.test(first) ? "import" : PREAMBLE.test(first) ? "preamble" : "statement";
  const key = /^(?:export (?:default|\{)|package|""")/.exec(first)?.[0] ?? first.replaceAll("'", '"').replace(/;$/, "");
  const end = endPosition.column === 0 ? endPosition.row : endPosition.row + 1;
  return { kind, key, name: "", ...placeOf(lines, head, end), head, members: [] };
}

function placeOf(lines: string[], codeStart: number, end: number): Pick<Unit, "start" | "codeStart" | "end"> {
  let start = codeStart;
  while (start > 0 && isComment(lines[start - 1]!)) start--;
  return { start, codeStart, end };
}

// Adds a reply's imports to a file's. To bind a name twice is an error in JavaScript, Go and Rust.
import type { Outline, Unit } from "./outline.ts";

interface Import {
  unit: Unit;
  text: string;
  /** Where its items come from. */
  source: string;
  items: string[];
}

/** Each has the groups `source` and `list`. */
const FORMS = [
  /^from (?<source>\S+) import (?<list>[^]*)/, // from typing import List, Set
  /^import (?<list>[^]*?) from ["'](?<source>[^"']*)/, // import a, { b } from "x"
  /^(?:const|let|var) (?<list>[^=]*)= require\(["'](?<source>[^"']*)/, // const { a } = require("x")
  /^(?:pub )?use (?<source>[\w:]*::)(?<list>[^]*)/, // use std::{fmt, io};
  /^import(?<source>)(?<list>[^]*)/, // import os, sys, and Go's lists
];

/** An item of a list and its comma: "b, " in "import { a, b, c }". The item is its group. */
const LISTED = /(?<=(?:\bimport|[{(,]|^)[ \t]*)(?!import |from |use )([^\s,{}()][^,{}()\n]*)(?:,[ \t]*)?/gm;

/** The names that an import binds, or near enough: the last word of each item. */
export function namesBoundBy(unit: Unit, outline: Outline): string[] {
  return importOf(unit, outline).items.flatMap((item) =>
    /^(\w+) "/.exec(item)?.[1] ?? /(\w+)\W*$/.exec(item)?.[1] ?? []
  );
}

/** What to write for one of the reply's imports, and in place of which of the file's. Nothing if the file has it all. */
export function importChange(unit: Unit, reply: Outline, file: Outline): { lines: string[]; old?: Unit } | undefined {
  const { text, source, items } = importOf(unit, reply);
  const overlapping = file.units.filter(({ kind }) => kind === "import").map((old) => importOf(old, file))
    .filter((old) => old.source === source && old.items.some((item) => items.includes(item)));
  const known = overlapping.flatMap((old) => old.items);
  if (items.every((item) => known.includes(item))) return undefined;
  const [old, another] = overlapping;
  if (old && !another && old.items.every((item) => items.includes(item))) {
    return { lines: text.split("\n"), old: old.unit };
  }

  const rest = text.replace(LISTED, (listed, item) => known.includes(normalized(item)) ? "" : listed);
  return {
    lines: rest.replace(/, *(?=[})]|$)/, "").replace(/\{ (.*\S)\}/, "{ $1 }").split("\n").filter((line) => line.trim()),
  };
}

function normalized(item: string): string {
  return item.trim().replace(/\s+/g, " ").replaceAll("'", '"');
}

function importOf(unit: Unit, { lines }: Outline): Import {
  const text = lines.slice(unit.codeStart, unit.end).join("\n").trim();
  const code = text.replace(/\s(?:#|\/\/) .*/g, "");
  const { source = "", list = code } = FORMS.map((form) => form.exec(code)?.groups).find(Boolean) ?? {};
  const items = list.split(/[,\n{}();]/).map(normalized);
  return { unit, text, source, items: items.filter(Boolean) };
}

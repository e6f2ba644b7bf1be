// Puts the old tests and runner settings back into a file that also holds the product.
import { basename } from "node:path";
import { dequal } from "dequal";
import * as toml from "smol-toml";
import { asObject, isObject, type JsonObject } from "../../base/json.ts";
import { docTestsOf, type RustItem, rustTestsOf } from "./rust-tests.ts";

type Restorer = (before: string | undefined, after: string) => string;

interface Format {
  parse(text: string): unknown;
  stringify(value: JsonObject): string;
}

const JSON_FORMAT: Format = { parse: JSON.parse, stringify: (value) => JSON.stringify(value, null, 2) };
const PACKAGE_KEYS = ["scripts", "jest", "mocha", "c8", "nyc", "ava", "tap"];
const PYPROJECT_KEYS = ["tool.pytest", "tool.coverage", "tool.tox", "project.entry-points.pytest11"];
const CARGO_KEYS = ["package.autotests", "lib.test", "lib.doctest", "lib.harness", "test", "profile.test"];

/** `test: build` or `check-all:`, with the recipe under it. A justfile indents that with spaces. */
const MAKE_RULE = /^([\w-]*(?:test|check|verify)[\w-]*) *:(?!=).*(?:\r?\n[\t ].*)*/gm;
/** `[tool:pytest]`, up to the next section. */
const INI_SECTION = /^\[(tool:pytest|coverage:\w+)\].*(?:\r?\n(?!\[).*)*/gm;
/** `replace a => b`, or a block of them. */
const GO_REPLACE = /^(replace) *(?:\([^)]*\)|.*)/gm;

const restoreMakefile = unlessNew((before, after) =>
  restoreParts(before, after, matching(MAKE_RULE), { keepNew: true })
);

const RESTORERS = new Map<string, Restorer>([
  ["package.json", unlessNew((before, after) => restoreKeys(before, after, JSON_FORMAT, PACKAGE_KEYS))],
  ["composer.json", unlessNew((before, after) => restoreKeys(before, after, JSON_FORMAT, ["scripts"]))],
  ["deno.json", unlessNew((before, after) => restoreKeys(before, after, JSON_FORMAT, ["tasks", "test"]))],
  ["pyproject.toml", (before = "", after) => restoreKeys(before, after, toml, PYPROJECT_KEYS)],
  ["Cargo.toml", unlessNew((before, after) => restoreKeys(before, after, toml, CARGO_KEYS))],
  ["setup.cfg", (before = "", after) => restoreParts(before, after, matching(INI_SECTION))],
  ["go.mod", unlessNew((before, after) => restoreParts(before, after, matching(GO_REPLACE)))],
  ["Makefile", restoreMakefile],
  ["makefile", restoreMakefile],
  ["GNUmakefile", restoreMakefile],
  ["justfile", restoreMakefile],
  ["Justfile", restoreMakefile],
]);

const restoreRust = unlessNew((before, after) => {
  const withUnitTests = restoreParts(before, after, rustTestsOf, { keepNew: true });
  // An example goes when the item that it documents does.
  return restoreParts(before, withUnitTests, docTestsOf, { keepNew: true, leaveRemoved: true });
});

export function restorerOf(path: string): Restorer | undefined {
  return path.endsWith(".rs") ? restoreRust : RESTORERS.get(basename(path));
}

/** For a file without which nothing would run, so that a new one has no old settings to go back to. */
function unlessNew(restore: (before: string, after: string) => string): Restorer {
  return (before, after) => before === undefined ? after : restore(before, after);
}

function restoreKeys(before: string, after: string, format: Format, keys: string[]): string {
  const [old, now] = [before, after].map((text) => parsed(text, format));
  if (!old || !now) return after;
  const restored = keys.reduce((whole, key) => withOldValue(whole, old, key.split(".")), now);
  return dequal(restored, now) ? after : `${format.stringify(restored).trimEnd()}\n`;
}

function parsed(text: string, format: Format): JsonObject | undefined {
  try {
    // The clone has plain prototypes, which a comparison minds.
    return structuredClone(asObject(format.parse(text.replace(/^\uFEFF/, ""))));
  } catch {
    return undefined;
  }
}

function withOldValue(now: JsonObject, old: JsonObject, [key = "", ...deeper]: string[]): JsonObject {
  if (deeper.length > 0 && !isObject(now[key]) && !isObject(old[key])) return now;
  const value = deeper.length > 0 ? withOldValue(asObject(now[key]), asObject(old[key]), deeper) : old[key];
  const restored = { ...now, [key]: value };
  if (value === undefined) delete restored[key];
  return restored;
}

function matching(pattern: RegExp): (text: string) => RustItem[] {
  return (text) =>
    Array.from(text.matchAll(pattern), ({ 0: whole, 1: key = "", index }) => ({
      key,
      start: index,
      end: index + whole.trimEnd().length,
    }));
}

/** Gives each part of `after` the text that the part with its key had, and adds the parts that it lost at its end. */
function restoreParts(
  before: string,
  after: string,
  partsOf: (text: string) => RustItem[],
  { keepNew = false, leaveRemoved = false } = {},
): string {
  const old = Map.groupBy(partsOf(before), ({ key }) => key);
  const textOf = ({ start, end }: RustItem): string => before.slice(start, end);
  let restored = "";
  let copied = 0;
  for (const { key, start, end } of partsOf(after)) {
    const was = old.get(key)?.shift();
    if (!was && keepNew) continue;
    restored += after.slice(copied, start) + (was ? textOf(was) : "");
    copied = end;
  }
  const lost = leaveRemoved ? [] : [...old.values()].flat().map((part) => `\n${textOf(part)}\n`);
  return restored + after.slice(copied) + lost.join("");
}

// The code that a failed check points to: the tests that it names, and the lines in its stack frames.
import { withMembers } from "./definitions.ts";
import { linesAt, pointersIn } from "./pointers.ts";
import type { Codebase } from "./codebase.ts";
import { search } from "./search.ts";
import type { Lines, Source } from "./source.ts";

export interface FileLines {
  source: Source;
  lines: Lines[];
}

const MAX_TESTS = 4;
const MAX_FRAMES = 8;
/** How a check's evidence names a test: "FAILED test/sum.test.js > sum > adds" */
const FAILED = /^FAILED (.+)/gm;

/** `evidence` is as `describeCheck` words it. */
export async function failingTests(codebase: Codebase, evidence: string): Promise<FileLines[]> {
  // The cases of one test differ in what follows its name: "test_pop[3]", "TestPop/empty", "adds #2".
  const labels = new Set(
    Array.from(evidence.matchAll(FAILED), ([, label]) => label!.replace(/(?<=\w)\[.*| #\d+$/, "")),
  );
  const tests = await Promise.all([...labels].slice(0, MAX_TESTS).map((label) => testNamed(codebase, label)));
  return tests.filter((test) => test !== undefined);
}

export async function stackFrames(codebase: Codebase, evidence: string): Promise<FileLines[]> {
  const frames = pointersIn(evidence).flatMap((pointer) => {
    const source = pointer.lines && codebase.read(codebase.find(pointer.path) ?? "");
    return source ? [{ source, pointer }] : [];
  }).slice(0, MAX_FRAMES);
  return await Promise.all(
    frames.map(async ({ source, pointer }) => ({ source, lines: await linesAt(source, pointer) })),
  );
}

/** The definition that shares most with a test's titles. One that is made in a loop is found by its suite. */
async function testNamed(codebase: Codebase, label: string): Promise<FileLines | undefined> {
  const [place = "", ...titles] = label.split(/ > |::/);
  const source = codebase.read(codebase.find(place) ?? await fileWith(codebase, titles[0]));
  if (!source) return undefined;
  const named = new Set(titles.flatMap((title) => [title, ...title.split(/[./]/)]));
  const isNamed = (name: string): boolean => named.has(name) || fitsTemplate(name, titles);
  const [best] = withMembers(await source.definitions()).filter(({ name }) => isNamed(name))
    .map((definition) => ({ definition, shared: definition.names.filter(isNamed).length }))
    .sort((a, b) => b.shared - a.shared);
  return best &&
    { source, lines: await linesAt(source, { path: source.path, symbol: best.definition.names.join(".") }) };
}

/** Go names a test by its package, and not by its file. */
async function fileWith(codebase: Codebase, title = ""): Promise<string> {
  const [name] = /^Test\w+/.exec(title) ?? [];
  return name && (await search(codebase, `func ${name}(`)).paths[0] || "";
}

/** Whether a title such as "adds %d" or "adds ${n}" could have given one of these. */
function fitsTemplate(template: string, titles: string[]): boolean {
  const parts = template.split(/%[sdifjop#]|\$\{[^}]*\}|\$\w+/);
  return parts.length > 1 && parts.some((part) => part.trim()) &&
    titles.some((title) => parts.every((part) => title.includes(part)));
}

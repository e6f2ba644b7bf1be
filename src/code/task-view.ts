// What an executor is shown of the code, in the room that its window leaves.
import { failingTests, type FileLines, stackFrames } from "./failing-tests.ts";
import type { Lookups } from "./lookups.ts";
import { isPart, linesAt, type Pointer } from "./pointers.ts";
import type { Clues } from "./relevance.ts";
import type { Codebase } from "./codebase.ts";
import { MAX_SELECTED_TOKENS, Selection, type Shown } from "./selection.ts";
import type { Source } from "./source.ts";

export interface Subject {
  goal: string;
  /** How the check fails, or "". */
  evidence: string;
  /** The files that the task may change. */
  scope: Source[];
  /** The files, and the parts of files, that the task names. */
  pointers: Pointer[];
  lookups: Lookups;
}

export interface CodeView {
  /** By path. A file in scope that is not here has found no room. */
  shown: Map<string, Shown>;
  /** What came of the model's READ and SEARCH lines. */
  answers: string;
}

/** The most of the room that each may take from the files in scope. */
const LOOKUP_SHARE = 0.5;
const FRAME_SHARE = 0.25;
const TEST_SHARE = 0.15;
const REFERENCE_SHARE = 0.075;
const MAX_REFERENCES = 6;
/** A larger file that the task only names is not worth its room. The model can ask for it. */
const MAX_REFERENCE_CHARACTERS = 16_000;

/**
 * What the model asked for comes first. Then the files in scope, whole if they all fit. If not, the parts that the task
 * and the failure point to, and the likeliest of the rest.
 */
export async function viewCode(codebase: Codebase, subject: Subject, room: number): Promise<CodeView> {
  const { goal, evidence, scope, pointers, lookups } = subject;
  const inScope = ({ source }: FileLines): boolean => scope.includes(source);
  const named = await partsAt(codebase, subject, pointers.filter(isPart));
  const tests = await failingTests(codebase, evidence);
  const testCode = tests.flatMap(({ source, lines }) => lines.map((each) => source.textOf(each)));
  const clues: Clues = { goal, evidence: [evidence, ...testCode].join("\n") };

  const selection = new Selection();
  const limit = Math.min(room, MAX_SELECTED_TOKENS);
  const answers = await lookups.addTo(selection, { own: scope, clues, limit: limit * LOOKUP_SHARE });
  const add = (parts: FileLines[], limit: number): void => {
    for (const { source, lines } of parts) selection.addLines(source, lines, limit);
  };
  const addReferences = (limit: number): void => {
    for (const reference of referencesIn(codebase, subject)) selection.addWhole([reference], limit);
  };
  /** The limit at which what comes next has taken this share of the room. */
  const upTo = (share: number): number => Math.min(limit, selection.tokens + limit * share);

  if (selection.addWhole(scope, room)) {
    addReferences(room);
    add([...tests, ...named], Math.min(room, selection.tokens + limit * TEST_SHARE));
  } else {
    add(named.filter(inScope), limit);
    add(tests, upTo(TEST_SHARE));
    const forReferences = upTo(REFERENCE_SHARE);
    addReferences(forReferences);
    add([...tests, ...named], forReferences);
    add((await stackFrames(codebase, evidence)).filter(inScope), upTo(FRAME_SHARE));
    await selection.addLikeliest(scope, clues, limit);
  }
  return { shown: selection.show(codebase.secrets), answers };
}

async function partsAt(codebase: Codebase, { scope }: Subject, pointers: Pointer[]): Promise<FileLines[]> {
  const parts: FileLines[] = [];
  for (const pointer of pointers) {
    const path = codebase.find(pointer.path) ?? pointer.path;
    const source = scope.find((each) => each.path === path) ?? codebase.read(path);
    if (source) parts.push({ source, lines: await linesAt(source, pointer) });
  }
  return parts;
}

/** The small files outside the scope that the task names, such as the script that checks it. */
function referencesIn(codebase: Codebase, { scope, pointers }: Subject): Source[] {
  return [...new Set(pointers.map(({ path }) => path))].filter((path) => !path.startsWith("."))
    .flatMap((path) => codebase.read(path) ?? [])
    .filter((source) => !scope.includes(source) && source.text.length <= MAX_REFERENCE_CHARACTERS)
    .slice(0, MAX_REFERENCES);
}

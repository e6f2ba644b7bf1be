// Finds a text in the files that a model may ask for.
import { withMembers } from "./definitions.ts";
import type { Pointer } from "./pointers.ts";
import { type Codebase, isCode } from "./codebase.ts";
import type { Source } from "./source.ts";
import { identifiersIn } from "./words.ts";

export interface Found {
  /** The definitions of that name, then the lines around some of the other places. */
  pointers: Pointer[];
  /** Every file that has the text, the likeliest first. */
  paths: string[];
}

const MAX_FILES_SHOWN = 6;
const MAX_PLACES_SHOWN = 12;
const LINES_AROUND = 3;

/** The text is taken literally, and in any case only if it is nowhere as written. `first` are searched before the rest. */
export async function search(codebase: Codebase, sought: string, first: Source[] = []): Promise<Found> {
  const literal = RegExp.escape(sought);
  const patterns = [new RegExp(literal), new RegExp(literal, "i")] as const;
  const texts = new Map(first.map(({ path, text }) => [path, text]));
  for (const path of codebase.paths.filter((path) => !texts.has(path) && codebase.mayAskFor(path))) {
    const text = codebase.text(path);
    if (text !== undefined && patterns[1].test(text)) texts.set(path, text);
  }
  const pattern = texts.values().some((text) => patterns[0].test(text)) ? patterns[0] : patterns[1];
  // "def parse", "fn parse", "class Parser"
  const defining = new RegExp(`\\b(?:def|fn|func|function|class|struct|interface|type|const) ${literal}\\b`);
  const rank = (path: string, text: string): number =>
    (defining.test(text) ? 4 : 0) + (first.some((source) => source.path === path) ? 2 : 0) + (isCode(path) ? 1 : 0);
  const holders = [...texts].filter(([, text]) => pattern.test(text))
    .map(([path, text]) => ({ path, text, rank: rank(path, text) })).sort((a, b) => b.rank - a.rank);

  const names = identifiersIn(sought);
  const [definitions, places]: [Pointer[], Pointer[]] = [[], []];
  for (const { path, text } of holders.slice(0, MAX_FILES_SHOWN)) {
    const source = codebase.sourceOf(path, text);
    const defined = withMembers(await source.definitions()).filter(({ name }) => names.has(name));
    for (const [index, line] of source.lines.entries()) {
      if (!pattern.test(line)) continue;
      const definition = defined.find(({ line }) => line === index + 1);
      if (definition) definitions.push({ path, symbol: definition.names.join(".") });
      else places.push({ path, lines: { from: index + 1 - LINES_AROUND, to: index + 1 + LINES_AROUND } });
    }
  }
  return { pointers: [...definitions, ...places].slice(0, MAX_PLACES_SHOWN), paths: holders.map(({ path }) => path) };
}

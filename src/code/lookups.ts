// READ and SEARCH: how a model with no tools asks to see more. Each call is a fresh context, so what it asked for is
// kept here, and every later prompt shows it.
import { counted } from "../base/format.ts";
import { readReply } from "../base/markdown.ts";
import { isPart, linesAt, type Pointer, readPointer } from "./pointers.ts";
import type { Clues } from "./relevance.ts";
import type { Codebase } from "./codebase.ts";
import { search } from "./search.ts";
import type { Selection } from "./selection.ts";
import type { Source } from "./source.ts";

export interface Lookup {
  verb: "READ" | "SEARCH";
  target: string;
}

const TURNS = 3;
const MAX_IN_A_TURN = 6;
const MAX_LINE = 300;
const MAX_FILES_NAMED = 10;

const OFFER = 'To see more code first, reply only with lines such as "READ path", "READ path#name", ' +
  '"READ path:10-90" or "SEARCH text".';
const NO_MORE = "You cannot READ or SEARCH any more. Answer from what is shown.";
/** The offer's own examples, which a weak model recites. */
const EXAMPLE = /^(?:path(?:#name|:10-90)?|text)$/;
/** "READ a.py", "1. **SEARCH:** parse", "- `READ a.py:1-9`". In lower case it is a step of the model's own plan. */
const REQUEST = /^(?:\s*(?:[-*]|\d+[.)])\s)?\s*([*`"]*)(READ|SEARCH)(?::?\*\*:?|:)?\s+(\S.*)$/;

/** What a reply asks to see. Its thoughts ask for nothing. */
export function lookupsIn(reply: string): Lookup[] {
  return readReply(reply).lines.flatMap((line) => {
    const [, opening, verb, rest] = REQUEST.exec(line.slice(0, MAX_LINE).trimEnd()) ?? [];
    if (!rest) return [];
    const inner = opening && rest.endsWith(opening) ? rest.slice(0, -opening.length) : rest;
    const target = /^([`"'])(.+)\1\.?$/.exec(inner)?.[2] ?? inner;
    return target.trim() && !EXAMPLE.test(target) ? [{ verb, target } as Lookup] : [];
  }).slice(0, MAX_IN_A_TURN);
}

export class Lookups {
  /** The latest turn's come first, and so are the last to lose their room. */
  #pointers: Pointer[] = [];
  /** What came of each request, by its text. */
  readonly #answers = new Map<string, string>();
  #turnsLeft = TURNS;

  constructor(readonly codebase: Codebase) {}

  get hasTurn(): boolean {
    return this.#turnsLeft > 0;
  }

  /** What to tell the model about asking. */
  get offer(): string {
    return this.hasTurn ? OFFER : NO_MORE;
  }

  /** Gives a new attempt its own turns. What was looked up stays. */
  renew(): void {
    this.#turnsLeft = TURNS;
  }

  /** Takes one turn's requests. `own` are the files of the model's task. */
  async take(lookups: Lookup[], own: Source[] = []): Promise<void> {
    const known = this.#answers.size;
    const pointers: Pointer[] = [];
    for (const { verb, target } of lookups) {
      const result = await (verb === "READ" ? this.#read(target, own) : this.#search(target, own));
      pointers.push(...result.pointers);
      this.#answers.set(`${verb} ${target}`, result.answer);
    }
    this.#pointers = [...pointers, ...this.#pointers];
    // A model that only repeats itself would do so on every turn.
    this.#turnsLeft = this.#answers.size > known ? this.#turnsLeft - 1 : 0;
  }

  /** Selects what was asked for, and returns a line on each request, or "" if there has been none. */
  async addTo(selection: Selection, { own, clues, limit }: Context): Promise<string> {
    const cut = new Set<string>();
    for (const pointer of this.#pointers) {
      const source = own.find(({ path }) => path === pointer.path) ?? this.codebase.read(pointer.path);
      if (!source) continue;
      const fits = isPart(pointer)
        ? selection.addLines(source, await linesAt(source, pointer), limit)
        : selection.addWhole([source], limit);
      if (fits) continue;
      cut.add(source.path);
      // Half, so that the other requests get some room too.
      const half = (selection.tokens + limit) / 2;
      if (!isPart(pointer) && !own.includes(source)) await selection.addLikeliest([source], clues, half);
    }
    const answers = [...this.#answers].map(([request, answer]) => `- For ${request}: ${answer}.`);
    const shortage = cut.size > 0 ? [`There is no room for all that you asked of ${[...cut].join(", ")}.`] : [];
    return [...answers, ...shortage].join("\n");
  }

  async #read(target: string, own: Source[]): Promise<Result> {
    const { codebase } = this;
    const named = readPointer(target.replace(/ \(excerpt\)| (?:\(.*\)|- .*)$|\.$/g, ""));
    const path = codebase.find(named.path) ?? named.path;
    const source = own.find((each) => each.path === path) ?? (codebase.mayAskFor(path) && codebase.read(path));
    if (!source) {
      const folder = `${path.replace(/\/$/, "")}/`;
      const held = codebase.paths.filter((each) => each.startsWith(folder));
      return { pointers: [], answer: held.length > 0 ? `a folder, with ${some(held)}` : "no such file can be shown" };
    }
    const pointer = { ...named, path };
    if ((await linesAt(source, pointer)).length > 0) return { pointers: [pointer], answer: `see ${path}` };
    return { pointers: [], answer: `${path} has no such part. It has ${counted(source.lines.length, "line")}` };
  }

  async #search(target: string, own: Source[]): Promise<Result> {
    const { pointers, paths } = await search(this.codebase, target, own);
    return { pointers, answer: paths.length > 0 ? `found in ${some(paths)}` : "found nowhere" };
  }
}

interface Context {
  own: Source[];
  clues: Clues;
  limit: number;
}

interface Result {
  pointers: Pointer[];
  answer: string;
}

function some(paths: string[]): string {
  const more = paths.length > MAX_FILES_NAMED ? ` and ${paths.length - MAX_FILES_NAMED} more` : "";
  return paths.slice(0, MAX_FILES_NAMED).join(", ") + more;
}

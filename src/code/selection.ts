// The lines that a prompt shows of each file, gathered under a limit of tokens.
import { extname } from "node:path";
import { fenced } from "../base/fenced.ts";
import { normalizeText } from "../base/text.ts";
import { roughTokens } from "../base/tokens.ts";
import type { Secrets } from "../rules/secrets/secrets.ts";
import { type Clues, rankPieces } from "./relevance.ts";
import { type CodePiece, type Lines, type Source, stretchesOf } from "./source.ts";

export interface Shown {
  /** Its path, then a fence. That is the form of an edit too, since a weak model copies what it sees. */
  text: string;
  /** The lines of an excerpt, in order. Undefined when the file is shown whole. */
  lines: Lines[] | undefined;
}

/** More code than this that nobody named costs more than it helps, however large the window. */
export const MAX_SELECTED_TOKENS = 24_000;
/** The line that stands for a gap. */
const GAP_TOKENS = 14;
/** A file's path and its fence. */
const FILE_TOKENS = 20;
/** How much of the room for excerpts goes to naming what they leave out. */
const OUTLINE_SHARE = 0.1;

/** Each `limit` is on all that has been selected, and not on what that call adds. */
export class Selection {
  #tokens = 0;
  readonly #lines = new Map<Source, Set<number>>();
  /** The names of the definitions that are left out. */
  readonly #outlines = new Map<Source, Set<string>>();

  get tokens(): number {
    return this.#tokens;
  }

  /** Adds all of these files, or none. */
  addWhole(sources: Source[], limit: number): boolean {
    const costs = sources.map((source) => this.#costOf(source, [source.whole]));
    if (costs.reduce((sum, cost) => sum + cost, this.#tokens) > limit) return false;
    for (const source of sources) this.#add(source, [source.whole], Infinity);
    return true;
  }

  /** Adds as much as fits, from the start. False if some is left out. */
  addLines(source: Source, ranges: (Lines | CodePiece)[], limit: number): boolean {
    return ranges.flatMap((range) => "within" in range ? range : stretchesOf(range))
      .every((range) => this.#add(source, withHeaders(range), limit));
  }

  /** Adds the pieces that the clues point to most, and names the next best. */
  async addLikeliest(sources: Source[], clues: Clues, limit: number): Promise<void> {
    if (this.#tokens >= limit) return;
    const codeLimit = limit - (limit - this.#tokens) * OUTLINE_SHARE;
    const ranked = await rankPieces(sources, clues);
    const left = ranked.filter((piece) => !this.#add(piece.source, withHeaders(piece), codeLimit));
    for (const { source, within } of left) {
      const name = within.at(-1)?.name;
      const outline = this.#outlines.get(source) ?? new Set();
      if (!name || outline.has(name)) continue;
      const cost = roughTokens([name]) + 1 + (outline.size === 0 ? FILE_TOKENS : 0);
      if (this.#tokens + cost > limit) break;
      this.#tokens += cost;
      this.#outlines.set(source, outline.add(name));
    }
  }

  /** Each file that something was selected of, by path. */
  show(secrets: Secrets): Map<string, Shown> {
    const sources = new Set([...this.#lines.keys(), ...this.#outlines.keys()]);
    return new Map([...sources].map((source): [string, Shown] => {
      const lines = rangesOf(source, this.#lines.get(source) ?? new Set());
      const { path, text, whole } = source;
      if (lines[0]?.from === 1 && lines[0].to === whole.to) {
        return [path, { text: `${path}\n${fenced(normalizeText(text), languageOf(source))}`, lines: undefined }];
      }
      // What marks a secret, such as a key's first line, may be among the lines that are left out.
      secrets.learnFrom(text);
      return [path, { text: excerptText(source, lines, [...this.#outlines.get(source) ?? []]), lines }];
    }));
  }

  #add(source: Source, ranges: Lines[], limit: number): boolean {
    const cost = this.#costOf(source, ranges);
    if (cost > 0 && this.#tokens + cost > limit) return false;
    const selected = this.#lines.get(source) ?? new Set();
    for (const line of ranges.flatMap(numbersIn)) selected.add(line);
    this.#lines.set(source, selected);
    this.#tokens += cost;
    return true;
  }

  #costOf(source: Source, ranges: Lines[]): number {
    const selected = this.#lines.get(source);
    const added = new Set(ranges.flatMap(numbersIn).filter((line) => !selected?.has(line)));
    const isNear = (line: number): boolean => added.has(line) || Boolean(selected?.has(line));
    return [...added].reduce(
      (cost, line) => cost + source.tokensOn(line) + (line === 1 || isNear(line - 1) ? 0 : GAP_TOKENS),
      selected ? 0 : FILE_TOKENS,
    );
  }
}

/** A piece comes with the lines that say which class and function it is in. */
function withHeaders(range: Lines | CodePiece): Lines[] {
  return [range, ...("within" in range ? range.within : []).map(({ line }) => ({ from: line, to: line }))];
}

function numbersIn({ from, to }: Lines): number[] {
  return Array.from({ length: to - from + 1 }, (_, index) => from + index);
}

/** The selected lines as ranges, with each gap closed that is shorter than the line that would mark it. */
function rangesOf(source: Source, selected: Set<number>): Lines[] {
  const isSmall = (gap: Lines): boolean =>
    gap.to - gap.from < GAP_TOKENS && numbersIn(gap).reduce((sum, line) => sum + source.tokensOn(line), 0) < GAP_TOKENS;
  const ranges: Lines[] = [];
  for (const line of [...selected].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    const joins = isSmall({ from: (last?.to ?? 0) + 1, to: line - 1 });
    if (last && joins) last.to = line;
    else ranges.push({ from: joins ? 1 : line, to: line });
  }
  const last = ranges.at(-1);
  if (last && isSmall({ from: last.to + 1, to: source.whole.to })) last.to = source.whole.to;
  return ranges;
}

function excerptText(source: Source, ranges: Lines[], outline: string[]): string {
  const gap = (from: number, to: number): string[] => from <= to ? [`... lines ${from}-${to} not shown ...`] : [];
  const parts = ranges.flatMap((range, index) => [
    ...gap((ranges[index - 1]?.to ?? 0) + 1, range.from - 1),
    normalizeText(source.textOf(range).replace(/\r$/, "")),
  ]);
  const code = [...parts, ...gap((ranges.at(-1)?.to ?? 0) + 1, source.whole.to)].join("\n");
  const names = outline.length > 0 ? `\nAmong what is not shown: ${outline.join(", ")}` : "";
  return `${source.path} (excerpt)\n${fenced(code, languageOf(source))}${names}`;
}

function languageOf({ path }: Source): string {
  return extname(path).slice(1);
}

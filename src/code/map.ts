// The repository in a page: the files that a goal points to, with their sizes and symbols, and then all the others.
import { formatCount } from "../base/format.ts";
import { roughTokens } from "../base/tokens.ts";
import { withMembers } from "./definitions.ts";
import { type Codebase, isCode } from "./codebase.ts";
import type { Source } from "./source.ts";
import { type Counted, identifiersIn, matchScores, stemsIn } from "./words.ts";

/** Only these are parsed, which is why a map needs no cache. */
const MAX_DESCRIBED = 40;
const MAX_SYMBOLS = 12;
const MAX_STEMS = 24;
/** More uses of a word say nothing more about a file. */
const MAX_COUNT = 8;
/** How much of the room the described files may take. The rest is for the layout. */
const DESCRIBED_SHARE = 0.65;

export class RepositoryMap {
  private constructor(readonly paths: string[], readonly described: { path: string; line: string }[]) {}

  static async of(codebase: Codebase, goal: string): Promise<RepositoryMap> {
    const sources = rankFiles(codebase, goal).slice(0, MAX_DESCRIBED).flatMap((path) => codebase.read(path) ?? []);
    const described = await Promise.all(sources.map((source) => describe(source, goal)));
    return new RepositoryMap(codebase.paths, described.sort((a, b) => Number(b.isNamed) - Number(a.isNamed)));
  }

  /** The map in about `room` tokens. */
  text(room: number): string {
    const described = fitting(this.described.map(({ line }) => line), room * DESCRIBED_SHARE);
    const taken = new Set(this.described.slice(0, described.length).map(({ path }) => path));
    const others = layout(this.paths.filter((path) => !taken.has(path)), room - roughTokens(described));
    return [described.join("\n"), others.join("\n")].filter(Boolean).join("\n\nOthers:\n") || "(none)";
  }
}

/** By the goal's words in each file's path and text. Where those say nothing, code near the top comes first. */
function rankFiles(codebase: Codebase, goal: string): string[] {
  const stems = new Set([...new Set(stemsIn(goal))].slice(0, MAX_STEMS));
  const paths = codebase.paths.filter((path) => codebase.mayAskFor(path));
  const byPath = matchScores(paths.map((path) => countIn(path, stems)), stems);
  const byText = matchScores(paths.map((path) => countIn(codebase.text(path) ?? "", stems)), stems);
  const scored = paths.map((path, index) => {
    const nearness = 0.1 / path.split("/").length;
    return { path, score: (byText[index]! + byPath[index]! / 2 + nearness) * weightOf(path) };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ path }) => path);
}

/** Tests, examples and prose repeat a feature's words more than its code does. */
function weightOf(path: string): number {
  if (!isCode(path)) return 0.4;
  return /(?:^|[/._-])(?:tests?|specs?|examples?|fixtures|docs|vendor)[/._-]/i.test(path) ? 0.6 : 1;
}

function countIn(text: string, stems: ReadonlySet<string>): Counted {
  const lower = text.toLowerCase();
  const counts = new Map<string, number>();
  for (const stem of stems) {
    let count = 0;
    for (let at = lower.indexOf(stem); at >= 0 && count < MAX_COUNT; at = lower.indexOf(stem, at + 1)) count++;
    if (count > 0) counts.set(stem, count);
  }
  // A large file is not to be marked down as far as its length would, since the counts are capped.
  return { counts, length: Math.sqrt(text.length) };
}

/** A file's line, with the symbols nearest to the goal first. `isNamed` if it defines a name that the goal spells. */
async function describe(source: Source, goal: string): Promise<{ path: string; line: string; isNamed: boolean }> {
  const { path, text } = source;
  const [spelled, stems] = [identifiersIn(goal), new Set(stemsIn(goal))];
  const symbols = withMembers(await source.definitions()).filter(({ name }) => !name.includes(" "))
    .map(({ name, names }) => {
      const shared = stemsIn(name).filter((stem) => stems.has(stem)).length;
      return { name, label: names.join("."), score: (spelled.has(name) ? 10 : 0) + shared * 2 - names.length };
    }).sort((a, b) => b.score - a.score);
  const labels = [...new Set(symbols.map(({ label }) => label))];
  const listed = [...labels.slice(0, MAX_SYMBOLS), ...labels.length > MAX_SYMBOLS ? ["…"] : []].join(", ");
  return {
    path,
    line: `${path} (${formatCount(roughTokens([text]))} tokens)${listed && `: ${listed}`}`,
    isNamed: symbols.some(({ name }) => spelled.has(name) && /[A-Z_]/.test(name)),
  };
}

/** Every path or, in a large project, the paths down to the depth that fits, and a count for each folder there. */
function layout(paths: string[], room: number): string[] {
  let lines: string[] = [];
  for (let depth = 1; depth <= 8; depth++) {
    const groups = Map.groupBy(paths, (path) => path.split("/", depth).join("/"));
    const deeper = [...groups].map(([name, held]) => held.length === 1 ? held[0]! : `${name}/ (${held.length} files)`);
    const kept = fitting(deeper, room);
    if (kept.length < deeper.length) return depth > 1 ? lines : [...kept, `and ${deeper.length - kept.length} more`];
    lines = deeper;
  }
  return lines;
}

function fitting(lines: string[], room: number): string[] {
  let tokens = 0;
  const end = lines.findIndex((line) => (tokens += roughTokens([line]) + 1) > room);
  return end < 0 ? lines : lines.slice(0, end);
}

// Matching a request's words against code.

const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** "parseHTTPHeader2" is parse, HTTP and Header. */
const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+/gu;
const FILLER = new Set(
  ("the and for with when that this from not are was its but all can has have into than then should must does " +
    "fix fixes fixed bug add make use").split(" "),
);

export function identifiersIn(text: string): Set<string> {
  return new Set(text.match(IDENTIFIER));
}

/** The stems of a text's words, with repeats. Each is the start of its word: "parsed" and "parseArgs" give "pars". */
export function stemsIn(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase())
    .filter((word) => word.length > 2 && !FILLER.has(word))
    .map((word) => word.replace(/(?<=.{3})(?:ing|ed|es|e|(?<!s)s)$/, ""));
}

/** A piece of text, by how often it has each sought stem. */
export interface Counted {
  counts: ReadonlyMap<string, number>;
  length: number;
}

/** How well each text matches the stems, by BM25, from 0 to 1. The best has 1, unless all that it matches is common. */
export function matchScores(texts: Counted[], stems: ReadonlySet<string>): number[] {
  const usualLength = texts.reduce((sum, { length }) => sum + length, 0) / texts.length || 1;
  const holders = new Map<string, number>();
  const heldBy = texts.map(({ counts }) => [...counts.keys()].filter((stem) => stems.has(stem)));
  for (const stem of heldBy.flat()) holders.set(stem, (holders.get(stem) ?? 0) + 1);
  const scores = texts.map(({ counts, length }, index) =>
    heldBy[index]!.reduce((score, stem) => {
      const rarity = Math.log(1 + (texts.length - holders.get(stem)! + 0.5) / (holders.get(stem)! + 0.5));
      const count = counts.get(stem)!;
      return score + rarity * count / (count + 0.3 + 0.9 * length / usualLength);
    }, 0)
  );
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return scores.map((score) => score / best);
}

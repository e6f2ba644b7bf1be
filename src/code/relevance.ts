// Which pieces of some files a task most likely has to change.
import type { CodePiece, Source } from "./source.ts";
import { type Counted, identifiersIn, matchScores, stemsIn } from "./words.ts";

export interface Clues {
  goal: string;
  /** What the check printed, and the code of the tests that failed. */
  evidence: string;
}

/** What each sign adds to a piece's score. `npm run reach` measures a change to them. */
const WEIGHTS = {
  goalWords: 1,
  evidenceWords: 0.7,
  namedInGoal: 1.5,
  namedInEvidence: 1,
  /** A share of those two, for a member of a class that is named. */
  ownerNamed: 0.25,
  /** A share of the score of the best piece that uses it. A fix often lies a call or two below what a test calls. */
  used: 0.4,
  /** A fix often needs an import. */
  fileHead: 0.8,
};
/** How many of the best pieces pass some of their score on. */
const USERS_FOLLOWED = 10;

/** Every piece, the likeliest first. */
export async function rankPieces(sources: Source[], { goal, evidence }: Clues): Promise<CodePiece[]> {
  const pieces = (await Promise.all(sources.map((source) => source.pieces()))).flat();
  const texts = pieces.map(stemsOf);
  const byGoal = matchScores(texts, new Set(stemsIn(goal)));
  const byEvidence = matchScores(texts, new Set(stemsIn(evidence)));
  const [inGoal, inEvidence] = [identifiersIn(goal), identifiersIn(evidence)];
  const naming = (name = ""): number =>
    (inGoal.has(name) ? WEIGHTS.namedInGoal : 0) + (inEvidence.has(name) ? WEIGHTS.namedInEvidence : 0);

  const own = new Map(pieces.map((piece, index) => {
    const owner = naming(piece.within.at(-2)?.name);
    const words = WEIGHTS.goalWords * byGoal[index]! + WEIGHTS.evidenceWords * byEvidence[index]!;
    const head = piece.from === 1 ? WEIGHTS.fileHead / Math.sqrt(sources.length) : 0;
    return [piece, words + naming(nameOf(piece)) + WEIGHTS.ownerNamed * owner + head];
  }));
  const scores = withUses(own, withUses(own, own));
  return bestFirst(scores);
}

/** Each piece's own score, raised if one of the best pieces so far uses its name. */
function withUses(own: Map<CodePiece, number>, soFar: Map<CodePiece, number>): Map<CodePiece, number> {
  const users = bestFirst(soFar).slice(0, USERS_FOLLOWED)
    .map((user) => ({ user, names: identifiersIn(user.source.textOf(user)) }));
  return new Map([...own].map(([piece, score]) => {
    const found = users.find(({ user, names }) => user !== piece && names.has(nameOf(piece)));
    return [piece, score + (found ? WEIGHTS.used * soFar.get(found.user)! : 0)];
  }));
}

function bestFirst(scores: Map<CodePiece, number>): CodePiece[] {
  return [...scores].sort(([, a], [, b]) => b - a).map(([piece]) => piece);
}

/** A constructor goes by its class's name, which is what a caller writes. */
function nameOf({ within }: CodePiece): string {
  const name = within.at(-1)?.name ?? "";
  return /^(?:constructor|__init__|__new__|new)$/.test(name) ? within.at(-2)?.name ?? name : name;
}

/** A prompt is built several times over to find its size, so each piece is counted once. */
const counted = new WeakMap<CodePiece, Counted>();

function stemsOf(piece: CodePiece): Counted {
  if (!counted.has(piece)) {
    const stems = stemsIn(`${nameOf(piece)} ${piece.source.textOf(piece)}`);
    const counts = new Map<string, number>();
    for (const stem of stems) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    counted.set(piece, { counts, length: stems.length });
  }
  return counted.get(piece)!;
}

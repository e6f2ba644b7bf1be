// What a reply's edits are, whichever form they came in.

/** Says what is wrong with a reply's edits, in words meant for the model that wrote them. */
export class EditFault extends Error {}

/** Runs of a file's lines, counted from 1. */
export type ShownLines = readonly { from: number; to: number }[];

export type Change =
  | {
    /** A whole file, or some of its definitions. */
    kind: "write";
    lines: string[];
    /** The reply gave it no path, so it never claimed to be the whole file. */
    isUnnamed?: boolean;
    /** The names that the reply says it removes. */
    removed?: string[];
  }
  | { kind: "replace"; search: string[]; replacement: string[]; startLine?: number }
  | { kind: "delete" };

/** `shown` is set where the model saw only an excerpt of the file. */
export type Edit = Change & { path: string; shown?: ShownLines };

/** Whether the model has seen these lines. One with no number is its own. */
export function isShown(shown: ShownLines | undefined, first: number | undefined, last: number | undefined): boolean {
  return !shown || !first || !last || shown.some(({ from, to }) => from <= first && last <= to);
}

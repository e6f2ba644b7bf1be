// One file's text as lines, definitions, and the pieces that an excerpt is made of.
import { roughTokens } from "../base/tokens.ts";
import { type Definition, definitionsOf } from "./definitions.ts";

/** Counted from 1, with both ends included. */
export interface Lines {
  from: number;
  to: number;
}

/** A definition with the comment above it, a stretch of a long one, or what stands between two. */
export interface CodePiece extends Lines {
  source: Source;
  /** The definitions that it lies in, the outermost first. */
  within: Definition[];
}

const MAX_PIECE_LINES = 40;
/** A larger file is generated, and would take seconds to parse. */
const MAX_PARSED_CHARACTERS = 2_000_000;
const COMMENT = /^\s*(?:\/\/|\/\*|\*|#)/;

export class Source {
  readonly lines: string[];
  #definitions: Promise<Definition[]> | undefined;
  #pieces: Promise<CodePiece[]> | undefined;
  readonly #lineTokens: number[] = [];

  constructor(readonly path: string, readonly text: string) {
    this.lines = text.replace(/\n$/, "").split("\n");
  }

  get whole(): Lines {
    return { from: 1, to: this.lines.length };
  }

  textOf({ from, to }: Lines): string {
    return this.lines.slice(from - 1, to).join("\n");
  }

  tokensOn(line: number): number {
    return this.#lineTokens[line] ??= roughTokens([this.lines[line - 1]!]) + 1;
  }

  definitions(): Promise<Definition[]> {
    return this.#definitions ??= definitionsOf(this.path, this.text.length > MAX_PARSED_CHARACTERS ? "" : this.text);
  }

  /** In order. Together they hold every line that is not blank. */
  pieces(): Promise<CodePiece[]> {
    return this.#pieces ??= this.definitions().then((definitions) => this.#cut(this.whole, definitions, []));
  }

  #cut({ from, to }: Lines, definitions: Definition[], within: Definition[]): CodePiece[] {
    const pieces: CodePiece[][] = [];
    let next = from;
    for (const definition of definitions) {
      if (definition.to < next) continue;
      let start = Math.max(next, definition.from);
      while (start > next && COMMENT.test(this.lines[start - 2]!)) start--;
      pieces.push(
        this.#stretches({ from: next, to: start - 1 }, within),
        this.#cut({ from: start, to: definition.to }, definition.members, [...within, definition]),
      );
      next = definition.to + 1;
    }
    return [...pieces, this.#stretches({ from: next, to }, within)].flat();
  }

  #stretches(lines: Lines, within: Definition[]): CodePiece[] {
    return stretchesOf(lines).filter((stretch) => this.textOf(stretch).trim())
      .map((stretch) => ({ ...stretch, source: this, within }));
  }
}

/** Cuts a range into equal parts, none longer than a piece. */
export function stretchesOf({ from, to }: Lines): Lines[] {
  const length = to - from + 1;
  const count = Math.ceil(length / MAX_PIECE_LINES);
  const startOf = (index: number): number => from + Math.round(index * length / count);
  return Array.from({ length: count }, (_, index) => ({ from: startOf(index), to: startOf(index + 1) - 1 }));
}

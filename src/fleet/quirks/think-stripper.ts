const OPEN = "<think>";
const CLOSE = "</think>";
const PIECES = /(<\/?think>|`+|\n)/;
const FENCE_LENGTH = 3;

/**
 * Removes `<think>` spans from text that arrives in pieces. The result does not depend on where the pieces were cut.
 * A tag inside Markdown code is text: a model that edits a parser for these tags must get its file through whole.
 */
export class ThinkStripper {
  /** The end of the last piece, which may be the start of a tag. */
  #partial = "";
  /** The text of the open span, kept in case it never closes. */
  #span: string | undefined;
  /** Blank space ahead of the answer. It is dropped if a span comes with it. */
  #indent = "";
  #answering = false;
  #stripped = false;
  #backticks = 0;
  /** How many backticks opened the code that the text is in. */
  #code = 0;
  /** The code has run over a line end, so only a fence at the start of a line can close it. */
  #isBlock = false;
  /** The fences with a language that are open inside the block. */
  #nested = 0;
  #isLineBlank = true;

  constructor(startsInThink: boolean) {
    this.#span = startsInThink ? "" : undefined;
    this.#stripped = startsInThink;
  }

  /** The text that can be shown so far. */
  push(text: string): string {
    const all = this.#partial + text;
    const tail = all.slice(Math.max(all.lastIndexOf("<"), 0));
    this.#partial = tail.length < CLOSE.length && tail !== OPEN && (OPEN.startsWith(tail) || CLOSE.startsWith(tail))
      ? tail
      : "";
    let shown = "";
    for (const piece of all.slice(0, all.length - this.#partial.length).split(PIECES)) {
      if (piece) shown += this.#read(piece);
    }
    return shown;
  }

  /** What was held back. An unclosed span is text after all, unless the reply opened with its tag. */
  end(): string {
    const held = (this.#span ?? "") + this.#partial;
    const isCutReasoning = !this.#answering && held.trimStart().startsWith(OPEN);
    const rest = isCutReasoning ? "" : this.#indent + held;
    this.#span = undefined;
    this.#partial = this.#indent = "";
    return rest;
  }

  #read(piece: string): string {
    if (this.#span !== undefined) {
      this.#span = piece === CLOSE ? undefined : this.#span + piece;
      return "";
    }
    this.#followCode(piece);
    if (piece === OPEN && this.#code === 0) {
      this.#span = OPEN;
      this.#indent = "";
      this.#stripped = true;
      return "";
    }
    if (this.#answering) return piece;
    const text = piece.trimStart();
    if (!this.#stripped) this.#indent += piece.slice(0, piece.length - text.length);
    if (!text) return "";
    const indent = this.#indent;
    this.#answering = true;
    this.#indent = "";
    return indent + text;
  }

  #followCode(piece: string): void {
    if (piece.startsWith("`")) {
      this.#backticks += piece.length;
      return;
    }
    const mayClose = this.#backticks >= this.#code;
    if (this.#code === 0) this.#code = this.#backticks;
    else if (mayClose && !this.#isBlock) this.#code = 0;
    else if (mayClose && this.#isLineBlank) {
      if (/^\w/.test(piece)) this.#nested++;
      else if (this.#nested > 0) this.#nested--;
      else this.#code = 0;
    }
    this.#isLineBlank = piece === "\n" || (this.#isLineBlank && this.#backticks === 0 && !piece.trim());
    this.#backticks = 0;
    if (piece === "\n" && this.#code < FENCE_LENGTH) this.#code = 0;
    this.#isBlock = this.#code > 0 && (this.#isBlock || piece === "\n");
  }
}

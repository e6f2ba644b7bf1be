const OPEN = "<think>";
const CLOSE = "</think>";

/**
 * Removes the `<think>` spans that open a text which arrives in pieces, wherever those are cut. Once the answer has
 * begun a tag is text: a model that edits a parser for these tags must get its file through whole, fenced or not.
 */
export class ThinkStripper {
  #place: "start" | "span" | "answer";
  #hasStripped: boolean;
  /** The blank start, or the open span so far. It is kept in case it turns out to belong to the answer. */
  #passed = "";
  /** What follows that, and may hold the start of a tag. */
  #unread = "";

  constructor(startsInThink: boolean) {
    this.#place = startsInThink ? "span" : "start";
    this.#hasStripped = startsInThink;
  }

  /** The text that can be shown so far. */
  push(text: string): string {
    this.#unread += text;
    while (this.#place !== "answer") {
      const hasMovedOn = this.#place === "span" ? this.#readSpan() : this.#readStart();
      if (!hasMovedOn) return "";
    }
    return this.#take();
  }

  /** What was held back. A span that never closed is the answer after all, unless it opened with its tag. */
  end(): string {
    const held = this.#take();
    return this.#place === "span" && held.trimStart().startsWith(OPEN) ? "" : held;
  }

  #readStart(): boolean {
    this.#pass(this.#unread.length - this.#unread.trimStart().length);
    const opensSpan = this.#unread.startsWith(OPEN);
    this.#hasStripped ||= opensSpan;
    if (this.#hasStripped) this.#passed = "";
    if (opensSpan) this.#place = "span";
    else if (!OPEN.startsWith(this.#unread)) this.#place = "answer";
    return this.#place !== "start";
  }

  #readSpan(): boolean {
    const close = this.#unread.indexOf(CLOSE);
    this.#pass(close < 0 ? Math.max(0, this.#unread.length - CLOSE.length) : close + CLOSE.length);
    if (close >= 0) this.#place = "start";
    return close >= 0;
  }

  #pass(length: number): void {
    this.#passed += this.#unread.slice(0, length);
    this.#unread = this.#unread.slice(length);
  }

  #take(): string {
    const held = this.#passed + this.#unread;
    this.#passed = this.#unread = "";
    return held;
  }
}

// Blanks secrets in text that is stored or sent on: values that are known to be secrets, and whatever has the shape of
// one.

const BLANK = "[redacted]";
const NUMBERED_BLANK = /\[redacted:\d+\]/g;

/** Kept, because even a module that is loaded costs a trip to the loader. */
let shapes: typeof import("./shapes.ts") | undefined;

export class Secrets {
  readonly #known: Set<string>;
  readonly #secretsIn: (text: string) => string[];
  /** What `mask` has taken out, by its blank. A blank that a text had by itself stands for nothing. */
  readonly #masked = new Map<string, string | undefined>();

  private constructor(values: readonly string[], secretsIn: (text: string) => string[]) {
    this.#known = new Set(values.flatMap(spellingsOf));
    this.#secretsIn = secretsIn;
  }

  /** The shapes are loaded here, and not at start-up, because most commands and calls store no text. */
  static async of(values: readonly string[] = []): Promise<Secrets> {
    shapes ??= await import("./shapes.ts");
    return new Secrets(values, shapes.secretsIn);
  }

  /** From now on, knows this text's secrets also where they stand without what shows them to be secrets. */
  learnFrom(text: string): void {
    for (const secret of this.#secretsIn(text)) this.#known.add(secret);
  }

  blank(text: string): string {
    return this.#replace(text, () => BLANK);
  }

  /** Blanks with numbers, for text that a model edits. `unmask` puts the secrets back into its reply. */
  mask(text: string): string {
    for (const [own] of text.matchAll(NUMBERED_BLANK)) if (!this.#masked.has(own)) this.#masked.set(own, undefined);
    return this.#replace(text, (secret) => this.#blankFor(secret));
  }

  unmask(reply: string): string {
    return reply.replace(NUMBERED_BLANK, (blank) => this.#masked.get(blank) ?? blank);
  }

  #blankFor(secret: string): string {
    for (let number = 1;; number++) {
      const blank = `[redacted:${number}]`;
      if (!this.#masked.has(blank)) this.#masked.set(blank, secret);
      if (this.#masked.get(blank) === secret) return blank;
    }
  }

  #replace(text: string, blankFor: (secret: string) => string): string {
    const found = new Set([...this.#known.values().filter((value) => text.includes(value)), ...this.#secretsIn(text)]);
    if (found.size === 0) return text;
    // The longest is tried first, so that a secret that holds another goes whole.
    const pattern = [...found].sort((a, b) => b.length - a.length).map(RegExp.escape).join("|");
    return text.replace(new RegExp(pattern, "g"), blankFor);
  }
}

/** Blanks by shape alone, for the proxy, which knows nothing of the machine that a text came from. */
export async function blankShapes(text: string | null): Promise<string | null> {
  return text && (await Secrets.of()).blank(text);
}

/** A value as programs print it: bare, in JSON, in a URL, and in base64. */
function spellingsOf(value: string): string[] {
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(value.slice(0, 4000)))).replace(/=+$/, "");
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed()), base64];
}

// Two ways to count tokens: a rough one that costs microseconds at any size, and a close one that needs a tokenizer.

const SAMPLES = 1024;
const GOLDEN = 0.6180339887;

const KINDS = [/[aeiouy]/, /[a-z]/, /[A-Z]/, /\d/, / /, /[^]/];
const SYMBOL = KINDS.length - 1;
const KIND_OF_ASCII = Uint8Array.from(
  { length: 128 },
  (_, code) => KINDS.findIndex((kind) => kind.test(String.fromCharCode(code))),
);

/** Tokens that an ASCII character adds, by the kind before it (row) and its own (column). Tokens start where kinds change. */
const TOKENS_AFTER = [
  [0.05, 0.03, 1, 1, 0, 0.8],
  [0.03, 0.2, 1, 1, 0, 0.8],
  [0.2, 0.4, 0.45, 1, 0, 0.8],
  [1, 1, 1, 1, 1, 1],
  [0.9, 0.9, 1, 1.5, 0.15, 0.9],
  [0.6, 0.6, 0.7, 1, 0.2, 0.3],
];

function tokensAt(text: string, index: number): number {
  const code = text.charCodeAt(index);
  if (code > 127) return code < 0x800 ? 0.45 : 0.8;
  const before = KIND_OF_ASCII[index > 0 ? text.charCodeAt(index - 1) : 32] ?? SYMBOL;
  return TOKENS_AFTER[before]![KIND_OF_ASCII[code]!]!;
}

/** An estimate from characters sampled across the texts. Unlike length ÷ 4 it notices digits, hashes and CJK. */
export function roughTokens(texts: readonly string[]): number {
  const stride = Math.max(1, totalLength(texts) / SAMPLES);
  let tokens = 0;
  let sample = 0;
  let shift = 0;
  let position = 0;
  let offset = 0;
  for (const text of texts) {
    while (position < offset + text.length) {
      tokens += tokensAt(text, position - offset);
      sample++;
      // The golden ratio moves each sample within its stride, so that lines of a fixed width cannot fool the count.
      shift += shift < 1 - GOLDEN ? GOLDEN : GOLDEN - 1;
      position = Math.floor((sample + shift) * stride);
    }
    offset += text.length;
  }
  return Math.ceil(tokens * stride);
}

/** These families put up to three digits in a token, as o200k does. Qwen, Gemma and Mistral spend one on each. */
const GROUPS_DIGITS = /gpt|\bo\d|claude|llama-?[34]|deepseek/i;

/** Byte-pair merging is quadratic in an unbroken run of characters, so it is given slices. */
const SLICE = 2048;

/** An agent resends its whole conversation each turn, so most of a prompt has been counted before. This holds a million tokens. */
const REMEMBERED_CHARACTERS = 8_000_000;
const remembered = new Map<string, Count>();
let rememberedLength = 0;

interface Count {
  grouped: number;
  /** What the digits add for a model that does not group them. */
  digits: number;
}

/** Counts with the o200k tokenizer. Past `enough` tokens the rest is extrapolated, which bounds the work by the window. */
export async function closeTokens(texts: readonly string[], { model = "", enough = Infinity } = {}): Promise<number> {
  const { tokenize } = await import("./tokenizer.ts");
  const perDigit = !GROUPS_DIGITS.test(model);
  let tokens = 0;
  let counted = 0;
  for (const text of texts) {
    for (const slice of slicesOf(text)) {
      if (tokens > enough) return Math.ceil(tokens * totalLength(texts) / counted);
      const count = remembered.get(slice) ??
        remember(slice, { grouped: tokenize(slice), digits: ungroupedDigits(slice) });
      tokens += count.grouped + (perDigit ? count.digits : 0);
      counted += slice.length;
    }
  }
  return tokens;
}

/** Cuts a text into slices, before a space where there is one, so that no word counts twice. */
function* slicesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    let slice = text.slice(start, start + SLICE);
    const space = slice.length === SLICE ? slice.lastIndexOf(" ") : -1;
    if (space > SLICE / 2) slice = slice.slice(0, space);
    yield slice;
    start += slice.length;
  }
}

function remember(slice: string, count: Count): Count {
  if (rememberedLength > REMEMBERED_CHARACTERS) {
    remembered.clear();
    rememberedLength = 0;
  }
  // A slice keeps its whole parent string alive; a clone does not.
  remembered.set(structuredClone(slice), count);
  rememberedLength += slice.length + 64;
  return count;
}

function ungroupedDigits(text: string): number {
  return (text.match(/\d{2,}/g) ?? []).reduce(
    (extra: number, run: string) => extra + run.length - Math.ceil(run.length / 3),
    0,
  );
}

function totalLength(texts: readonly string[]): number {
  return texts.reduce((length, text) => length + text.length, 0);
}

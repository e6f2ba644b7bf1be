import { closeTokens, roughTokens } from "../base/tokens.ts";

/** What a model has to read. */
export interface Prompt {
  texts: string[];
  /** Tokens that are not text: the framing of messages, and images. */
  overhead: number;
}

interface Limits {
  /** With no window there is no gate. */
  window: number | undefined;
  /** The most output that the caller, or the task's ceiling, allows. */
  output: number | undefined;
  model: string;
}

export type Fit =
  | { fits: true; prompt: number; output: number | undefined }
  | { fits: false; prompt: number };

/** The model's own tokenizer may count this much more than ours, and some servers refuse a cap that overshoots. */
const TOKENIZER_MARGIN = 0.1;

/** How much of a window Anchor's own prompts may take. The rest is for the reply. */
export const PROMPT_SHARE = 0.8;
/** Less of the code than this is of no use as an excerpt. */
export const MIN_EXCERPT_TOKENS = 500;

/** The smallest of the limits that are set. */
export function tightest(...limits: (number | null | undefined)[]): number | undefined {
  const smallest = limits.reduce<number>((least, limit) => Math.min(least, limit ?? Infinity), Infinity);
  return smallest === Infinity ? undefined : smallest;
}

export async function countClosely(prompt: Prompt, { window, model }: Omit<Limits, "output">): Promise<number> {
  return prompt.overhead + await closeTokens(prompt.texts, { model, enough: (window ?? 2_000_000) * 1.5 });
}

/** The budget gate: whether the prompt fits the window, and the output cap lowered to what is left of it. */
export async function fitBudget(prompt: Prompt, limits: Limits): Promise<Fit> {
  const { window, output } = limits;
  const rough = prompt.overhead + roughTokens(prompt.texts);
  if (window === undefined || !isNearLimit(rough, window, output ?? 0)) return { fits: true, prompt: rough, output };

  const counted = await countClosely(prompt, limits);
  if (counted > window) return { fits: false, prompt: counted };
  const left = window - counted;
  const safelyLeft = Math.max(1, Math.floor(left - Math.min(counted * TOKENIZER_MARGIN, left / 2)));
  return { fits: true, prompt: counted, output: output === undefined ? undefined : Math.min(output, safelyLeft) };
}

/** Whether the error of the rough count could change the verdict or the cap. */
function isNearLimit(rough: number, window: number, output: number): boolean {
  return rough * 2 > window || rough * 1.4 + output > window;
}

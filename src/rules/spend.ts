// Spend caps: the most that a call can cost, and how much of a cap it may take.
import { formatCount, formatUsd } from "../base/format.ts";
import { longWriteRate, type Price, ratesAt, searchFees, tierFactor } from "./price.ts";

/** A key's or a task's caps, and what has been settled against them. */
export interface Account {
  cap_tokens: number | null;
  cap_usd: number | null;
  spent_tokens: number;
  spent_usd: number;
}

export interface Amount {
  tokens: number;
  usd: number;
}

export const NOTHING: Amount = { tokens: 0, usd: 0 };

/** All that a request lets its provider bill for, apart from the size of the output cap. */
export interface Exposure {
  /** The most tokens that the prompt can be. */
  prompt: number;
  /** How often the provider may run the model over it. */
  passes: number;
  completions: number;
  /** Calls of tools that the provider runs. Each has a fee, and may fill the window for one more pass. */
  hostedCalls: number;
  window: number;
  serviceTier: string | undefined;
  keepsCacheLong: boolean;
}

/** What a call asks the ledger to reserve. */
export interface ReservationRequest {
  exposure: Exposure;
  /** The call's output cap. */
  cap: number;
  /** The output cap that must still be free. See `shareOf`. */
  needs: number;
}

export interface Charge {
  input: number;
  output: number;
  /** Null when the endpoint has no price. */
  usd: number | null;
}

/** A call takes one part in this many of what is free, so that calls beside it are served too. */
const SHARES = 4;
/** Sharing lowers no output cap below these. The first holds until a call has met others in its way. */
const LEAST_OUTPUT = { alone: 32_768, crowded: 8192 };

export function isCapped(account: Account): boolean {
  return account.cap_tokens !== null || account.cap_usd !== null;
}

/** What a number of calls came to. Tokens that had no price add nothing to the dollars. */
export interface Spent {
  spent_tokens: number;
  spent_usd: number;
  unpriced_tokens: number;
}

export function sumSpent(parts: readonly Spent[]): Spent {
  const sum = (field: keyof Spent): number => parts.reduce((total, part) => total + part[field], 0);
  return { spent_tokens: sum("spent_tokens"), spent_usd: sum("spent_usd"), unpriced_tokens: sum("unpriced_tokens") };
}

export function formatTokens(tokens: number, cap: number | null): string {
  return formatCount(tokens) + (cap === null ? "" : ` of ${formatCount(cap)}`);
}

/** The dollars, in words that never pass off an unknown cost as none. */
export function formatSpend({ spent_tokens, spent_usd, unpriced_tokens }: Spent, cap: number | null = null): string {
  const amount = formatUsd(spent_usd) + (cap === null ? "" : ` of ${formatUsd(cap)}`);
  if (spent_usd > 0 || cap !== null) return unpriced_tokens > 0 ? `at least ${amount}` : amount;
  if (unpriced_tokens > 0) return "no price";
  return spent_tokens > 0 ? amount : "-";
}

/** The same for one call or attempt, whose `usd` is null if it had no price. */
export function formatCost({ tokens, usd }: { tokens: number; usd: number | null }): string {
  return formatSpend({ spent_tokens: tokens, spent_usd: usd ?? 0, unpriced_tokens: usd === null ? tokens : 0 });
}

/** What a call is charged before any output, and for each token of its output cap, whatever the cache does. */
function worstRates(exposure: Exposure, price: Price | undefined): { fixed: Amount; perOutput: Amount } {
  const { prompt, passes, completions, hostedCalls, window, serviceTier, keepsCacheLong } = exposure;
  const fixed = { tokens: prompt * passes + hostedCalls * window, usd: 0 };
  const perOutput = { tokens: completions * passes, usd: 0 };
  if (price) {
    const rates = ratesAt(price, hostedCalls > 0 ? window : prompt);
    const dearest = Math.max(rates.input, rates.cache_write ?? 0, keepsCacheLong ? longWriteRate(rates) : 0);
    // A cheaper tier may be full, and the call then served at the usual rates.
    const factor = Math.max(1, tierFactor(price, serviceTier)) / 1e6;
    fixed.usd = fixed.tokens * dearest * factor + searchFees(hostedCalls, price);
    perOutput.usd = perOutput.tokens * rates.output * factor;
  }
  return { fixed, perOutput };
}

export function worstCharge(exposure: Exposure, outputCap: number, price: Price | undefined): Charge {
  const { fixed, perOutput } = worstRates(exposure, price);
  return {
    input: fixed.tokens,
    output: perOutput.tokens * outputCap,
    usd: price ? fixed.usd + perOutput.usd * outputCap : null,
  };
}

/**
 * The largest output cap that the account can pay for, with `held` set aside. It is negative when the prompt alone is
 * too dear, and Infinity when output is free.
 */
export function affordableCap(account: Account, exposure: Exposure, price: Price | undefined, held = NOTHING): number {
  const { fixed, perOutput } = worstRates(exposure, price);
  const tokensLeft = (account.cap_tokens ?? Infinity) - account.spent_tokens - held.tokens - fixed.tokens;
  const usdLeft = Math.max(0, (account.cap_usd ?? Infinity) - account.spent_usd - held.usd) - fixed.usd;
  if (usdLeft < 0) return -1;
  const byUsd = perOutput.usd > 0 ? usdLeft / perOutput.usd + 1e-6 : Infinity;
  return Math.floor(Math.min(tokensLeft / perOutput.tokens, byUsd));
}

/**
 * A call's share of `free`, which is the output cap that nobody has reserved. `needs` is how much must still be free as
 * the share is taken: calls that start together have all seen the same figure.
 */
export function shareOf(wanted: number, free: number, isCrowded: boolean): { cap: number; needs: number } {
  const least = isCrowded ? LEAST_OUTPUT.crowded : LEAST_OUTPUT.alone;
  const cap = Math.min(wanted, Math.max(least, Math.floor(free / SHARES)));
  return { cap, needs: cap > least ? cap * SHARES : cap };
}

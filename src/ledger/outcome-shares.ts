// What each model used in an attempt that called more than one. The outcome's own figures are the sums.
import * as z from "zod";

const MAX_SHARES = 20;

const name = z.string().max(200);
/** Far past any real attempt, and small enough that sums stay exact. */
export const amount = z.number().min(0).max(1e11);

const share = z.object({
  model: name,
  tier: name,
  endpoint: name.nullable(),
  calls: amount.int(),
  input: amount.int(),
  cached: amount.int(),
  output: amount.int(),
  usd: amount.nullable(),
  ms: amount,
});

export const sharesField = z.array(share).max(MAX_SHARES).nullish()
  .describe("What each model used, if the attempt called more than one. The outcome's own model comes first");

export type Share = z.output<typeof share>;

export function storeShares(shares: Share[] | null | undefined): string | null {
  return shares && shares.length > 1 ? JSON.stringify(shares.slice(0, MAX_SHARES), Object.keys(share.shape)) : null;
}

export function readShares(stored: string | null): Share[] | null {
  return JSON.parse(stored ?? "null");
}

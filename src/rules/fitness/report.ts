// How far each model can be trusted: what it claimed, against what tooling saw.
import { costOf, type Price } from "../price.ts";
import { rankOf, type Tier } from "../tiers.ts";
import { type FitnessReport, type Interval, type ModelFitness, modelFitness } from "./shape.ts";

const MIN_N_FOR_RATE = 5;
/** For 95% confidence. */
const Z = 1.959964;

/** Sums over outcomes. The ledger's schema says what each outcome adds to them. */
export type Tally = Record<
  | "n"
  | `claimed_${"success" | "should_work" | "blocked" | "unparseable"}`
  | `verify_${"known" | "pass"}`
  | "checked"
  | "passed"
  | "claim_positive"
  | "claim_positive_and_verify_pass"
  | "success_checked"
  | "false_success"
  | "unproven"
  | "weakened"
  | "blocked"
  | "loops"
  | "first_try"
  | "first_try_pass"
  | "escalations"
  | "escalated_to"
  | "calls"
  | "tokens"
  | "usd"
  | "ms"
  | "timed"
  | "metered_pass"
  | "priced"
  | "priced_pass"
  | `pass_${"usd" | "input" | "cached" | "output"}`,
  number
>;

export interface ModelTally extends Tally {
  model: string;
  tier: string;
}

type Fleet = readonly { name: string; tier: Tier; price?: Price }[];

/** Turns the ledger's sums into rates. `since` is in milliseconds. */
export function fitnessReport(
  tallies: ModelTally[],
  { ledger, fleet, since }: { ledger: string; fleet: Fleet; since?: number },
): FitnessReport {
  const ordered = tallies.toSorted((a, b) => b.n - a.n || compare(a.model, b.model) || compare(a.tier, b.tier));
  return {
    ledger,
    min_n_for_rate: MIN_N_FOR_RATE,
    models: ordered.map(rateModel),
    total_records: total(ordered, "n"),
    since: since === undefined ? null : since / 1000,
    cost: verifiedCost(ordered, fleet),
  };
}

function rateModel(tally: ModelTally): ModelFitness {
  const { ms, timed, metered_pass, priced, priced_pass, usd } = tally;
  const unparseable = estimate(tally.claimed_unparseable, tally.n);
  const verifyPass = estimate(tally.verify_pass, tally.verify_known);
  const accuracy = estimate(tally.claim_positive_and_verify_pass, tally.claim_positive);
  const pass = estimate(tally.passed, tally.checked);
  const firstTry = estimate(tally.first_try_pass, tally.first_try);
  const falseSuccess = estimate(tally.false_success, tally.success_checked);
  // Parsing puts the fields in order, and drops the sums that only make averages.
  return modelFitness.parse(
    {
      ...tally,
      unparseable: tally.claimed_unparseable,
      unparseable_rate: unparseable.rate,
      unparseable_interval: unparseable.interval,
      verify_pass_rate: verifyPass.rate,
      verify_pass_interval: verifyPass.interval,
      claim_accuracy: accuracy.rate,
      claim_accuracy_interval: accuracy.interval,
      pass_rate: pass.rate,
      pass_interval: pass.interval,
      first_try_pass_rate: firstTry.rate,
      first_try_pass_interval: firstTry.interval,
      false_success_rate: falseSuccess.rate,
      false_success_interval: falseSuccess.interval,
      usd: priced > 0 ? rounded(usd, 8) : null,
      tokens_per_pass: mean(tally.tokens, metered_pass, 0),
      usd_per_pass: mean(usd, priced_pass, 8),
      mean_call_ms: mean(ms, tally.calls, 0),
      mean_attempt_ms: mean(ms, timed, 0),
    } satisfies ModelFitness,
  );
}

/** A rate with Wilson's score interval, which stays honest for few trials and for rates near 0 or 1. */
export function estimate(hits: number, trials: number): { rate: number | null; interval: Interval | null } {
  if (trials < MIN_N_FOR_RATE) return { rate: null, interval: null };
  const rate = hits / trials;
  const centre = hits + Z ** 2 / 2;
  const spread = Z * Math.sqrt(hits * (1 - rate) + Z ** 2 / 4);
  const bound = (edge: number): number => rounded(Math.max(0, edge) / (trials + Z ** 2), 4);
  return { rate, interval: [bound(centre - spread), bound(centre + spread)] };
}

function verifiedCost(tallies: Tally[], fleet: Fleet): FitnessReport["cost"] {
  const passes = total(tallies, "priced_pass");
  if (passes === 0) return null;
  const tokens = {
    input: total(tallies, "pass_input"),
    cached: total(tallies, "pass_cached"),
    written: 0,
    output: total(tallies, "pass_output"),
  };
  const topRank = Math.max(...fleet.map(({ tier }) => rankOf(tier)));
  // The cheapest of the top tier, so that the comparison does not flatter.
  const [top] = fleet
    .filter(({ tier }) => rankOf(tier) === topRank)
    .flatMap(({ name, tier, price }) => price ? [{ endpoint: name, tier, usd: rounded(costOf(tokens, price), 8) }] : [])
    .sort((a, b) => a.usd - b.usd);
  return {
    passes,
    unpriced_passes: total(tallies, "passed") - passes,
    verified_tokens: tokens.input + tokens.output,
    verified_usd: rounded(total(tallies, "pass_usd"), 8),
    unverified_usd: rounded(total(tallies, "usd") - total(tallies, "pass_usd"), 8),
    top_tier_estimate: top ?? null,
  };
}

function total(tallies: Tally[], sum: keyof Tally): number {
  return tallies.reduce((soFar, tally) => soFar + tally[sum], 0);
}

function mean(sum: number, count: number, digits: number): number | null {
  return count > 0 ? rounded(sum / count, digits) : null;
}

function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

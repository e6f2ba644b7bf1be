// The fitness report's fields. Their order is that of the JSON and of the CSV's columns.
import * as z from "zod";

const count = (meaning: string): z.ZodInt => z.int().describe(meaning);
const figure = (meaning: string): z.ZodNullable<z.ZodNumber> => z.number().nullable().describe(meaning);
const interval = z.tuple([z.number(), z.number()]).nullable().describe("The rate's 95% Wilson interval");

export const modelFitness = z.object({
  model: z.string().describe("`unknown` holds the outcomes that made no call and named no model"),
  tier: z.string(),
  n: count("Outcomes. 0 for a model that was only called in other models' attempts"),
  unparseable: count("Outcomes with no readable claim"),
  unparseable_rate: figure("unparseable / n"),
  verify_known: count("Outcomes whose verify command ran"),
  verify_pass: count("Those where it exited with 0"),
  verify_pass_rate: figure("verify_pass / verify_known"),
  claim_positive: count("Claims of success or should-work that ended in a pass or a failure"),
  claim_positive_and_verify_pass: count("Those that ended in a pass"),
  claim_accuracy: figure("claim_positive_and_verify_pass / claim_positive"),
  claimed_success: z.int(),
  claimed_should_work: z.int(),
  claimed_blocked: z.int(),
  claimed_unparseable: z.int(),
  unparseable_interval: interval,
  verify_pass_interval: interval,
  claim_accuracy_interval: interval,
  checked: count("Outcomes that are a pass or a failure"),
  passed: count("Exit 0, with no violation of scope or role"),
  pass_rate: figure("passed / checked"),
  pass_interval: interval,
  first_try: count("Checked outcomes that were the model's first on their task"),
  first_try_pass: z.int(),
  first_try_pass_rate: figure("first_try_pass / first_try"),
  first_try_pass_interval: interval,
  success_checked: count("Claims of success that ended in a pass or a failure"),
  false_success: count("Those that ended in a failure"),
  false_success_rate: figure("false_success / success_checked"),
  false_success_interval: interval,
  escalations: count("Times that it failed a task twice, and so lost it"),
  escalated_to: count("Attempts that it took over from a stopped model"),
  calls: z.int(),
  tokens: z.int(),
  usd: figure("Null when no attempt had a price"),
  tokens_per_pass: figure("All tokens, those of failed attempts too, for each pass whose tokens are known"),
  usd_per_pass: figure("The same in dollars"),
  mean_call_ms: figure("From a request to the end of its reply"),
  mean_attempt_ms: figure("The calls of one attempt together"),
  unproven: count("Passes whose check showed nothing new"),
  weakened: count("Failures whose check passed without tests that ran before"),
  blocked: count("Attempts that changed nothing, and asked for a person"),
  loops: count("Failures that repeated the same steps"),
});

export const fitnessShape = z.object({
  ledger: z.string().describe("The ledger's file, or `D1` on Workers"),
  min_n_for_rate: count("A rate and its interval are null while the rate's own denominator is below this"),
  models: z.array(modelFitness).describe("One entry for each model and tier, the busiest first"),
  total_records: z.int(),
  since: figure("Seconds since the epoch"),
  cost: z.object({
    passes: count("Passes with a price"),
    unpriced_passes: count("Passes that are left out"),
    verified_tokens: z.int(),
    verified_usd: z.number(),
    unverified_usd: z.number().describe("Spent on attempts that did not pass"),
    top_tier_estimate: z.object({ endpoint: z.string(), tier: z.string(), usd: z.number() }).nullable()
      .describe("The verified tokens at the price of the fleet's top tier. Another model would have used other tokens"),
  }).nullable().describe("Null until a pass has a price"),
});

export type Interval = [low: number, high: number];
export type ModelFitness = z.output<typeof modelFitness>;
export type FitnessReport = z.output<typeof fitnessShape>;

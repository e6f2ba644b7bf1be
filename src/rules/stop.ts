// should_stop: a model that failed a task twice does not get a third try.
import { isTier, rankOf, type Rung, rungOf, type Tier } from "./tiers.ts";

export const FAILURES_TO_STOP = 2;

export const SCOPE_VERDICTS = ["pass", "fail", "error"] as const;
export const ROLE_VERDICTS = ["pass", "fail"] as const;
export const REPLY_FAULTS = ["no-footer", "no-edit", "weakened-check", "loop"] as const;
/** What a pass shows: that the work turned a check green or added a test, or only that nothing broke. */
export const PROOFS = ["fixed", "unproven"] as const;
/** The ends of an attempt that are neither a pass nor the model's failure. */
export const NO_VERDICTS = ["blocked", "tests-changed", "cannot-check"] as const;

export type Proof = (typeof PROOFS)[number];
export type NoVerdict = (typeof NO_VERDICTS)[number];

/** What tooling saw at the end of one attempt. */
export interface Evidence {
  actual_verify_exit: number | null;
  scope_verdict: (typeof SCOPE_VERDICTS)[number] | null;
  role_verdict: (typeof ROLE_VERDICTS)[number] | null;
  reply_fault: (typeof REPLY_FAULTS)[number] | null;
  no_verdict: NoVerdict | null;
}

/** Why the attempt counts as a failure, if it does. */
export function failureOf(
  { actual_verify_exit: exit, scope_verdict, role_verdict, reply_fault, no_verdict }: Evidence,
): string | undefined {
  if (scope_verdict === "fail") return "changed files outside the task's scope";
  if (role_verdict === "fail") return "wrote files that its role may not write";
  if (reply_fault === "no-footer") return "replied without the required footer";
  if (reply_fault === "no-edit") return "replied with no usable edit";
  if (reply_fault === "weakened-check") return "the check passed without tests that ran before";
  if (reply_fault === "loop") return "repeated the same steps without progress";
  if (exit !== null && exit !== 0 && !no_verdict) return `the verify command exited with ${exit}`;
}

export function isPass(evidence: Evidence): boolean {
  const { actual_verify_exit, scope_verdict, no_verdict } = evidence;
  return actual_verify_exit === 0 && scope_verdict !== "error" && !no_verdict && !failureOf(evidence);
}

/** A failure that no pass or reset has cleared. Its tier is `unknown` when no call or endpoint names its model. */
export interface StandingFailure {
  model: string;
  tier: string;
}

/** A task's failures by model, whatever its letter case. */
function byModel(failures: readonly StandingFailure[]): Map<string, StandingFailure[]> {
  return Map.groupBy(failures, ({ model }) => model.toLowerCase());
}

function failuresOf(failures: readonly StandingFailure[], model: string): number {
  return byModel(failures).get(model.toLowerCase())?.length ?? 0;
}

export function isStopped(failures: readonly StandingFailure[], model: string): boolean {
  return failures.length >= FAILURES_TO_STOP && failuresOf(failures, model) >= FAILURES_TO_STOP;
}

/** The lowest rank that may still work on the task: the one above every stopped model. */
export function escalationFloor(failures: readonly StandingFailure[]): number {
  const stopping = [...byModel(failures).values()].filter(({ length }) => length >= FAILURES_TO_STOP).flat();
  return stopping.reduce((floor, { tier }) => isTier(tier) ? Math.max(floor, rankOf(tier) + 1) : floor, 0);
}

/** The weakest of the fleet's models that stands above every stopped one. */
export function nextRung<Model extends { model: string; tier: Tier }>(
  failures: readonly StandingFailure[],
  fleet: readonly Model[],
): Model | undefined {
  const floor = escalationFloor(failures);
  return fleet
    .filter(({ model, tier }) => rankOf(tier) >= floor && !isStopped(failures, model))
    .sort((a, b) => rankOf(a.tier) - rankOf(b.tier))[0];
}

export interface Next {
  action: "done" | "continue" | "escalate-tier" | "human-report";
  /** The model that failed last, and how often. */
  model: string | null;
  failures: number;
  target_tier: Rung | null;
  message: string;
}

/** The latest, but a stopped model is not hidden by a failure below it, or by a first one that no call is tied to. */
function decidingFailure(failures: readonly StandingFailure[]): StandingFailure | undefined {
  const floor = escalationFloor(failures);
  return failures.findLast(({ model, tier }) => {
    if (!isTier(tier)) return floor === 0 || isStopped(failures, model);
    return rankOf(tier) >= floor || (rankOf(tier) === floor - 1 && isStopped(failures, model));
  });
}

/** What should happen to a task now. `failures` are in the order they were recorded. */
export function nextAction(
  { failures, passed }: { failures: readonly StandingFailure[]; passed: boolean },
  fleet: readonly { model: string; tier: Tier }[],
): Next {
  const last = decidingFailure(failures);
  if (!last) {
    const none = { model: null, failures: 0, target_tier: null };
    return passed
      ? { ...none, action: "done", message: "Done: the last attempt passed." }
      : { ...none, action: "continue", message: "No failure stands against this task." };
  }
  const failed = { model: last.model, failures: failuresOf(failures, last.model), target_tier: null };
  const who = last.model === "unknown" ? "this task" : last.model;
  if (failed.failures < FAILURES_TO_STOP) {
    return { ...failed, action: "continue", message: `One try left: ${who} failed once.` };
  }

  if (!isTier(last.tier)) {
    const message =
      `Stop: ${who} failed twice with no call through the proxy, so Anchor cannot escalate. A person has to look.`;
    return { ...failed, action: "human-report", message };
  }
  const above = nextRung(failures, fleet);
  if (!above) {
    return {
      ...failed,
      action: "human-report",
      message: `Stop: ${who} failed twice and no higher tier is left. A person has to look.`,
    };
  }
  const target_tier = rungOf(above.tier);
  return {
    ...failed,
    action: "escalate-tier",
    target_tier,
    message: `Escalate to the ${target_tier} tier: ${who} failed twice.`,
  };
}

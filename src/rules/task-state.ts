// The one word for where a task stands, and the sentence that says why. The pages, the API and the CLI all use these.
import { type Next, nextAction, NO_VERDICTS, type StandingFailure } from "./stop.ts";
import type { Tier } from "./tiers.ts";

/** The most urgent first. */
export const TASK_STATES = [
  "stopped",
  "halted",
  ...NO_VERDICTS,
  "running",
  "escalating",
  "failed",
  "weakened",
  "looped",
  "unchecked",
  "unproven",
  "passed",
  "ended",
  "open",
] as const;
export type TaskStateName = (typeof TASK_STATES)[number];

/** The states that no model can get a task out of. */
export const NEEDS_PERSON: readonly TaskStateName[] = ["stopped", "halted", ...NO_VERDICTS];
export const PASSING: readonly TaskStateName[] = ["passed", "unproven"];

/** The last thing that happened to a task, as the ledger keeps it: a call, a halt, an outcome's result, or nothing. */
export type Stage = "working" | Exclude<TaskStateName, "stopped" | "running" | "escalating">;

/** A task that is being worked on counts as running for this long after the last sign of it. */
export const RUNNING_FOR_MS = 120_000;

export const HALT_CAUSES = ["spend-cap", "failed-budget", "credentials", "endpoint"] as const;

/** Why a task's last call was refused, where asking again would not help. */
export interface TaskHalt {
  cause: (typeof HALT_CAUSES)[number];
  message: string;
}

export interface TaskFacts {
  stage: Stage;
  /** In the order they were recorded. */
  failures: readonly StandingFailure[];
  /** It was active in the last `RUNNING_FOR_MS`. */
  isRecent: boolean;
}

const LABELS: Record<TaskStateName, string> = {
  "stopped": "Stopped",
  "halted": "Halted",
  "blocked": "Blocked",
  "tests-changed": "Tests changed",
  "cannot-check": "Cannot check",
  "running": "Running",
  "escalating": "Escalating",
  "failed": "Failed",
  "weakened": "Weakened",
  "looped": "Looped",
  "unchecked": "Not checked",
  "unproven": "Passed, unproven",
  "passed": "Passed",
  "ended": "Ended",
  "open": "Open",
};

export function labelOf(state: TaskStateName): string {
  return LABELS[state];
}

export function stateOf(
  { stage, failures, isRecent }: TaskFacts,
  fleet: readonly { model: string; tier: Tier }[],
): { state: TaskStateName; next: Next } {
  const next = nextAction({ failures, passed: stage === "passed" || stage === "unproven" }, fleet);
  if (next.action === "human-report") return { state: "stopped", next };
  if (stage === "working") return { state: isRecent ? "running" : "unchecked", next };
  const awaitsHigherTier = next.action === "escalate-tier" && stage !== "unchecked" && !NEEDS_PERSON.includes(stage);
  return { state: awaitsHigherTier ? "escalating" : stage, next };
}

/** `models` are those that have worked on the task, the latest last. */
export function reasonFor(
  { state, next, halt, models }: { state: TaskStateName; next: Next; halt: TaskHalt | null; models: string[] },
): string {
  const model = models.at(-1) ?? "The model";
  const hasTakenOver = next.action === "escalate-tier" && model.toLowerCase() !== next.model?.toLowerCase();
  const stakes = hasTakenOver ? ` It took over when ${next.model} failed twice.` : next.model ? ` ${next.message}` : "";
  switch (state) {
    case "stopped":
      return next.message.replace(/^Stop: /, "");
    case "halted":
      return halt?.message ?? "Its last call was refused.";
    case "blocked":
      return `${model} changed nothing, and needs an answer.`;
    case "tests-changed":
      return "The work passes only because a test was changed. A person has to approve that.";
    case "cannot-check":
      return "The check cannot run here, or does not test this work.";
    case "running":
      return `${model} is at work.${stakes}`;
    case "unchecked":
      return `The latest work has no verdict.${stakes}`;
    case "weakened":
      return `The check passed without tests that ran before.${stakes}`;
    case "looped":
      return `${model} repeated the same steps without progress.${stakes}`;
    case "unproven":
      return "The last attempt passed, but its check showed nothing new.";
    case "ended":
      return "It made no attempt, as is usual for a planner, a critic or a conversation.";
    default:
      return next.message;
  }
}

/**
 * The halt that a refused call amounts to, if any. A rate limit ends by itself, and a stop follows from the failures.
 * An endpoint's own words are left out, as they may quote the prompt.
 */
export function haltAfter(
  { verdict, status, message }: { verdict: string | undefined; status: number; message: string },
  endpoint: string | undefined,
): TaskHalt | undefined {
  if (verdict === "spend-cap") return { cause: verdict, message };
  if (verdict === "failed-budget") {
    return { cause: verdict, message: "Its prompt does not fit the budget. Split the task, or use a larger window." };
  }
  if (!endpoint) return undefined;
  if (status === 401 || status === 403) {
    return { cause: "credentials", message: `Endpoint "${endpoint}" refused its key, with status ${status}.` };
  }
  if (status >= 500) return { cause: "endpoint", message: `Endpoint "${endpoint}" failed, with status ${status}.` };
}

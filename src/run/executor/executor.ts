import { fenced } from "../../base/fenced.ts";
import type { EndpointList, OutcomeView, TaskView } from "../../proxy/api.ts";
import type { Footer } from "../../rules/footer.ts";
import type { Task } from "../../task/task.ts";
import type { Verification } from "../../task/verification.ts";
import { Halt } from "../halt.ts";
import type { Job } from "../jobs.ts";

/** A retry is where a model is most tempted to cheat, and less so when it may stop honestly. */
const WAY_OUT =
  "Never skip or weaken a test. If the fault lies in a test or in the spec, change nothing, and explain " +
  'on a line that starts with "BLOCKED:".';

/** The check decides an attempt. Without the footer, the person only lacks the model's own account of it. */
export const NO_FOOTER = "The model wrote no footer, so its concerns are unknown.";

export interface Assignment {
  job: Job;
  /** The job, started. */
  task: Task;
  fleet: EndpointList;
}

/** One recorded try at a task. */
export interface AttemptResult extends Verification {
  outcome: OutcomeView;
  footer: string | null;
}

/** The built-in executor, or an agent, at work on one task. */
export interface Executor {
  /** Ends in one outcome that has a result. */
  attempt(task: TaskView, number: number): Promise<AttemptResult>;
  /** Clears the way for a stronger model. */
  startOver(): void;
  /** The files that are changed now. */
  readonly changed: string[];
}

/**
 * The failure to show a retry. It comes from the ledger, so that a later run has it too. On an escalation the proxy
 * attaches the failures itself.
 */
export function lastFailure({ outcomes, next }: TaskView): string | undefined {
  const last = outcomes.findLast(({ standing }) => standing);
  if (!last || next.action !== "continue") return undefined;
  return [`The cause: ${last.failure}.`, last.evidence && fenced(last.evidence), WAY_OUT].filter(Boolean).join("\n\n");
}

/** The attempt as the loop takes it. Throws if the ledger lacks its outcome, as nothing else can say what is next. */
export function attemptResult(verification: Verification, footer: Footer | undefined): AttemptResult {
  const { outcome, kept } = verification;
  if (!outcome) throw new Halt("error", `${kept}\nThe outcome is kept, and the same command sends it.`);
  return { ...verification, outcome, footer: footer?.text ?? null };
}

// The loop. The ledger, not a counter, says whether a task gets another attempt, and from whom.
import type { TaskView } from "../proxy/api.ts";
import { describeVerdict } from "../task/verification.ts";
import { archivePath, writeArchive } from "./archive.ts";
import type { RunContext } from "./context.ts";
import type { Executor } from "./executor/executor.ts";
import { holdIfAsked } from "./executor/routing.ts";
import { Halt } from "./halt.ts";
import type { StepResult } from "./types.ts";

/** Returns once an attempt has passed, and otherwise throws. `step` is filled in on the way. */
export async function attemptUntilPassed(
  context: RunContext,
  { executor, task, step, isRepair }: { executor: Executor; task: TaskView; step: StepResult; isRepair?: boolean },
): Promise<void> {
  for (let attempt = 1;; attempt++) {
    const { action, message, model } = task.next;
    if (action === "human-report") throw humanReport(context, task);
    if (action === "escalate-tier") {
      await holdIfAsked(
        context,
        task.outcomes.findLast(({ standing }) => standing)?.endpoint,
        `${model} failed twice.`,
      );
      context.emit({ type: "escalation", message });
      executor.startOver();
    }

    const ended = await executor.attempt(task, attempt);
    const { result, reason, warnings, evidence, outcome } = ended;
    const { tier, tokens, claimed, failure } = outcome;
    const summary = { attempt, model: outcome.model, tier, tokens, claimed, result, failure };
    step.attempts.push(summary);
    step.footer = ended.footer;
    context.emit({ type: "attempt", step: step.step, ...summary });

    if (outcome.passed) {
      step.unproven = result === "unproven";
      step.remarks = [reason, ...warnings].filter(Boolean);
      return;
    }
    if (outcome.no_verdict) throw new Halt(outcome.no_verdict, describeVerdict(ended));
    if (outcome.role_verdict === "fail") throw new Halt("failed-role", evidence);
    if (outcome.scope_verdict === "fail") throw new Halt("failed-scope", evidence);
    if (isRepair) throw new Halt("failed-check", evidence);
    task = await context.options.client.task(task.task_id);
  }
}

function humanReport({ options }: RunContext, { task_id, next, human_report }: TaskView): Halt {
  const path = archivePath(options.root, "human-reports", `${task_id.replace(":", "-")}.md`);
  writeArchive(path, human_report ?? "");
  const message = `${next.message}\nAfter that, "anchor task reset ${task_id}" lets the models try again.`;
  return new Halt("human-report", message, { humanReport: path });
}

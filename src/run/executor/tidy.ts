// The project's format and lint commands, which run on an executor's edits before the check does.
import { namedCommand } from "../../system/conventions.ts";
import { takeBaseline } from "../../task/baseline.ts";
import type { CheckResult } from "../../task/check.ts";
import type { Task } from "../../task/task.ts";
import { guardedCheck } from "../../task/tree/guarded-check.ts";
import type { RunContext } from "../context.ts";
import type { StepEdits } from "../tree/step-edits.ts";

/**
 * Runs both, and returns the first that the edits made fail. What they write to the edited files becomes part of the
 * edits. What they write to other files is put back.
 */
export async function tidy(context: RunContext, task: Task, edits: StepEdits): Promise<CheckResult | undefined> {
  const { root, baseline } = task;
  for (const purpose of ["format", "lint"] as const) {
    const command = namedCommand(root, purpose);
    if (!command) continue;
    const settings = { ...context.checkSettings, command };
    const after = await guardedCheck({ ...settings, root, purpose, rewrites: edits.changed })
      .finally(() => edits.adopt());
    if (after.exit === 0) continue;
    if (baseline && (await takeBaseline(root, baseline, settings)).exit === 0) return after;
    context.emit({ type: "notice", message: `The ${purpose} command failed before the work too, so it is left out.` });
  }
}

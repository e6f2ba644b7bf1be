// The checks that must pass once every step has. They are compared with the tree from before the first.
import { isPassing } from "../../rules/result.ts";
import { baselineOf, takeBaseline } from "../../task/baseline.ts";
import { describeCheck } from "../../task/check.ts";
import { requireTop } from "../../task/gate.ts";
import { captureTree } from "../../task/tree/guarded-check.ts";
import { joinedScope } from "../../task/verdict/joined-scope.ts";
import { judgeCheck } from "../../task/verdict/judge.ts";
import type { Checkpoint } from "../checkpoint.ts";
import type { RunContext } from "../context.ts";
import { Halt } from "../halt.ts";
import type { Work } from "../jobs.ts";

export async function takeWholeBaseline(context: RunContext, work: Work, checkpoint: Checkpoint): Promise<void> {
  if (work.finalChecks.length === 0) return;
  const { root, fresh } = context.options;
  const origin = baselineOf(root, await captureTree(requireTop(root)));
  for (const command of work.finalChecks) {
    await takeBaseline(root, origin, { ...context.checkSettings, command, fresh });
  }
  checkpoint.update({ origin });
}

/** Throws unless each passes. No one model did all the work, so no outcome is recorded. */
export async function checkWhole(context: RunContext, work: Work, { progress }: Checkpoint): Promise<void> {
  const terms = { request: work.criteria, scope: joinedScope(work.jobs) };
  const whole = { root: context.options.root, baseline: progress.origin, terms };
  const changed = Object.keys(progress.files);
  for (const command of work.finalChecks) {
    const { result, reason, check } = await judgeCheck(whole, { ...context.checkSettings, command, changed });
    if (isPassing(result)) continue;
    const why = [reason, check.exit !== 0 && describeCheck(check)].filter(Boolean).join("\n");
    const cause = result === "tests-changed" || result === "cannot-check" ? result : "failed-check";
    const findings = result === "failed" ? why : undefined;
    throw new Halt(cause, `Every step passed, and its edits stay, but the whole does not:\n${why}`, { findings });
  }
}

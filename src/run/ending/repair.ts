// The one task that a run makes for itself: to mend what its last check or its critic objects to.
import { fenced } from "../../base/fenced.ts";
import { termsFrom } from "../../plans/rules/terms.ts";
import { allOf } from "../../rules/spec/shell.ts";
import { taskIdOf } from "../../rules/spec/spec.ts";
import type { Tier } from "../../rules/tiers.ts";
import { guardedCheck } from "../../task/tree/guarded-check.ts";
import { joinedScope } from "../../task/verdict/joined-scope.ts";
import type { RunContext } from "../context.ts";
import type { Job, Work } from "../jobs.ts";

/** `findings` says what is wrong. The job may edit what any step could, and must leave every check passing. */
export async function repairOf(
  context: RunContext,
  work: Work,
  { findings, tier }: { findings: string; tier: Tier | undefined },
): Promise<Job> {
  const jobs = work.jobs.filter(({ person }) => !person);
  const { entries, testChanges = [] } = joinedScope(jobs);
  const terms = termsFrom({
    name: `the repair of ${work.path}`,
    title: `Repair: ${work.title}`,
    goal: "The work is written. Mend what the findings name, and nothing else. If they are wrong, change nothing.",
    context: `The findings:\n${fenced(findings)}\n\nThe work:\n${fenced(jobs.map(({ goal }) => goal).join("\n"))}`,
    criterion: "Every true finding is mended",
    entries,
    testChanges,
    command: allOf([...await stillPassing(context, jobs), ...work.finalChecks])!,
  });
  return { ...terms, id: await taskIdOf(terms.text, "repair"), tier, isRepair: true };
}

/** A later step may have outdated an earlier one's check, and a repair is not held to that. */
async function stillPassing({ options: { root }, checkSettings }: RunContext, jobs: Job[]): Promise<string[]> {
  const last = jobs.at(-1)!.command;
  const passing = [];
  for (const command of new Set(jobs.map((job) => job.command))) {
    if (command === last || (await guardedCheck({ ...checkSettings, root, command })).exit === 0) passing.push(command);
  }
  return passing;
}

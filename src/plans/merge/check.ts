// What is merged is what was checked: before dev or main moves, the checks run on the very commit that it moves to.
import { testCommandOf } from "../../system/test-command.ts";
import { type CheckResult, describeCheck } from "../../task/check.ts";
import { type CheckSettings, guardedCheck } from "../../task/tree/guarded-check.ts";
import { cannotStart, verdictOn } from "../../task/verdict/verdict.ts";
import type { Branch } from "../branches.ts";
import type { MergeFailure } from "../record.ts";
import { worktreeAt } from "../worktree.ts";

export interface MergeCheck {
  command: string;
  /** Whose check it is, such as "the plan fix-login". */
  owner: string;
  /** It must pass. Any other may be red, if it was no better before the merge. */
  isRequired: boolean;
}

export interface MergeFindings {
  failures: MergeFailure[];
  /** What the checks could not show. */
  remarks: string[];
}

/** The checks of these plans, then the project's test command, each command once. */
export function mergeChecks(
  root: string,
  plans: { slug: string; checks: string[]; isRequired: boolean }[],
): MergeCheck[] {
  const ofPlans = plans.flatMap(({ slug, checks, isRequired }) =>
    checks.map((command) => ({ command, owner: `the plan ${slug}`, isRequired }))
  );
  const command = testCommandOf(root);
  const all = command ? [...ofPlans, { command, owner: "the project", isRequired: false }] : ofPlans;
  return [...Map.groupBy(all, (check) => check.command).values()].map(([first]) => first!);
}

/** Runs the checks on `head`, to which `target` is about to move. */
export async function checkMerge(
  root: string,
  { head, target, checks }: { head: string; target: Branch; checks: MergeCheck[] },
  settings: CheckSettings,
): Promise<MergeFindings> {
  const run = async (commit: string, some: MergeCheck[], purpose: string): Promise<Map<MergeCheck, CheckResult>> => {
    const results = new Map<MergeCheck, CheckResult>();
    if (some.length === 0) return results;
    using tree = await worktreeAt(root, commit, settings);
    for (const check of some) {
      const options = { ...settings, onOutput: undefined, root: tree.root, command: check.command, purpose };
      results.set(check, await guardedCheck(options));
    }
    return results;
  };

  const first = await run(head, checks, "on the merged tree");
  const mayBeFlaky = [...first].filter(([, { exit, timed_out, missing }]) => exit !== 0 && !timed_out && !missing);
  const second = await run(head, mayBeFlaky.map(([check]) => check), "once more, in case it is flaky");
  const red = [...new Map([...first, ...second])].filter(([, { exit }]) => exit !== 0);
  const compared = red.map(([check]) => check).filter(({ isRequired }) => !isRequired);
  const before = await run(target.head, compared, `on ${target.name}, to compare`);

  const findings: MergeFindings = { failures: [], remarks: [] };
  for (const { command, exit } of second.values()) {
    if (exit === 0) findings.remarks.push(`"${command}" failed, and then passed on a rerun.`);
  }
  for (const [check, after] of red) {
    const { command, owner } = check;
    if (isNoWorse(before.get(check), after)) {
      findings.remarks.push(
        `"${after.command}", a check of ${owner}, fails on ${target.name} already, and is no worse.`,
      );
    } else {
      const how = after.missing ? cannotStart(after) : describeCheck(after);
      const evidence = `A check of ${owner} fails on the merged tree.\n${how}`;
      findings.failures.push({ command, shown: after.command, evidence });
    }
  }
  return findings;
}

function isNoWorse(before: CheckResult | undefined, after: CheckResult): boolean {
  const work = { hasChanges: true, isOnlyTests: false, testEdits: [], concerns: () => true };
  const runs = { before, after, isRerun: false, old: undefined };
  return before !== undefined && verdictOn(runs, { ...work, oldFailures: "excused" }).result === "cannot-check";
}

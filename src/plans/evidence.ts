// What an operator is shown before deciding.
import { AnchorError, Exit } from "../base/errors.ts";
import { isSecretFile } from "../rules/secret-files.ts";
import { PREFIXES, withheldFrom } from "../rules/secrets/diff.ts";
import { git } from "../system/git.ts";
import { type Branch, findBranch, findDev, netChanges, requireMain } from "./branches.ts";
import { forkOf } from "./merge/base.ts";
import { tryMerge } from "./merge/merge.ts";
import { type Prospect, prospectOf } from "./merge/prospect.ts";
import { type HandInChecks, readRecord } from "./record.ts";
import { outsideTouches } from "./rules/checks.ts";
import { branchNameOf, type PlanPlace } from "./rules/lanes.ts";
import type { Plan } from "./rules/plan.ts";
import { loadPlan, withPlan } from "./store.ts";

export interface ReviewEvidence {
  place: PlanPlace;
  plan: Plan;
  /** Undefined when the plan has none, so that there is nothing to merge. */
  branch: Branch | undefined;
  diff: string;
  outsideTouches: string[];
  /** Undefined for a plan that was moved to review by hand. */
  verification: HandInChecks | undefined;
  prospect: Prospect;
  /** How the merged tree failed, when the plan was last to be merged. */
  mergeFailures: string[];
}

export interface Promotion {
  dev: Branch;
  main: Branch;
  /** The subjects of the commits that main lacks. */
  commits: string[];
  /** The paths in which dev conflicts with main. */
  conflicts: string[];
}

/** Runs `decide` under the lock, on a plan that awaits review. */
export function inReview<Result>(
  root: string,
  name: string,
  decide: (place: PlanPlace) => Result | Promise<Result>,
): Promise<Result> {
  return withPlan(root, { name, likely: ["review-needed"] }, (place) => {
    if (place.lane === "review-needed") return decide(place);
    throw new AnchorError(`"${place.slug}" does not await review: it is in ${place.lane}/.`, Exit.failed);
  });
}

export function gatherEvidence(root: string, name: string): Promise<ReviewEvidence> {
  return inReview(root, name, async (place) => {
    const plan = loadPlan(root, place);
    const branch = await findBranch(root, branchNameOf(place));
    const { verification, merge_failures = [] } = readRecord(root, place);
    const mergeFailures = merge_failures.map(({ evidence }) => evidence);
    const known = { place, plan, branch, verification, mergeFailures, prospect: await prospectOf(root, place, branch) };
    if (!branch) return { ...known, diff: "", outsideTouches: [] };
    const fork = await forkOf(root, place, branch);
    const [diff, changed] = await Promise.all([
      git(root, ["diff", "--no-color", "--no-ext-diff", "--no-relative", ...PREFIXES, fork, branch.head, "--"]),
      netChanges(root, fork, branch),
    ]);
    return { ...known, diff: withheldFrom(diff, isSecretFile), outsideTouches: outsideTouches(plan, changed) };
  });
}

/** What tooling knows of the work, for the operator and for the critic. */
export function describeChecks({ branch, verification, outsideTouches }: ReviewEvidence): string {
  const lines = verification?.checks.map((command) => `pass  ${command}`) ?? [];
  if (!verification) lines.push('No check was run: the plan was not handed in with "anchor work --finish".');
  else if (lines.length === 0) lines.push("No check was run: the plan names no command.");
  if (verification?.verdict) lines.push(verification.verdict);
  if (verification && branch && verification.head !== branch.head) {
    lines.push(`STALE: ${branch.name} has changed since these checks ran.`);
  }
  if (outsideTouches.length > 0) lines.push(`Outside the plan's Touches: ${outsideTouches.join(", ")}`);
  return lines.join("\n");
}

/** What stands between the plan and dev. */
export function describeMerge({ branch, prospect, mergeFailures }: ReviewEvidence): string {
  if (prospect.obstacle) return `It cannot be approved now: ${prospect.obstacle}`;
  if (!branch) return "There is nothing to merge.";
  const earlier = mergeFailures.map((evidence) => `At the last try: ${evidence}`);
  return ["It has no conflict. Approve checks the merged tree first.", ...earlier].join("\n");
}

/** What promoting dev would add to main. Undefined when dev holds nothing that main lacks. */
export async function pendingPromotion(root: string): Promise<Promotion | undefined> {
  const dev = await findDev(root);
  if (!dev) return undefined;
  const main = await requireMain(root);
  const log = await git(root, ["log", "--format=%h %s", `${main.head}..${dev.head}`, "--"]);
  if (!log) return undefined;
  return { dev, main, commits: log.split("\n"), conflicts: (await tryMerge(root, dev, main)).conflicts ?? [] };
}

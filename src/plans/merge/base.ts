// What a plan's branch is built on: dev, and those of its dependencies that still await review.
import { commitOf, git } from "../../system/git.ts";
import { type Branch, devOrMain } from "../branches.ts";
import { type PlanPlace, safeName } from "../rules/lanes.ts";
import { tryMerge } from "./merge.ts";

/** Keeps the commit that the branch is built on. A branch that is built on dev alone needs none. */
export async function noteBase(root: string, place: PlanPlace, commit: string | undefined): Promise<void> {
  await git(root, ["update-ref", ...commit ? [refOf(place), commit] : ["-d", refOf(place)]]);
}

/** The commit where the plan's own work starts. What the branch changes from there is its to answer for. */
export async function forkOf(root: string, place: PlanPlace, branch: Branch): Promise<string> {
  const [dev, base] = await Promise.all([devOrMain(root), commitOf(root, refOf(place))]);
  const shared = await git(root, ["merge-base", "--all", branch.head, dev.head, ...base ? [base] : []]);
  // There are several once someone has merged dev into a branch that is built on a dependency.
  const [first, ...others] = shared.split("\n");
  let fork = first!;
  for (const head of others) fork = (await tryMerge(root, { ...dev, head }, { ...dev, head: fork })).head ?? fork;
  return fork;
}

/** Whether all the work up to `commit` is in one of these branches. A merge is no work of its own. */
export async function isWithin(root: string, commit: string, branches: Branch[]): Promise<boolean> {
  return !await git(root, ["rev-list", "-1", "--no-merges", commit, "--not", ...branches.map(({ head }) => head)]);
}

function refOf({ slug }: PlanPlace): string {
  return `refs/anchor/bases/${safeName(slug)}`;
}

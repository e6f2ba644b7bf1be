// As a plan is claimed, its branch is brought up to the present dev and its dependencies' present work.
import { AnchorError, Exit } from "../../base/errors.ts";
import { git } from "../../system/git.ts";
import { type Branch, devOrMain, findBranch } from "../branches.ts";
import { branchNameOf, type PlanPlace, safeName } from "../rules/lanes.ts";
import { appendNote } from "../store.ts";
import { freeBranch } from "../worktree.ts";
import type { Tell } from "../worktrees/clear.ts";
import { forkOf, isWithin, noteBase } from "./base.ts";
import { MustWait, pendingBranches } from "./dependencies.ts";
import { contains, moveBranch, tryMerge, tryReplay } from "./merge.ts";

/** Call it under the lock. */
export async function catchUp(root: string, place: PlanPlace, tell: Tell): Promise<void> {
  const name = branchNameOf(place);
  const pending = pendingBranches(root, place);
  const exists = Boolean(await findBranch(root, name));
  // Whoever does the work cuts a branch from dev.
  if (!exists && pending.length === 0) return;

  const base = await baseOf(root, place, pending);
  if (exists) await moveOnto(root, place, { base, tell });
  await noteBase(root, place, pending.length > 0 ? base.head : undefined);
  if (!exists) await git(root, ["branch", "--no-track", name, base.head]);
  for (const dependency of pending) tell(`${name} is built on ${dependency.name}, which awaits review.`);
}

async function baseOf(root: string, { slug }: PlanPlace, pending: Branch[]): Promise<Branch> {
  let base = await devOrMain(root);
  for (const dependency of pending) {
    const { head, conflicts } = await tryMerge(root, dependency, base);
    if (conflicts) {
      const clash = `${dependency.name} conflicts with ${base.name} in ${conflicts.join(", ")}`;
      throw new MustWait(`${slug} waits for a review, as ${clash}.`);
    }
    base = { name: `${base.name} and ${dependency.name}`, head };
  }
  return base;
}

async function moveOnto(root: string, place: PlanPlace, { base, tell }: { base: Branch; tell: Tell }): Promise<void> {
  const name = branchNameOf(place);
  let branch = (await findBranch(root, name))!;
  const fork = await forkOf(root, place, branch);
  // A dependency that started over has left work in this branch that nobody will approve.
  const isSound = await isWithin(root, fork, [base]);
  if (isSound && await contains(root, branch, base.head)) return;

  const checkout = await freeBranch(root, name, tell);
  branch = (await findBranch(root, name))!;
  const { head, conflicts } = isSound ? await tryMerge(root, base, branch) : await tryReplay(root, branch, fork, base);
  if (checkout && (conflicts || !isSound)) {
    const byHand = isSound ? `, or run "git merge ${base.head.slice(0, 12)}" there and resolve it` : "";
    throw new AnchorError(
      `${name} cannot be brought up to ${base.name} while it is checked out in ${checkout}. ` +
        `Switch that to another branch${byHand}.`,
      Exit.failed,
    );
  }
  if (head && isSound) {
    await moveBranch(root, branch, head);
    return;
  }

  const kept = `refs/anchor/earlier/${safeName(place.slug)}-${branch.head.slice(0, 8)}`;
  await git(root, ["update-ref", kept, branch.head]);
  const text = conflicts &&
    `${name} conflicted with ${base.name} in ${conflicts.join(", ")}, so it starts over. Its work is kept as ${kept}.`;
  if (text) appendNote(root, place, { name: "startedOver", text });
  await moveBranch(root, branch, head ?? base.head);
  if (text) tell(text);
}

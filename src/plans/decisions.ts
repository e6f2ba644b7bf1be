// What an operator's answer sets in motion. Nothing else merges a branch or completes a plan.
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { formatTime } from "../base/format.ts";
import { roleViolations } from "../rules/roles.ts";
import { findRepository } from "../system/root.ts";
import { type Branch, checkoutOf, devOrMain, everChanged, findBranch, netChanges, rootIn } from "./branches.ts";
import { inReview } from "./evidence.ts";
import { forkOf } from "./merge/base.ts";
import { dependentsInReview } from "./merge/dependencies.ts";
import { complete, type Completion, type MergeOptions } from "./merge/integrate.ts";
import { contains } from "./merge/merge.ts";
import { originIn, readRecord } from "./record.ts";
import { outsideTouches } from "./rules/checks.ts";
import { branchNameOf, type PlanPlace, type ReadyLane } from "./rules/lanes.ts";
import type { Note } from "./rules/notes.ts";
import { loadPlan, movePlan } from "./store.ts";
import { assertCommitted } from "./worktree.ts";

export interface ApproveOptions extends MergeOptions {
  /** The commit that the operator saw. By default it is the one that passed the plan's checks. */
  head?: string;
  /** The operator knows that there is nothing to merge. */
  noChanges?: boolean;
}

/** Merges a plan's branch into dev, and completes the plan. */
export function approve(root: string, name: string, options: ApproveOptions = {}): Promise<Completion> {
  const gate = async (place: PlanPlace): Promise<Branch | undefined> => {
    const branch = await findBranch(root, branchNameOf(place));
    const { verification } = readRecord(root, place);
    if (!branch && verification?.head && !await contains(root, await devOrMain(root), verification.head)) {
      throw new AnchorError(
        `${branchNameOf(place)} is gone, and its work is not merged. ` +
          `Restore it with "git branch ${branchNameOf(place)} ${verification.head}".`,
        Exit.failed,
      );
    }
    if (branch && (options.head || verification)) assertUnmoved(place, branch, options.head ?? verification?.head);
    // Work that was handed in may have been merged by hand since.
    const hadWork = verification?.head && !verification.no_changes && (!branch || branch.head === verification.head);
    if (!hadWork && !options.noChanges) await assertHasWork(root, place, branch);
    return branch;
  };
  return complete(root, { name, gate }, options);
}

/** The operator's "merge to dev now". With no review, the scoped-merge gate stands in its place. */
export function mergeNow(root: string, name: string, options: MergeOptions): Promise<Completion> {
  const handoff = (branch: Branch, dev: Branch): string =>
    `On ${formatTime(Date.now() / 1000)} the operator answered "merge to dev now", and review was skipped.\n` +
    `${branch.name} at ${branch.head} passed its checks and the scoped-merge gate, and was merged into ${dev.name}.`;
  return complete(root, { name, gate: (place) => scopedMergeGate(root, place), handoff }, options);
}

/** Returns a plan to the queue, and with it those in review that are built on it. */
export function sendBack(
  root: string,
  name: string,
  { notes, to }: { notes: string; to?: ReadyLane },
): Promise<{ place: PlanPlace; dependents: PlanPlace[] }> {
  if (!notes.trim()) throw new AnchorError("Needs Work takes notes that say what the next worker must change.");
  const toQueue = (place: PlanPlace, notes: Note[], lane = originIn(readRecord(root, place))): PlanPlace =>
    movePlan(root, place, { to: lane, by: "operator", notes });
  return inReview(root, name, (reviewed) => {
    const failures = readRecord(root, reviewed).merge_failures ?? [];
    // The command may come from a private plan, and this one may be in git.
    const withoutSecrets = failures.filter(({ command, shown }) => command === shown);
    const place = toQueue(reviewed, [
      { name: "review", text: [notes, ...failures.slice(0, 3).map(({ evidence }) => evidence)].join("\n\n") },
      ...withoutSecrets.map(({ command }): Note => ({ name: "mergeCheck", text: command })),
    ], to);
    const text =
      `It is built on ${place.slug}, which was sent back. Its work is kept, and is checked again after that.`;
    const dependents = dependentsInReview(root, place).map((each) => toQueue(each, [{ name: "returned", text }]));
    return { place, dependents };
  });
}

async function scopedMergeGate(root: string, place: PlanPlace): Promise<Branch> {
  const refusal = (reason: string, exitCode: ExitCode = Exit.failed): AnchorError =>
    new AnchorError(`Not merged: ${reason}. The plan awaits "anchor review ${place.slug}".`, exitCode);
  const branch = await findBranch(root, branchNameOf(place));
  if (!branch) throw refusal(`there is no branch ${branchNameOf(place)}`);
  const { verification } = readRecord(root, place);
  if (verification?.no_changes) throw refusal(`${branch.name} changes nothing`);
  if (!verification?.checks.length) throw refusal("no check has been run on it");
  if (verification.head !== branch.head) throw refusal(`${branch.name} has changed since its checks ran`);
  const checkout = await checkoutOf(root, branch.name);
  if (checkout) await assertCommitted(rootIn(checkout, root), branch.name);

  const changed = await everChanged(root, await forkOf(root, place, branch), branch);
  // Handing in has already taken these back.
  const ofPlans = new Set(roleViolations("executor", changed));
  const outside = outsideTouches(loadPlan(root, place), changed.filter((path) => !ofPlans.has(path)));
  if (outside.length > 0) {
    throw refusal(`its commits change ${outside.join(", ")}, outside the plan's Touches`, Exit.scope);
  }
  return branch;
}

function assertUnmoved({ slug }: PlanPlace, branch: Branch, expected: string | null | undefined): void {
  if (expected && branch.head.startsWith(expected)) return;
  throw new AnchorError(
    `${branch.name} has changed since it was checked or shown. Nothing was merged. ` +
      `Look again with "anchor review ${slug}".`,
    Exit.failed,
  );
}

/** A completed plan lets those that depend on it start, so one with nothing to merge takes the operator's word. */
async function assertHasWork(root: string, place: PlanPlace, branch: Branch | undefined): Promise<void> {
  if (!findRepository(root)) return;
  if (branch && (await netChanges(root, await forkOf(root, place, branch), branch)).length > 0) return;
  const name = branchNameOf(place);
  throw new AnchorError(
    `Not completed: ${
      branch ? `${name} changes nothing` : `there is no branch ${name}`
    }, so nothing would be merged. ` +
      `Put the work on ${name}. If there is none to merge, add --no-changes.`,
    Exit.failed,
  );
}

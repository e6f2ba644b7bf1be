// What approving a plan would come to. `review` shows it before the answer, and the merge goes by it.
import { type Branch, findDev, requireMain } from "../branches.ts";
import type { PlanPlace } from "../rules/lanes.ts";
import { waitsFor } from "../rules/queue.ts";
import { forkOf, isWithin } from "./base.ts";
import { openDependencies } from "./dependencies.ts";
import { tryMerge } from "./merge.ts";

export interface Prospect {
  /** `head` is the commit that `target` would move to. In a project with no dev yet, `target` has main's head. */
  merge?: { target: Branch; head: string };
  /** Why the plan cannot be approved as things stand, and what to do. */
  obstacle?: string;
  conflicts?: string[];
}

/** Call it under the lock. */
export async function prospectOf(root: string, place: PlanPlace, branch: Branch | undefined): Promise<Prospect> {
  const waits = openDependencies(root, place).map(waitsFor);
  if (waits.length > 0) return { obstacle: `${place.slug} ${waits.join(", and ")}. Plans are merged in order.` };
  if (!branch) return {};

  const target = await findDev(root) ?? { ...await requireMain(root), name: "dev" };
  const sendBack = `"anchor review ${place.slug} --needs-work NOTES" has a worker`;
  if (!await isWithin(root, await forkOf(root, place, branch), [target])) {
    return { obstacle: `${branch.name} is built on work that ${target.name} lacks. ${sendBack} move it off that.` };
  }
  const { head, conflicts } = await tryMerge(root, branch, target);
  if (!conflicts) return { merge: { target, head } };
  const obstacle = `${branch.name} conflicts with ${target.name} in ${conflicts.join(", ")}. ` +
    `${sendBack} redo it from the present ${target.name}. Or merge ${target.name} into it, and review it again.`;
  return { obstacle, conflicts };
}

// The plans that one depends on, and those that depend on it, as they stand now. Call these under the lock.
import { AnchorError, Exit } from "../../base/errors.ts";
import type { Branch } from "../branches.ts";
import { handedInHead } from "../record.ts";
import { headersOf } from "../rules/headers.ts";
import { branchNameOf, OPEN_LANES, type PlanPlace } from "../rules/lanes.ts";
import { waitsFor } from "../rules/queue.ts";
import { listPlans, loadPlan } from "../store.ts";

/** The plan cannot go on until another has. Nothing is wrong with it, or with the set-up. */
export class MustWait extends AnchorError {
  constructor(message: string) {
    super(message, Exit.failed);
  }
}

/** The plan's dependencies that are not completed. */
export function openDependencies(root: string, place: PlanPlace): PlanPlace[] {
  const { dependsOn } = headersOf(loadPlan(root, place));
  if (dependsOn.length === 0) return [];
  const open = listPlans(root, OPEN_LANES);
  return dependsOn.flatMap((name) => open.filter(({ slug }) => slug.toLowerCase() === name));
}

/** The work of the dependencies that await review. Throws if one has no work to build on. */
export function pendingBranches(root: string, place: PlanPlace): Branch[] {
  return openDependencies(root, place).map((dependency) => {
    const head = handedInHead(root, dependency);
    if (!head) throw new MustWait(`${place.slug} ${waitsFor(dependency)}.`);
    return { name: branchNameOf(dependency), head };
  });
}

/** The plans in review that are built on this one, directly or through others. */
export function dependentsInReview(root: string, { slug }: PlanPlace): PlanPlace[] {
  const waiting = listPlans(root, ["review-needed"]).map((place) => ({ place, needs: needsOf(root, place) }));
  const names = new Set([slug.toLowerCase()]);
  const found = new Set<PlanPlace>();
  for (const name of names) {
    for (const { place } of waiting.filter(({ needs }) => needs.includes(name))) {
      names.add(place.slug.toLowerCase());
      found.add(place);
    }
  }
  return [...found];
}

/** An unreadable plan must not hold up a decision on another. */
function needsOf(root: string, place: PlanPlace): string[] {
  try {
    return headersOf(loadPlan(root, place)).dependsOn;
  } catch (error) {
    if (error instanceof AnchorError) return [];
    throw error;
  }
}

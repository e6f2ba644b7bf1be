import { AnchorError } from "../../base/errors.ts";
import type { Completion } from "../../plans/merge/integrate.ts";
import type { PlanPlace } from "../../plans/rules/lanes.ts";
import { fileOf, loadPlan } from "../../plans/store.ts";
import { availabilityOf, type BoardView } from "../../plans/view.ts";
import { progress, report, table } from "../output.ts";

/** Prints the plan's path, which is all that a script needs, or with --json the details too. */
export function reportPlace(root: string, place: PlanPlace, options: { json: boolean }, details: object = {}): void {
  report({ slug: place.slug, lane: place.lane, path: fileOf(root, place), ...details }, options, ({ path }) => path);
}

export function describeBoard({ plans, unreadable }: BoardView, whenEmpty: string): string {
  const lanes = [...Map.groupBy(plans, ({ lane }) => lane)].map(([lane, plans]) => {
    const rows = plans.map((plan) => [
      "",
      plan.private ? `${plan.slug} (private)` : plan.slug,
      plan.priority,
      plan.value,
      plan.preferred_models.join(", ") || "any model",
      availabilityOf(plan),
    ]);
    return `${lane} (${plans.length})\n${table(rows)}`;
  });
  const faults = unreadable.map(({ error }) => `Unreadable: ${error}`).join("\n");
  return [...lanes, faults].filter(Boolean).join("\n\n") || whenEmpty;
}

export function describeCompletion({ place, branch, dev, remarks }: Completion): string {
  const merged = branch && dev ? `Merged ${branch.name} into ${dev.name}` : "It has no branch, so nothing was merged";
  return [...remarks, `Completed ${place.slug}. ${merged}.`].join("\n");
}

/** Only advice, so a plan whose checks cannot be read, or that a worker has taken already, gets none. */
export async function warnOfUnseenTests(root: string, place: PlanPlace): Promise<void> {
  const { unseenTests } = await import("../../plans/unseen-tests.ts");
  try {
    const unseen = await unseenTests(root, { place, plan: loadPlan(root, place) });
    if (unseen) progress(unseen);
  } catch (error) {
    if (!(error instanceof AnchorError || error instanceof Deno.errors.NotFound)) throw error;
  }
}

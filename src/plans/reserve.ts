// `anchor run` executes a plan in the caller's own checkout, and leaves it in its lane. The queue's rules still hold.
import { shellQuote } from "../base/shell.ts";
import { git, tryGit } from "../system/git.ts";
import { BEING_RUN, holds, whoHolds, withNamedPlan } from "./claims.ts";
import { claimIn, handedInHead, lockForRun, readRecord } from "./record.ts";
import type { Worker } from "./rules/fit.ts";
import { branchNameOf, type PlanPlace } from "./rules/lanes.ts";
import { listPlans } from "./store.ts";

/**
 * Keeps workers from a plan until the result is disposed of. Throws where a claim would be refused, or where the
 * checkout `here` lacks the work of a dependency.
 */
export function reserveForRun(
  root: string,
  { name, worker, here }: { name: string; worker: Worker; here: string },
): Promise<Disposable> {
  return withNamedPlan(root, { name, verb: "run" }, async ({ place, refusal, eligible }) => {
    if (place.lane === "in-progress" && !holds(root, place, worker)) {
      const holder = claimIn(readRecord(root, place))?.agent_id;
      throw refusal(whoHolds(root, place) + (holder ? `. If that is you, add --agent-id ${shellQuote(holder)}` : ""));
    }
    const { dependsOn } = eligible().headers;
    for (const dependency of listPlans(root).filter(({ slug }) => dependsOn.includes(slug.toLowerCase()))) {
      const fix = await howToGet(root, dependency, here);
      if (fix) throw refusal(`it depends on ${dependency.slug}, whose work this checkout lacks. Run "${fix}" first`);
    }
    const lock = lockForRun(root, place);
    if (!lock) throw refusal(BEING_RUN);
    return lock;
  });
}

/** The command that brings a plan's work into a checkout, if that would change a file. */
async function howToGet(root: string, place: PlanPlace, here: string): Promise<string | undefined> {
  const pending = handedInHead(root, place);
  const head = pending ?? readRecord(root, place).merged?.head;
  if (!head) return undefined;
  // The trees are compared, and not the histories, as the work may have arrived in a squashed commit.
  const { code, stdout } = await tryGit(here, ["merge-tree", "--write-tree", "HEAD", head]);
  const isLacking = code === 0 ? stdout !== await git(here, ["rev-parse", "HEAD^{tree}"]) : Boolean(pending);
  return isLacking ? `git merge ${pending ? branchNameOf(place) : head.slice(0, 12)}` : undefined;
}

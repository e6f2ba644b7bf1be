// A run keeps its progress in one worktree. A plan's branch goes from worker to worker, so its progress has to follow.
import { dirname } from "node:path";
import type { ProxyClient } from "../host/client.ts";
import { checkoutOf, rootIn } from "../plans/branches.ts";
import { branchNameOf, type PlanPlace } from "../plans/rules/lanes.ts";
import { worktreeOf } from "../plans/worktree.ts";
import { scopeMatcher } from "../rules/spec/scope.ts";
import { Checkpoint } from "../run/checkpoint.ts";
import type { Job, Work } from "../run/jobs.ts";
import { runName } from "../run/source.ts";
import { Journal } from "../run/tree/journal.ts";
import type { WorkerOptions } from "./options.ts";

/** Takes back the edits that a killed worker had yet to check. Throws if that worker's run is in fact still going. */
export async function undoUnchecked(options: WorkerOptions, place: PlanPlace, works: Work[]): Promise<void> {
  const own = worktreeOf(options.root, options.worker.agentId);
  const checkout = await checkoutOf(options.root, branchNameOf(place));
  if (!checkout || checkout === own || dirname(checkout) !== dirname(own)) return;
  const root = rootIn(checkout, options.root);
  for (const work of works) {
    using checkpoint = new Checkpoint(root, await runName({ root, source: { work } }), {});
    new Journal(root, checkpoint.journalFile).undo();
  }
}

/** The ids of the steps that the ledger has seen pass, and whose files are among those that the branch has `changed`. */
export async function passedSteps(client: ProxyClient, changed: string[], jobs: Job[]): Promise<string[]> {
  const passed: string[] = [];
  for (const { id } of jobs.filter(({ scope }) => changed.some(scopeMatcher(scope)))) {
    if ((await client.declareTask(id, {})).next.action === "done") passed.push(id);
  }
  return passed;
}

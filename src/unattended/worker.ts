// The unattended worker: it claims a plan, executes it in its own worktree, and hands it in. It never merges.
import { setTimeout as sleep } from "node:timers/promises";
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { formatTime } from "../base/format.ts";
import { inLanes, readBoard } from "../plans/board.ts";
import { devOrMain } from "../plans/branches.ts";
import { claimPlan, type ClaimRequest, heartbeat, holds, setAside } from "../plans/claims.ts";
import { pathOf, type PlanPlace } from "../plans/rules/lanes.ts";
import { fileOf } from "../plans/store.ts";
import { markUnattended } from "../plans/unattended.ts";
import { lockWorktree } from "../plans/worktree.ts";
import { statOf } from "../system/files.ts";
import { git } from "../system/git.ts";
import { requireTop } from "../task/gate.ts";
import { executePlan, type PlanResult } from "./execute-plan.ts";
import type { WorkerOptions } from "./options.ts";

export interface PlanReport {
  /** Where the plan is now. */
  place: PlanPlace;
  exitCode: ExitCode;
  message: string;
}

/** Short, because the worker renews it: the claim of one that died soon shows as expired. */
const TTL_SECONDS = 600;
/** How long a watcher leaves a plan alone after a fault that was not the plan's, such as a refused key. */
const COOL_OFF_MS = 600_000;

/** Claims one plan, executes it and hands it in. Undefined when no plan fits. */
export async function workOnce(options: WorkerOptions, name: string | undefined): Promise<PlanReport | undefined> {
  markUnattended();
  await assertCanWork(options);
  using _lock = lockWorktree(options.root, options.worker.agentId);
  const place = await nextPlan(options, { name, warn: options.log });
  return place && await settle(options, place, await whileHolding(options, place, executePlan));
}

/** Yields each plan that it has dealt with, until the signal aborts. */
export async function* watchQueue(options: WorkerOptions, intervalSeconds: number): AsyncGenerator<PlanReport> {
  markUnattended();
  await assertCanWork(options);
  using _lock = lockWorktree(options.root, options.worker.agentId);
  const releasedAt = new Map<string, number>();
  const passOver = ({ slug }: PlanPlace): boolean => Date.now() - (releasedAt.get(slug) ?? 0) < COOL_OFF_MS;
  const warned = new Set<string>();
  const warn = (line: string): void => {
    if (!warned.has(line)) options.log(line);
    warned.add(line);
  };
  options.log(`${options.worker.agentId} is watching the queue.`);
  while (!options.signal.aborted) {
    const place = await nextPlan(options, { passOver, warn });
    if (!place) {
      await pause(intervalSeconds, options.signal);
      continue;
    }
    const result = await whileHolding(options, place, executePatiently);
    if (!result.place && !result.park && !result.isWaiting) releasedAt.set(place.slug, Date.now());
    yield await settle(options, place, result);
  }
}

/** Finds what would fail every plan before one is claimed. */
async function assertCanWork({ root, client }: WorkerOptions): Promise<void> {
  await devOrMain(requireTop(root));
  await git(root, ["var", "GIT_COMMITTER_IDENT"]);
  if ((await client.endpoints()).endpoints.length === 0) {
    throw new AnchorError('The fleet has no endpoint to execute a plan. Add one with "anchor fleet add URL".');
  }
}

/** Claims the next plan. A plan that the worker held when it was killed comes first. */
async function nextPlan(options: WorkerOptions, request: ClaimRequest): Promise<PlanPlace | undefined> {
  const { root, worker, recover } = options;
  const claim = (more: Partial<ClaimRequest>): Promise<PlanPlace | undefined> =>
    claimPlan(root, claimant(options), { ...request, ...more });
  if (request.name !== undefined) return await claim({ recover });
  const { plans } = await readBoard(root, inLanes(["in-progress"]));
  const held = plans.find((place) => holds(root, place, worker));
  if (held) return await claim({ name: pathOf(held) });
  return (recover ? await claim({ recover }) : undefined) ?? await claim({});
}

function claimant({ worker }: WorkerOptions): WorkerOptions["worker"] & { ttlSeconds: number } {
  return { ...worker, ttlSeconds: worker.ttlSeconds ?? TTL_SECONDS };
}

/** Keeps the claim alive during `execute`, and stops it if the claim is lost. */
async function whileHolding(
  options: WorkerOptions,
  place: PlanPlace,
  execute: typeof executePlan,
): Promise<PlanResult> {
  const worker = claimant(options);
  const lost = new AbortController();
  const renew = (): unknown => heartbeat(options.root, pathOf(place), worker).catch((error) => lost.abort(error));
  const pulse = setInterval(renew, Math.min(worker.ttlSeconds / 3, 60) * 1000);
  options.log(`${worker.agentId} holds ${place.slug}.`);
  try {
    return await execute({ ...options, signal: AbortSignal.any([options.signal, lost.signal]) }, place);
  } catch (error) {
    if (!(error instanceof AnchorError)) throw error;
    return { exitCode: error.exitCode, message: error.message };
  } finally {
    clearInterval(pulse);
  }
}

async function executePatiently(options: WorkerOptions, place: PlanPlace): Promise<PlanResult> {
  for (;;) {
    const result = await executePlan(options, place);
    if (!result.resetAt) return result;
    options.log(`No capacity for ${place.slug}. Waiting until ${formatTime(result.resetAt)}.`);
    await pause(Math.max(result.resetAt - Date.now() / 1000, 1), options.signal);
    if (options.signal.aborted) return result;
  }
}

/**
 * Moves a plan to where its result says. A plan that was not handed in is parked if the fault is its own, and
 * otherwise goes back to the queue.
 */
async function settle({ root, worker }: WorkerOptions, place: PlanPlace, result: PlanResult): Promise<PlanReport> {
  const { exitCode, message, park } = result;
  if (result.place) return { place: result.place, exitCode, message };
  if (!holds(root, place, worker) || !statOf(fileOf(root, place))) {
    return {
      place,
      exitCode: Exit.failed,
      message: `${worker.agentId} no longer holds ${place.slug}, and has stopped.`,
    };
  }
  const moved = await setAside(root, { name: pathOf(place), worker, to: park, note: park && message });
  const next = park ? `; "anchor work ${place.slug} --release" returns it to the queue` : " again";
  return { place: moved, exitCode, message: `${message}\n${place.slug} is in ${moved.lane}/${next}.` };
}

/** Ends early, and quietly, when the signal aborts. */
async function pause(seconds: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.min(seconds, 86_400) * 1000, undefined, { signal }).catch(() => {});
}

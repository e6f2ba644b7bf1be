// Taking a plan, keeping it, and giving it up.
import { AnchorError, Exit } from "../base/errors.ts";
import { formatTime } from "../base/format.ts";
import { statOf } from "../system/files.ts";
import { type Board, type BoardPlan, inLanes, readBoard, reasonsAgainst } from "./board.ts";
import { catchUp } from "./merge/catch-up.ts";
import { claimIn, hasExpired, isBeingRun, originIn, type PlanRecord, readRecord, writeRecord } from "./record.ts";
import { coordinate, isPlanningWork, misfit, type Worker } from "./rules/fit.ts";
import {
  isReady,
  mayExecute,
  PARKED_LANES,
  type ParkedLane,
  type PlanPlace,
  READY_LANES,
  type ReadyLane,
} from "./rules/lanes.ts";
import { fileOf, findPlan, locked, movePlan, withPlan } from "./store.ts";

export interface Claimant extends Worker {
  /** How long its claims last without a heartbeat. */
  ttlSeconds?: number;
}

export interface ClaimRequest {
  /** A slug or a path. Naming a plan overrides its Preferred models, and nothing else. */
  name?: string;
  /** Take over a plan whose claim has expired. */
  recover?: boolean;
  /** The plans to leave for now, when none is named. */
  passOver?(place: PlanPlace): boolean;
  /** Told of each unreadable plan, and that a worker stands in for the orchestrator. */
  warn(line: string): void;
}

const DAY_SECONDS = 86_400;
export const BEING_RUN = '"anchor run" is executing it';

/**
 * Claims the named plan, or the next that fits. Undefined when no plan fits. A named plan that cannot be taken is an
 * error that says why.
 */
export async function claimPlan(root: string, worker: Claimant, request: ClaimRequest): Promise<PlanPlace | undefined> {
  const { name, recover = false, passOver, warn } = request;
  if (name !== undefined) return await claimNamed(root, worker, { ...request, name });

  const board = await readBoard(root, inLanes(recover ? ["in-progress"] : READY_LANES));
  for (const { error } of board.unreadable) warn(`Skipped: ${error}`);
  return await locked(root, async () => {
    for (const plan of board.plans) {
      if (passOver?.(plan) || reasonsAgainst(board, plan, worker).length > 0) continue;
      // Others may have claimed since the board was read.
      if (!statOf(fileOf(root, plan)) || !isFree(root, plan) || isBeingRun(root, plan)) continue;
      try {
        return await take(root, plan, { worker, board, warn });
      } catch (error) {
        if (!(error instanceof AnchorError) || error.exitCode !== Exit.failed || !isReady(plan.lane)) throw error;
        writeRecord(root, plan, { passed_over: error.message });
        warn(`Skipped: ${error.message}`);
      }
    }
  });
}

function claimNamed(
  root: string,
  worker: Claimant,
  { name, recover, warn }: ClaimRequest & { name: string },
): Promise<PlanPlace> {
  return withNamedPlan(root, { name, verb: "claim" }, async ({ place, board, refusal, eligible }) => {
    if (place.lane === "in-progress") {
      if (holds(root, place, worker)) return renew(root, place, worker);
      if (!recover || !isFree(root, place)) throw refusal(whoHolds(root, place));
    }
    if (isBeingRun(root, place)) throw refusal(BEING_RUN);
    const plan = eligible();
    const unfit = misfit(worker, plan.headers.preferredModels, board.orchestrator);
    const taken = await take(root, plan, { worker, board, warn });
    if (unfit) warn(`Claimed because it was named, though it ${unfit}.`);
    return taken;
  });
}

interface NamedPlan {
  place: PlanPlace;
  board: Board;
  refusal(reason: string): AnchorError;
  /** The plan as it was read. Throws if its Assignee or its Depends on keeps every agent from it. */
  eligible(): BoardPlan;
}

/** Runs `act` under the lock, on a plan that is ready or in progress. */
export async function withNamedPlan<Result>(
  root: string,
  { name, verb }: { name: string; verb: "claim" | "run" },
  act: (plan: NamedPlan) => Promise<Result>,
): Promise<Result> {
  const likely = ["in-progress", ...READY_LANES] as const;
  const board = await readBoard(root, (places) => [findPlan(places, name, likely)]);
  const [read] = board.plans;
  if (board.unreadable[0]) throw new AnchorError(board.unreadable[0].error);
  return await withPlan(root, { name, likely }, (place) => {
    const refusal = (reason: string): AnchorError =>
      new AnchorError(`Cannot ${verb} "${place.slug}": ${reason}.`, Exit.failed);
    if (!mayExecute(place.lane)) {
      throw refusal(`it is in ${place.lane}/, and work is taken only from bugs/ and features/`);
    }
    const eligible = (): BoardPlan => {
      if (!read) throw refusal("another worker has just moved it");
      const obstacles = board.queue.obstacles(read);
      if (obstacles.length > 0) throw refusal(`it ${obstacles.join(", and ")}`);
      return { ...read, ...place };
    };
    return act({ place, board, refusal, eligible });
  });
}

async function take(
  root: string,
  plan: BoardPlan,
  { worker, board, warn }: { worker: Claimant; board: Board; warn: ClaimRequest["warn"] },
): Promise<PlanPlace> {
  const standIn = isPlanningWork(plan.headers.preferredModels) && coordinate(worker, board.orchestrator);
  if (standIn) warn(standIn);
  // Before the move, so that a worker that is killed never holds a plan whose branch lacks its dependencies.
  if (isReady(plan.lane)) await catchUp(root, plan, warn);
  const claim = { agent_id: worker.agentId, claimed_at: Date.now() / 1000, expires_at: expiryFor(worker) };
  const record = { ...claim, origin: originOf(root, plan) };
  if (isReady(plan.lane)) return movePlan(root, plan, { to: "in-progress", by: "worker", record });
  writeRecord(root, plan, record);
  return plan;
}

/** Runs `change` under the lock, if the worker holds the plan. An expired claim is its holder's until it is recovered. */
export function asHolder<Result>(
  root: string,
  { name, worker }: { name: string; worker: Worker },
  change: (place: PlanPlace, record: PlanRecord) => Result | Promise<Result>,
): Promise<Result> {
  return withPlan(root, { name, likely: ["in-progress"] }, (place) => {
    assertHolds(root, place, worker);
    return change(place, readRecord(root, place));
  });
}

export function heartbeat(root: string, name: string, worker: Claimant): Promise<PlanPlace> {
  return asHolder(root, { name, worker }, (place) => renew(root, place, worker));
}

interface SetAside {
  name: string;
  worker: Worker;
  /** By default, the ready lane that the plan came from. */
  to?: ReadyLane | ParkedLane;
  note?: string;
}

/** Parks a ready or held plan, or returns a held or parked one to the queue. */
export function setAside(root: string, { name, worker, to, note }: SetAside): Promise<PlanPlace> {
  const parks = to !== undefined && !isReady(to);
  return withPlan(root, { name, likely: ["in-progress", ...parks ? READY_LANES : PARKED_LANES] }, (place) => {
    if (!parks && isReady(place.lane)) {
      throw new AnchorError(`"${place.slug}" is neither held nor parked: it is in ${place.lane}/.`, Exit.failed);
    }
    const isClaimed = place.lane === "in-progress";
    if (isClaimed) assertHolds(root, place, worker);
    return movePlan(root, place, {
      to: to ?? originIn(readRecord(root, place)),
      by: isClaimed ? "holder" : "worker",
      record: parks ? { origin: originOf(root, place) } : undefined,
      notes: note ? [{ name: parks ? "parked" : "released", text: note }] : [],
    });
  });
}

export function holds(root: string, place: PlanPlace, { agentId }: Worker): boolean {
  return place.lane === "in-progress" && claimIn(readRecord(root, place))?.agent_id === agentId;
}

function assertHolds(root: string, place: PlanPlace, worker: Worker): void {
  if (holds(root, place, worker)) return;
  const reason = place.lane === "in-progress" ? whoHolds(root, place) : `it is in ${place.lane}/`;
  throw new AnchorError(`${worker.agentId} does not hold "${place.slug}": ${reason}.`, Exit.failed);
}

function isFree(root: string, place: PlanPlace): boolean {
  const claim = place.lane === "in-progress" ? claimIn(readRecord(root, place)) : undefined;
  return !claim || hasExpired(claim);
}

export function whoHolds(root: string, place: PlanPlace): string {
  const claim = claimIn(readRecord(root, place));
  if (claim && !hasExpired(claim)) return `${claim.agent_id} holds it until ${formatTime(claim.expires_at)}`;
  const state = claim ? `${claim.agent_id}'s claim has expired` : "it is in progress with no claim";
  return `${state}. Take it over with "anchor work ${place.slug} --recover"`;
}

function renew(root: string, place: PlanPlace, worker: Claimant): PlanPlace {
  writeRecord(root, place, { ...readRecord(root, place), expires_at: expiryFor(worker) });
  return place;
}

function originOf(root: string, place: PlanPlace): string | undefined {
  return isReady(place.lane) ? `${place.lane}/${place.file}` : readRecord(root, place).origin;
}

function expiryFor({ ttlSeconds = DAY_SECONDS }: Claimant): number {
  return Date.now() / 1000 + ttlSeconds;
}

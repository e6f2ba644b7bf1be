// What is kept beside a plan: its claim, the lane it came from, and its checks. The claim's fields are the Python
// Anchor's. Git ignores these files, and none of them says which lane a plan is in.
import { join } from "node:path";
import { asObject, parseJson } from "../base/json.ts";
import { ignoredFolder, readIfPresent, replaceFile, statOf } from "../system/files.ts";
import { type PlanPlace, READY_LANES, type ReadyLane } from "./rules/lanes.ts";

export interface PlanClaim {
  agent_id: string;
  /** Seconds since the epoch, like `expires_at`. */
  claimed_at: number;
  expires_at: number;
}

export interface Critique {
  verdict: string;
  findings: string;
  transcript: string | null;
}

export interface HandInChecks {
  agent_id: string;
  /** The commit that the checks ran on. Null when the plan has no branch. */
  head: string | null;
  /** Each exited 0. */
  checks: string[];
  /** What they prove, and what a reviewer should look at. */
  verdict?: string;
  /** The plan was handed in as one that needs no change. */
  no_changes?: boolean;
  /** What the critic said of this commit, before the hand-in. */
  critic?: Critique;
}

export interface MergeFailure {
  command: string;
  /** The command without any secret that it holds. */
  shown: string;
  /** Whose check it is, and how it failed. */
  evidence: string;
}

export interface PlanRecord extends Partial<PlanClaim> {
  /** Such as `bugs/a.md`. */
  origin?: string;
  verification?: HandInChecks;
  /** In a ready lane: why the last claim of it fell through. */
  passed_over?: string;
  /** In review: what failed when it was last to be merged. */
  merge_failures?: MergeFailure[];
  /** Once completed: the commit that dev moved to, and the checks that dev must keep passing until it is promoted. */
  merged?: { head: string; checks: string[] };
}

const FOLDER = ".plans/.leases";

/** Reads what is kept beside a plan. A record that is missing or corrupt is empty. */
export function readRecord(root: string, place: PlanPlace): PlanRecord {
  return asObject(parseJson(readIfPresent(recordFile(root, place)) ?? ""));
}

export function claimIn({ agent_id, claimed_at = 0, expires_at }: PlanRecord): PlanClaim | undefined {
  const isTime = typeof expires_at === "number" && !Number.isNaN(new Date(expires_at * 1000).getTime());
  return typeof agent_id === "string" && isTime ? { agent_id, claimed_at, expires_at } : undefined;
}

export function hasExpired({ expires_at }: PlanClaim): boolean {
  return expires_at <= Date.now() / 1000;
}

export function originIn({ origin }: PlanRecord): ReadyLane {
  return READY_LANES.find((lane) => String(origin).startsWith(`${lane}/`)) ?? "features";
}

/** The checked commit of a plan that awaits review, on which others may build. */
export function handedInHead(root: string, place: PlanPlace): string | undefined {
  return place.lane === "review-needed" ? readRecord(root, place).verification?.head ?? undefined : undefined;
}

export function writeRecord(root: string, place: PlanPlace, record: PlanRecord): void {
  ignoredFolder(join(root, FOLDER));
  const text = JSON.stringify({ ...record, plan: `${place.lane}/${place.file}` }, null, 2);
  replaceFile(recordFile(root, place), `${text}\n`);
}

export function removeRecord(root: string, place: PlanPlace): void {
  if (statOf(recordFile(root, place))) Deno.removeSync(recordFile(root, place));
}

/** Marks a plan as being run until the result is disposed of, or the process dies. Undefined if it is already. */
export function lockForRun(root: string, place: PlanPlace): Disposable | undefined {
  ignoredFolder(join(root, FOLDER));
  const lock = Deno.openSync(runLockFile(root, place), { create: true, write: true });
  if (lock.tryLockSync(true)) return lock;
  lock.close();
}

/** Call it under the lock on the plans, as it takes the run's lock for a moment. */
export function isBeingRun(root: string, place: PlanPlace): boolean {
  if (!statOf(runLockFile(root, place))) return false;
  using lock = lockForRun(root, place);
  if (lock) Deno.removeSync(runLockFile(root, place));
  return !lock;
}

function runLockFile(root: string, { file }: PlanPlace): string {
  return join(root, FOLDER, `run__${file}.lock`);
}

function recordFile(root: string, { lane, file }: PlanPlace): string {
  return join(root, FOLDER, `${lane}__${file}.json`);
}

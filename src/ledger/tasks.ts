import type { Claim } from "../rules/claim.ts";
import { blankShapes } from "../rules/secrets/secrets.ts";
import type { Account } from "../rules/spend.ts";
import type { StandingFailure } from "../rules/stop.ts";
import { NEEDS_PERSON, type Stage, type TaskHalt } from "../rules/task-state.ts";
import type { Tier } from "../rules/tiers.ts";
import type { Ledger } from "./ledger.ts";
import { noteWork, stageAfter } from "./migrations/task-states.ts";
import type { Statement } from "./sql.ts";

const DECLARED = ["title", "context_window", "output_ceiling", "min_tier", "cap_tokens", "cap_usd"] as const;

export interface TaskRow extends Account {
  task_id: string;
  title: string | null;
  context_window: number | null;
  output_ceiling: number | null;
  min_tier: Tier | null;
  reserved_tokens: number;
  reserved_usd: number;
  /** The part of `spent_tokens` that had no price. */
  unpriced_tokens: number;
  updated_at: number;
  /** `updated_at` as searches see it, which can be a few seconds behind. */
  noted_at: number;
  outcome_count: number;
  stage: Stage;
  halt: TaskHalt | null;
  /** Those that have worked on it, the latest last. */
  models: string[];
  failures: StandingFailure[];
}

/** What a number of calls used. */
export interface CallTotals {
  calls: number;
  input: number;
  cached: number;
  output: number;
  usd: number | null;
  ms: number;
}

/** One model's calls on a task since its last outcome. */
export interface AttemptRow extends CallTotals {
  model: string;
  tier: string;
  endpoint: string;
  requested: string;
  ended_at: number;
  escalated: number;
  claimed: Claim | null;
  footer: string | null;
}

/** SQL for what the current row of `tasks` has spent, its open attempt included. */
export function taskSpent(unit: "tokens" | "usd"): string {
  const amount = unit === "usd" ? "usd" : "input + output";
  return `(tasks.spent_${unit} + (SELECT total(${amount}) FROM attempts WHERE task_id = tasks.task_id))`;
}

/** SQL for the standing failures of the current row of `tasks`, in no order. */
export const failuresJson = `(SELECT json_group_array(json_object('model', model, 'tier', tier, 'at', at, 'seq', seq))
  FROM outcomes INDEXED BY standing_failures WHERE task_id = tasks.task_id AND standing)`;

const SELECT_TASKS = `SELECT task_id, ${DECLARED.join(", ")}, stage, iif(stage = 'halted', halt, NULL) AS halt, models,
    updated_at AS noted_at, max(updated_at, (SELECT ifnull(max(ended_at), 0) FROM attempts WHERE task_id = tasks.task_id)) AS updated_at,
    unpriced_tokens + (SELECT total(unpriced_tokens) FROM attempts WHERE task_id = tasks.task_id) AS unpriced_tokens,
    ${taskSpent("tokens")} AS spent_tokens, ${taskSpent("usd")} AS spent_usd,
    (SELECT total(tokens) FROM holds WHERE task_id = tasks.task_id) AS reserved_tokens,
    (SELECT total(usd) FROM holds WHERE task_id = tasks.task_id) AS reserved_usd,
    (SELECT count(*) FROM outcomes WHERE task_id = tasks.task_id) AS outcome_count,
    ${failuresJson} AS failures
  FROM tasks`;

export type StoredTask = Omit<TaskRow, "halt" | "models" | "failures"> & {
  halt: string | null;
  models: string;
  failures: string;
};

export function selectTask(task: string): Statement {
  return [`${SELECT_TASKS} WHERE task_id = ?1`, task];
}

/** SQL for the tasks whose ids the query `ids` gives, the most recently active first. */
export function selectTasks(ids: string): string {
  return `${SELECT_TASKS} WHERE task_id IN (${ids}) ORDER BY updated_at DESC`;
}

export function parseTask(stored: StoredTask): TaskRow {
  const failures: (StandingFailure & { at: number; seq: number })[] = JSON.parse(stored.failures);
  return {
    ...stored,
    halt: JSON.parse(stored.halt ?? "null"),
    models: stored.models.split("\n").filter(Boolean),
    failures: failures.sort((a, b) => a.at - b.at || a.seq - b.seq),
  };
}

/** The model that used most tokens comes first. */
export function selectAttempt(task: string): Statement {
  return ["SELECT * FROM attempts WHERE task_id = ?1 ORDER BY input + output DESC, ended_at DESC", task];
}

// With a cap declared anew, the next call shows whether it is still in the way.
const END_CAP_HALT =
  "UPDATE tasks SET stage = 'open' WHERE task_id = ?1 AND stage = 'halted' AND halt ->> 'cause' = 'spend-cap'";

/** Sets the fields that are given, and clears those given as null. */
export async function declareTask(
  ledger: Ledger,
  task: string,
  fields: Partial<Pick<TaskRow, (typeof DECLARED)[number]>>,
  now: number,
): Promise<void> {
  const given = DECLARED.filter((name) => fields[name] !== undefined);
  const assignments = ["updated_at", ...given].map((name, index) => `${name} = ?${index + 2}`).join(", ");
  const stored = { ...fields, title: await blankShapes(fields.title ?? null) };
  await ledger.write(
    ["INSERT INTO tasks (task_id, updated_at) VALUES (?1, ?2) ON CONFLICT DO NOTHING", task, now],
    ...given.includes("cap_tokens") || given.includes("cap_usd") ? [[END_CAP_HALT, task] as const] : [],
    [`UPDATE tasks SET ${assignments} WHERE task_id = ?1`, task, now, ...given.map((name) => stored[name] ?? null)],
  );
}

const NOTE_CALL_IN_FLIGHT = noteWork({ task: "?1", model: "?2", start: "?3", end: "?4" });

/** Notes that a call, begun at `at`, is still running. */
export async function noteCallInFlight(
  ledger: Ledger,
  { task_id, model, at }: { task_id: string | null; model: string; at: number },
  now: number,
): Promise<void> {
  await ledger.write([NOTE_CALL_IN_FLIGHT, task_id, model, at, now]);
}

/** Notes a call that was not served. Only its end can be a halt, and only if nothing has happened since. */
export function noteRefusal(
  { task_id, at, ms }: { task_id: string | null; at: number; ms: number },
  halt: TaskHalt | undefined,
): Statement[] {
  const touch: Statement = [
    `INSERT INTO tasks (task_id, first_call_at, updated_at) VALUES (?1, ?2, ?3)
     ON CONFLICT DO UPDATE SET first_call_at = min(ifnull(first_call_at, ?2), ?2), updated_at = max(updated_at, ?3)`,
    ...[task_id, at, at + ms],
  ];
  const setHalt = "UPDATE tasks SET stage = 'halted', stage_at = ?2, halt = ?3 WHERE task_id = ?1 AND stage_at <= ?2";
  return halt ? [touch, [setHalt, task_id, at + ms, JSON.stringify(halt)]] : [touch];
}

/** Notes that nothing runs for the task any more. With `unchanged`, its last verdict, if it has one, still holds. */
export async function endWork(
  ledger: Ledger,
  task: string,
  { unchanged, now }: { unchanged: boolean; now: number },
): Promise<void> {
  const lastResult = `SELECT ${
    stageAfter("outcomes")
  } FROM outcomes WHERE ?2 AND task_id = ?1 ORDER BY at DESC, seq DESC LIMIT 1`;
  await ledger.write([
    `UPDATE tasks SET stage = ifnull((${lastResult}), iif(?2, 'ended', 'unchecked')), stage_at = ?3
     WHERE task_id = ?1 AND stage = 'working'`,
    ...[task, Number(unchanged), now],
  ]);
}

function noteReset(task: string, kind: "reset" | "lift", now: number): Statement {
  return ["REPLACE INTO resets SELECT task_id, ?2, ?3 FROM tasks WHERE task_id = ?1", task, now, kind];
}

/** Clears the failures of some models only. */
export async function liftStop(
  ledger: Ledger,
  task: string,
  { models, now }: { models: string[]; now: number },
): Promise<void> {
  if (models.length === 0) return;
  await ledger.write([
    "UPDATE outcomes SET standing = 0 WHERE task_id = ?1 AND standing AND lower(model) IN (SELECT lower(value) FROM json_each(?2))",
    task,
    JSON.stringify(models),
  ], noteReset(task, "lift", now));
}

const CLEARED_BY_RESET = JSON.stringify([...NEEDS_PERSON, "failed", "weakened", "looped"]);

/** Clears the task's failures, and whatever else waited for a person. Its outcomes stay, and still count in fitness. */
export async function resetTask(ledger: Ledger, task: string, now: number): Promise<void> {
  await ledger.write(
    ["UPDATE outcomes SET standing = 0 WHERE task_id = ?1 AND standing", task],
    [
      `UPDATE tasks SET reset_at = ?2, updated_at = ?2, stage = CASE
         WHEN stage IN (SELECT value FROM json_each(?3)) THEN 'open' WHEN stage = 'working' THEN 'unchecked' ELSE stage END
       WHERE task_id = ?1`,
      ...[task, now, CLEARED_BY_RESET],
    ],
    noteReset(task, "reset", now),
  );
}

// What has happened on a task besides its outcomes: its calls, and who cleared its failures.
import { NOTE_EVERY_MS } from "../migrations/task-states.ts";
import type { Statement } from "../sql.ts";

/** Calls have no index by task. This many, of all tasks, are looked through from the task's last one back. */
const CALLS_SEARCHED = 20_000;

export interface CallRow {
  at: number;
  requested: string;
  endpoint: string;
  model: string;
  verdict: string;
  status: number;
  tokens: number;
  usd: number | null;
  ms: number;
  code: string | null;
  repairs: number;
  looped: number;
}

export interface ResetRow {
  at: number;
  kind: "reset" | "lift";
}

const RECENT_CALLS =
  `WITH task AS (SELECT first_call_at, updated_at + ${NOTE_EVERY_MS} AS last FROM tasks WHERE task_id = ?1)
  SELECT at, requested, endpoint, model, verdict, status, input + output AS tokens, usd, ms,
    code, ifnull(repairs, 0) AS repairs, ifnull(looped, 0) AS looped
  FROM (
    SELECT * FROM calls WHERE at BETWEEN (SELECT first_call_at FROM task) AND (SELECT last FROM task)
    ORDER BY at DESC LIMIT ${CALLS_SEARCHED}
  ) LEFT JOIN call_notes USING (at, id)
  WHERE task_id = ?1 LIMIT ?2`;

/** The task's latest calls, newest first. */
export function selectCalls(task: string, limit: number): Statement {
  return [RECENT_CALLS, task, limit];
}

/** The task's latest resets, oldest first. */
export function selectResets(task: string, limit: number): Statement {
  return [
    "SELECT * FROM (SELECT at, kind FROM resets WHERE task_id = ?1 ORDER BY at DESC LIMIT ?2) ORDER BY at",
    task,
    limit,
  ];
}

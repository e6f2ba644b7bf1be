// A task's row keeps the facts that its state follows from, so that tasks can be found by state without reading their
// outcomes. rules/task-state.ts says what the facts mean.

/** A busy task's row is written once in this time, and not for each call. */
export const NOTE_EVERY_MS = 10_000;

/** The stage in which the row of `outcomes` leaves its task. */
export const stageAfter = (row: string): string =>
  `CASE
    WHEN ${row}.passed THEN iif(${row}.proof IS 'unproven', 'unproven', 'passed')
    WHEN NOT ${row}.failed THEN ifnull(${row}.no_verdict, 'unchecked')
    ELSE CASE ${row}.reply_fault WHEN 'weakened-check' THEN 'weakened' WHEN 'loop' THEN 'looped' ELSE 'failed' END
  END`;

/** An entry of `tasks.models`. No model's name holds a line end. */
const modelEntry = (model: string): string => `char(10) || ${model} || char(10)`;
const entryIfKnown = (model: string): string => `iif(${model} = 'unknown', '', ${modelEntry(model)})`;
const ADD_MODEL = "models = replace(models, excluded.models, '') || excluded.models";

/** Twice what the ladder can hold, and a bound on the work for each outcome. */
const FAILURES_KEPT = 16;
const failuresOf = (task: string): string =>
  `(SELECT json_group_array(json_array(model, tier)) FROM (
    SELECT model, tier FROM (
      SELECT model, tier, at, seq FROM outcomes INDEXED BY failures_by_time WHERE task_id = ${task} AND standing
      ORDER BY at DESC, seq DESC LIMIT ${FAILURES_KEPT}
    ) ORDER BY at, seq
  ))`;

/** SQL that notes a model's call on a task. One that began before the last outcome or halt does not undo it. */
export function noteWork({ task, model, start, end }: Record<"task" | "model" | "start" | "end", string>): string {
  return `INSERT INTO tasks (task_id, updated_at, first_call_at, stage, stage_at, models)
  VALUES (${task}, ${end}, ${start}, 'working', ${start}, ${modelEntry(model)})
  ON CONFLICT DO UPDATE SET updated_at = max(updated_at, ${end}), first_call_at = min(ifnull(first_call_at, ${start}), ${start}),
    stage = iif(${start} >= stage_at, 'working', stage), stage_at = max(stage_at, ${start}), ${ADD_MODEL}
  WHERE stage != 'working' OR updated_at < ${end} - ${NOTE_EVERY_MS} OR first_call_at > ${start}
    OR NOT instr(models, ${modelEntry(model)})`;
}

const chargeTask = `CREATE TRIGGER charge_task AFTER INSERT ON calls
WHEN NEW.task_id IS NOT NULL AND NEW.input > 0 AND NEW.verdict != 'lost' BEGIN
  INSERT INTO attempts
  VALUES (NEW.task_id, NEW.model, NEW.tier, NEW.endpoint, NEW.requested, NEW.verdict = 'escalated', 1, NEW.input, NEW.cached,
    NEW.output, NEW.usd, NEW.ms, NEW.at + NEW.ms, NULL, NULL, iif(NEW.usd IS NULL, NEW.input + NEW.output, 0))
  ON CONFLICT DO UPDATE SET tier = NEW.tier, endpoint = NEW.endpoint, requested = NEW.requested,
    escalated = escalated OR excluded.escalated, calls = calls + 1, input = input + NEW.input, cached = cached + NEW.cached,
    output = output + NEW.output, usd = coalesce(usd + NEW.usd, usd, NEW.usd), ms = ms + NEW.ms, ended_at = excluded.ended_at,
    unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens;
  ${noteWork({ task: "NEW.task_id", model: "NEW.model", start: "NEW.at", end: "NEW.at + NEW.ms" })};
END`;

// An imported outcome may be older than what the task has done since. A halt outlasts any outcome but a pass.
const applyOutcome = `CREATE TRIGGER apply_outcome AFTER INSERT ON outcomes BEGIN
  INSERT INTO tasks (task_id, last_endpoint, updated_at, stage, stage_at, models, failures)
  VALUES (NEW.task_id, NEW.endpoint, NEW.at, ${stageAfter("NEW")}, NEW.at, ${entryIfKnown("NEW.model")},
    ${failuresOf("NEW.task_id")})
  ON CONFLICT DO UPDATE SET last_endpoint = ifnull(NEW.endpoint, last_endpoint), updated_at = max(updated_at, NEW.at),
    stage = iif(NEW.at >= stage_at AND (stage != 'halted' OR NEW.passed), excluded.stage, stage),
    stage_at = max(stage_at, NEW.at), failures = excluded.failures, ${ADD_MODEL};
END`;

const clearFailure = `CREATE TRIGGER clear_failure AFTER UPDATE OF standing ON outcomes BEGIN
  UPDATE tasks SET failures = ${failuresOf("NEW.task_id")} WHERE task_id = NEW.task_id;
END`;

// Only for the few calls that have something to add to their own row, which has the same key.
const callNotes = `CREATE TABLE call_notes (
  at INTEGER NOT NULL, id INTEGER NOT NULL, code TEXT, repairs INTEGER NOT NULL, looped INTEGER NOT NULL,
  PRIMARY KEY (at, id)
) WITHOUT ROWID`;

// `kind` is `reset`, or `lift` where a person's message gave a session's model another try.
const resets = `CREATE TABLE resets (
  task_id TEXT NOT NULL, at INTEGER NOT NULL, kind TEXT NOT NULL, PRIMARY KEY (task_id, at)
) WITHOUT ROWID`;

const COLUMNS = [
  "stage TEXT NOT NULL DEFAULT 'open'",
  "stage_at REAL NOT NULL DEFAULT 0",
  // The latest standing failures, as JSON pairs of model and tier.
  "failures TEXT NOT NULL DEFAULT '[]'",
  // JSON. It holds while the stage is `halted`.
  "halt TEXT",
  "models TEXT NOT NULL DEFAULT ''",
  "first_call_at INTEGER",
];

const existingTasks = [
  `UPDATE tasks SET first_call_at = 0, failures = ${failuresOf("tasks.task_id")}, models = (
    SELECT ifnull(group_concat(${entryIfKnown("model")}, ''), '') FROM (
      SELECT model FROM (
        SELECT model, at FROM outcomes WHERE task_id = tasks.task_id
        UNION ALL SELECT model, ended_at FROM attempts WHERE task_id = tasks.task_id
      ) GROUP BY model ORDER BY max(at)
    )
  )`,
  `UPDATE tasks SET (stage, stage_at) = (
    SELECT iif(failed AND reset_at >= at, 'open', ${stageAfter("outcomes")}), at
    FROM outcomes WHERE task_id = tasks.task_id ORDER BY at DESC, seq DESC LIMIT 1
  ) WHERE task_id IN (SELECT task_id FROM outcomes)`,
  `UPDATE tasks SET stage = 'working', stage_at = open.at, updated_at = max(updated_at, open.at)
  FROM (SELECT task_id, max(ended_at) AS at FROM attempts GROUP BY task_id) AS open WHERE open.task_id = tasks.task_id`,
  "INSERT INTO resets SELECT task_id, reset_at, 'reset' FROM tasks WHERE reset_at IS NOT NULL",
];

export const taskStates: string[] = [
  ...["charge_task", "open_attempt", "apply_outcome"].map((trigger) => `DROP TRIGGER ${trigger}`),
  "DROP INDEX stopped_tasks",
  ...COLUMNS.map((column) => `ALTER TABLE tasks ADD COLUMN ${column}`),
  "CREATE INDEX failures_by_time ON outcomes (task_id, at) WHERE standing",
  callNotes,
  resets,
  ...existingTasks,
  // It holds all that a search reads, so that none reads the table.
  `CREATE INDEX tasks_by_group
  ON tasks (stage, failures, updated_at, title, models, spent_tokens, spent_usd, unpriced_tokens)`,
  chargeTask,
  applyOutcome,
  clearFailure,
];

// Money is put on the model that cost it, what had no price is counted as such, and imported history counts as spent.
import { countOutcome, importView } from "../fitness-schema.ts";

const ofShare = (column: string, whenWhole = "share.key IS NULL"): string =>
  `iif(${whenWhole}, ${column}, share.value ->> '${column}') AS ${column}`;

// A row for each model of an outcome, with what that model used. The verdict belongs to the row that is `own`.
const outcomeParts = `CREATE VIEW outcome_parts AS SELECT ifnull(share.key, 0) = 0 AS own,
  seq, task_id, outcomes.id AS id, at, claimed, actual_verify_exit, reply_fault, proof, no_verdict,
  passed, failed, stopping, first_try, escalated,
  ${["model", "tier", "endpoint"].map((column) => ofShare(column, "ifnull(share.key, 0) = 0")).join(", ")},
  ${["calls", "input", "cached", "output", "usd", "ms"].map((column) => ofShare(column)).join(", ")}
FROM outcomes LEFT JOIN json_each(outcomes.shares) AS share`;

const unpriced = (row: string): string => `iif(${row}.usd IS NULL, ${row}.input + ${row}.output, 0)`;

const ADD_USAGE = `ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, input = input + excluded.input,
    cached = cached + excluded.cached, output = output + excluded.output, usd = usd + excluded.usd, ms = ms + excluded.ms,
    unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens`;

const chargeCall = `CREATE TRIGGER charge_call AFTER INSERT ON calls BEGIN
  INSERT INTO usage_days VALUES (NEW.at / 86400000, NEW.endpoint, NEW.model, NEW.tier, NEW.verdict, 1, NEW.input, NEW.cached,
    NEW.output, ifnull(NEW.usd, 0), NEW.ms, ${unpriced("NEW")})
  ${ADD_USAGE};
END`;

const chargeKey = `CREATE TRIGGER charge_key AFTER INSERT ON calls WHEN NEW.key_id IS NOT NULL AND NEW.input > 0 BEGIN
  INSERT INTO key_spend
  SELECT id, strftime(period_format, NEW.at / 1000, 'unixepoch'), NEW.input + NEW.output, ifnull(NEW.usd, 0), ${
  unpriced("NEW")
}
  FROM keys WHERE id = NEW.key_id
  ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens, usd = usd + excluded.usd,
    unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens;
END`;

const endAttempt = `CREATE TRIGGER end_attempt AFTER DELETE ON attempts BEGIN
  UPDATE tasks SET spent_tokens = spent_tokens + OLD.input + OLD.output, spent_usd = spent_usd + ifnull(OLD.usd, 0),
    unpriced_tokens = unpriced_tokens + OLD.unpriced_tokens
  WHERE task_id = OLD.task_id;
END`;

/** An import brings no calls, so its outcomes stand in for them. */
const chargeImported = (condition: string): string =>
  `INSERT INTO usage_days SELECT CAST(at / 86400000 AS INTEGER), ifnull(endpoint, ''), model, tier, 'imported',
    calls, input, cached, output, ifnull(usd, 0), ms, ${unpriced("part")}
  FROM outcome_parts AS part WHERE ${condition} AND (input + output > 0 OR usd > 0)
  ${ADD_USAGE}`;

const IS_NEW = "task_id = NEW.task_id AND id = NEW.id";
const addUnpriced = (condition: string): string =>
  `UPDATE tasks SET unpriced_tokens = unpriced_tokens + (SELECT total(${unpriced("part")}) FROM outcome_parts AS part
    WHERE ${condition})`;

const addColumn = (table: string, column: string): string =>
  `ALTER TABLE ${table} ADD COLUMN ${column} INTEGER NOT NULL DEFAULT 0`;

// The trigger that fills `attempts.unpriced_tokens` is in task-states.ts, which is part of the same migration.
export const trueCosts: string[] = [
  ...["count_outcome", "charge_call", "charge_key", "end_attempt"].map((trigger) => `DROP TRIGGER ${trigger}`),
  "DROP VIEW outcome_imports",
  "ALTER TABLE outcomes ADD COLUMN shares TEXT",
  ...["usage_days", "key_spend", "attempts", "tasks"].map((table) => addColumn(table, "unpriced_tokens")),
  ...["fitness_totals", "fitness_days"].flatMap((table) => [addColumn(table, "blocked"), addColumn(table, "loops")]),
  outcomeParts,
  chargeCall,
  chargeKey,
  endAttempt,
  countOutcome("loops", { byPart: true }),
  ...importView("shares", [
    chargeImported(IS_NEW),
    `${addUnpriced(IS_NEW)} WHERE task_id = NEW.task_id AND (NEW.usd IS NULL OR NEW.shares IS NOT NULL)`,
  ]),

  `UPDATE attempts SET unpriced_tokens = ${unpriced("attempts")}`,
  addUnpriced("task_id = tasks.task_id"),
  // Only the last 30 days' calls still say whether they had a price.
  `UPDATE usage_days SET unpriced_tokens = found.tokens FROM (
    SELECT at / 86400000 AS day, endpoint, model, tier, verdict, sum(input + output) AS tokens
    FROM calls WHERE usd IS NULL GROUP BY 1, 2, 3, 4, 5
  ) AS found
  WHERE (usage_days.day, usage_days.endpoint, usage_days.model, usage_days.tier, usage_days.verdict)
    = (found.day, found.endpoint, found.model, found.tier, found.verdict)`,
  `UPDATE key_spend SET unpriced_tokens = found.tokens FROM (
    SELECT key_id, strftime(period_format, at / 1000, 'unixepoch') AS period, sum(input + output) AS tokens
    FROM calls JOIN keys ON keys.id = key_id WHERE usd IS NULL GROUP BY 1, 2
  ) AS found WHERE (key_spend.key_id, key_spend.period) = (found.key_id, found.period)`,
  // What is older than the ledger's first call can only have been imported.
  chargeImported("at < ifnull((SELECT min(day) FROM usage_days WHERE input > 0) * 86400000, 1e15)"),
];

// The ledger's format. Entry N migrates version N to N + 1; a released entry never changes.
// Times are milliseconds since the epoch, and a `day` is whole UTC days since then.
import { fitnessTables } from "./fitness-schema.ts";
import { lostCalls } from "./migrations/lost-calls.ts";
import { repairs } from "./migrations/repairs.ts";
import { taskStates } from "./migrations/task-states.ts";
import { trueCosts } from "./migrations/true-costs.ts";
import { verdicts } from "./migrations/verdicts.ts";

const tasks = `CREATE TABLE tasks (
  task_id TEXT PRIMARY KEY,
  title TEXT, context_window INTEGER, output_ceiling INTEGER, min_tier TEXT, cap_tokens INTEGER, cap_usd REAL,
  -- Of ended attempts. The open one is in attempts.
  spent_tokens INTEGER NOT NULL DEFAULT 0, spent_usd REAL NOT NULL DEFAULT 0, last_endpoint TEXT,
  reset_at INTEGER, updated_at INTEGER NOT NULL
) WITHOUT ROWID`;

// What each model has done on a task since its last outcome.
const attempts = `CREATE TABLE attempts (
  task_id TEXT NOT NULL, model TEXT NOT NULL,
  tier TEXT NOT NULL, endpoint TEXT NOT NULL, requested TEXT NOT NULL, escalated INTEGER NOT NULL,
  calls INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL, output INTEGER NOT NULL, usd REAL,
  ms INTEGER NOT NULL, ended_at INTEGER NOT NULL, claimed TEXT, footer TEXT,
  PRIMARY KEY (task_id, model)
) WITHOUT ROWID`;

const outcomes = `CREATE TABLE outcomes (
  seq INTEGER PRIMARY KEY, task_id TEXT NOT NULL, id TEXT NOT NULL, at REAL NOT NULL,
  model TEXT NOT NULL, tier TEXT NOT NULL, endpoint TEXT, claimed TEXT NOT NULL,
  actual_verify_exit INTEGER, scope_verdict TEXT, role_verdict TEXT, reply_fault TEXT,
  passed INTEGER NOT NULL, failed INTEGER NOT NULL,
  -- A failure that no pass or reset has cleared.
  standing INTEGER NOT NULL,
  -- The failure that stopped its model on this task. A trigger sets it.
  stopping INTEGER NOT NULL DEFAULT 0,
  -- The model's first outcome on this task.
  first_try INTEGER NOT NULL, escalated INTEGER NOT NULL,
  calls INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL, output INTEGER NOT NULL, usd REAL,
  ms INTEGER NOT NULL, evidence TEXT, footer TEXT,
  UNIQUE (task_id, id)
)`;

// The key is in time order, so that a call costs no index, and old rows are one range.
const calls = `CREATE TABLE calls (
  at INTEGER NOT NULL, id INTEGER NOT NULL, task_id TEXT, key_id TEXT,
  requested TEXT NOT NULL, endpoint TEXT NOT NULL, model TEXT NOT NULL, tier TEXT NOT NULL,
  verdict TEXT NOT NULL, status INTEGER NOT NULL,
  input INTEGER NOT NULL, cached INTEGER NOT NULL, output INTEGER NOT NULL, estimated INTEGER NOT NULL, usd REAL,
  ms INTEGER NOT NULL,
  PRIMARY KEY (at, id)
) WITHOUT ROWID`;

// Every call ever made, summed as it is recorded, so that old call rows can go.
const usageDays = `CREATE TABLE usage_days (
  day INTEGER NOT NULL, endpoint TEXT NOT NULL, model TEXT NOT NULL, tier TEXT NOT NULL, verdict TEXT NOT NULL,
  calls INTEGER NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL, output INTEGER NOT NULL, usd REAL NOT NULL,
  ms INTEGER NOT NULL,
  PRIMARY KEY (day, endpoint, model, tier, verdict)
) WITHOUT ROWID`;

const keys = `CREATE TABLE keys (
  id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, kind TEXT NOT NULL, task_id TEXT,
  -- The key whose caps apply: this one, or the runner key that lent it to an agent.
  account_id TEXT NOT NULL,
  cap_tokens INTEGER, cap_usd REAL, period TEXT NOT NULL,
  -- A strftime format that names the period in which a time falls.
  period_format TEXT NOT NULL,
  created_at INTEGER NOT NULL, expires_at INTEGER, revoked_at INTEGER
) WITHOUT ROWID`;

const keySpend = `CREATE TABLE key_spend (
  key_id TEXT NOT NULL, period TEXT NOT NULL, tokens INTEGER NOT NULL, usd REAL NOT NULL,
  PRIMARY KEY (key_id, period)
) WITHOUT ROWID`;

// Reservations of capped calls in flight. One shares its key with the call row that settles it, so only one can.
const reservations = `CREATE TABLE holds (
  at INTEGER NOT NULL, id INTEGER NOT NULL, task_id TEXT, key_id TEXT,
  requested TEXT NOT NULL, endpoint TEXT NOT NULL, model TEXT NOT NULL, tier TEXT NOT NULL,
  tokens INTEGER NOT NULL, usd REAL NOT NULL,
  -- What is charged if the proxy dies before it settles.
  lost_input INTEGER NOT NULL, lost_output INTEGER NOT NULL, lost_usd REAL, expires_at INTEGER NOT NULL,
  PRIMARY KEY (at, id)
) WITHOUT ROWID`;

const cooldowns = `CREATE TABLE cooldowns (
  endpoint TEXT NOT NULL, model TEXT NOT NULL, credential TEXT NOT NULL,
  reason TEXT NOT NULL, retry_at INTEGER NOT NULL, reset_at INTEGER NOT NULL, headers TEXT NOT NULL,
  PRIMARY KEY (endpoint, model, credential)
) WITHOUT ROWID`;

// Triggers make one insert the whole of a call's bookkeeping, so an insert that is repeated charges nothing twice.
const chargeCall = `CREATE TRIGGER charge_call AFTER INSERT ON calls BEGIN
  INSERT INTO usage_days
  VALUES (NEW.at / 86400000, NEW.endpoint, NEW.model, NEW.tier, NEW.verdict, 1, NEW.input, NEW.cached, NEW.output, ifnull(NEW.usd, 0), NEW.ms)
  ON CONFLICT DO UPDATE SET calls = calls + 1, input = input + NEW.input, cached = cached + NEW.cached,
    output = output + NEW.output, usd = usd + excluded.usd, ms = ms + NEW.ms;
END`;

const chargeTask =
  `CREATE TRIGGER charge_task AFTER INSERT ON calls WHEN NEW.task_id IS NOT NULL AND NEW.input > 0 BEGIN
  INSERT INTO attempts
  VALUES (NEW.task_id, NEW.model, NEW.tier, NEW.endpoint, NEW.requested, NEW.verdict = 'escalated', 1, NEW.input, NEW.cached,
    NEW.output, NEW.usd, NEW.ms, NEW.at + NEW.ms, NULL, NULL)
  ON CONFLICT DO UPDATE SET tier = NEW.tier, endpoint = NEW.endpoint, requested = NEW.requested,
    escalated = escalated OR excluded.escalated, calls = calls + 1, input = input + NEW.input, cached = cached + NEW.cached,
    output = output + NEW.output, usd = coalesce(usd + NEW.usd, usd, NEW.usd), ms = ms + NEW.ms, ended_at = excluded.ended_at;
END`;

const chargeKey = `CREATE TRIGGER charge_key AFTER INSERT ON calls WHEN NEW.key_id IS NOT NULL AND NEW.input > 0 BEGIN
  INSERT INTO key_spend
  SELECT id, strftime(period_format, NEW.at / 1000, 'unixepoch'), NEW.input + NEW.output, ifnull(NEW.usd, 0) FROM keys WHERE id = NEW.key_id
  ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens, usd = usd + excluded.usd;
END`;

const openAttempt = `CREATE TRIGGER open_attempt AFTER INSERT ON attempts BEGIN
  INSERT INTO tasks (task_id, updated_at) VALUES (NEW.task_id, NEW.ended_at) ON CONFLICT DO UPDATE SET updated_at = NEW.ended_at;
END`;

const endAttempt = `CREATE TRIGGER end_attempt AFTER DELETE ON attempts BEGIN
  UPDATE tasks SET spent_tokens = spent_tokens + OLD.input + OLD.output, spent_usd = spent_usd + ifnull(OLD.usd, 0)
  WHERE task_id = OLD.task_id;
END`;

const applyOutcome = `CREATE TRIGGER apply_outcome AFTER INSERT ON outcomes BEGIN
  INSERT INTO tasks (task_id, last_endpoint, updated_at) VALUES (NEW.task_id, NEW.endpoint, NEW.at)
  ON CONFLICT DO UPDATE SET last_endpoint = ifnull(NEW.endpoint, last_endpoint), updated_at = max(updated_at, NEW.at);
END`;

export const MIGRATIONS: readonly (readonly string[])[] = [
  [
    tasks,
    "CREATE INDEX tasks_by_time ON tasks (updated_at)",
    attempts,
    outcomes,
    "CREATE INDEX outcomes_by_time ON outcomes (at)",
    "CREATE INDEX standing_failures ON outcomes (task_id, model, tier) WHERE standing",
    calls,
    usageDays,
    keys,
    keySpend,
    reservations,
    cooldowns,
    chargeCall,
    chargeTask,
    chargeKey,
    openAttempt,
    endAttempt,
    applyOutcome,
    ...fitnessTables,
  ],
  verdicts,
  lostCalls(chargeTask),
  repairs,
  [...trueCosts, ...taskStates],
];

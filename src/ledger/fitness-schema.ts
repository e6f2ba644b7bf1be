// Outcomes are summed as they are recorded, so that a report costs the same on a ledger of any size.
import type { Tally } from "../rules/fitness/report.ts";
import { FAILURES_TO_STOP } from "../rules/stop.ts";

const checked = "(passed OR failed)";
const positive = "claimed IN ('success', 'should-work')";
const pricedPass = "(passed AND usd IS NOT NULL)";

/** What one row of `outcomes` adds to each sum, in the order of the tables' columns. A new sum goes last. */
const SHARES: Record<keyof Tally, string> = {
  n: "1",
  claimed_success: "claimed = 'success'",
  claimed_should_work: "claimed = 'should-work'",
  claimed_blocked: "claimed = 'blocked'",
  claimed_unparseable: "claimed = 'unparseable'",
  verify_known: "actual_verify_exit IS NOT NULL",
  verify_pass: "actual_verify_exit IS 0",
  checked,
  passed: "passed",
  claim_positive: `${positive} AND ${checked}`,
  claim_positive_and_verify_pass: `${positive} AND passed`,
  success_checked: `claimed = 'success' AND ${checked}`,
  false_success: "claimed = 'success' AND failed",
  first_try: `first_try AND ${checked}`,
  first_try_pass: "first_try AND passed",
  escalations: "stopping",
  escalated_to: "escalated",
  calls: "calls",
  tokens: "input + output",
  usd: "ifnull(usd, 0)",
  ms: "ms",
  timed: "calls > 0",
  metered_pass: "passed AND input + output > 0",
  priced: "usd IS NOT NULL",
  priced_pass: pricedPass,
  pass_usd: "passed * ifnull(usd, 0)",
  pass_input: `${pricedPass} * input`,
  pass_cached: `${pricedPass} * cached`,
  pass_output: `${pricedPass} * output`,
  unproven: "proof IS 'unproven'",
  weakened: "reply_fault IS 'weakened-check'",
  blocked: "no_verdict IS 'blocked'",
  loops: "reply_fault IS 'loop'",
};

/** The sums of what was used. Each model of an attempt has its own part in them, and none in the others. */
const USED = /^(calls|tokens|usd|ms|timed|priced|pass_\w+)$/;

/** What one row of `outcome_parts` adds to a sum. */
function shareOfPart(sum: keyof Tally): string {
  return USED.test(sum) ? SHARES[sum] : `own * (${SHARES[sum]})`;
}

export const SUMS = Object.keys(SHARES) as (keyof Tally)[];
export const PART_SHARES = SUMS.map(shareOfPart).join(", ");

/** The list as it was when `last` was its newest entry, so that a later entry changes no released migration. */
function upTo<Name extends string>(names: readonly Name[], last: Name): Name[] {
  return names.slice(0, names.indexOf(last) + 1);
}

/** The trigger that adds each new outcome to the sums, of which `lastSum` is the newest. */
export function countOutcome(lastSum: keyof Tally, { byPart = false } = {}): string {
  const sums = upTo(SUMS, lastSum);
  const shares = sums.map((sum) => byPart ? shareOfPart(sum) : SHARES[sum]).join(", ");
  const addTo = (table: string, key: string): string =>
    `INSERT INTO ${table} SELECT ${key}, ${shares} FROM ${byPart ? "outcome_parts" : "outcomes"} WHERE seq = NEW.seq
  ON CONFLICT DO UPDATE SET ${sums.map((sum) => `${sum} = ${sum} + excluded.${sum}`).join(", ")}`;
  return `CREATE TRIGGER count_outcome AFTER INSERT ON outcomes BEGIN
  UPDATE outcomes SET stopping = 1 WHERE seq = NEW.seq AND NEW.standing AND ${FAILURES_TO_STOP} = (
    SELECT count(*) FROM (
      SELECT 1 FROM outcomes INDEXED BY standing_failures
      WHERE task_id = NEW.task_id AND standing AND lower(model) = lower(NEW.model) LIMIT ${FAILURES_TO_STOP + 1}
    )
  );
  ${addTo("fitness_totals", "model, tier")};
  ${addTo("fitness_days", "CAST(at / 86400000 AS INTEGER), model, tier")};
END`;
}

/** The fields of an imported outcome, in the order that `outcome_imports` takes them. */
export const IMPORTED = [
  "task_id",
  "id",
  "at",
  "model",
  "tier",
  "endpoint",
  "claimed",
  "actual_verify_exit",
  "scope_verdict",
  "role_verdict",
  "reply_fault",
  "passed",
  "failed",
  "standing",
  "stopping",
  "first_try",
  "escalated",
  "calls",
  "input",
  "cached",
  "output",
  "usd",
  "ms",
  "evidence",
  "footer",
  "proof",
  "no_verdict",
  "changed",
  "tests",
  "shares",
] as const;

/** What depends on the task's other outcomes. A task with nothing newer, which is the usual case, is not searched. */
const DERIVED: Partial<Record<(typeof IMPORTED)[number], string>> = {
  standing: `NEW.standing AND NOT EXISTS (
    SELECT 1 FROM tasks WHERE task_id = NEW.task_id AND updated_at > NEW.at
      AND (reset_at > NEW.at OR EXISTS (SELECT 1 FROM outcomes WHERE task_id = NEW.task_id AND passed AND +at > NEW.at))
  )`,
  first_try: `ifnull(NEW.first_try, (NEW.passed OR NEW.failed) AND NOT EXISTS (
    SELECT 1 FROM outcomes WHERE task_id = NEW.task_id AND model = NEW.model AND ${checked}
  ))`,
};

/**
 * A view with a trigger, which lets one statement import many outcomes, each seeing those before it. Unlike a live
 * outcome, an imported one is history: it ends no open attempt, and a pass clears only the failures that came before it.
 * `afterwards` are further statements for each new one.
 */
export function importView(lastField: (typeof IMPORTED)[number], afterwards: string[] = []): string[] {
  const fields = upTo(IMPORTED, lastField);
  return [
    `CREATE VIEW outcome_imports AS SELECT ${fields.join(", ")}, NULL AS title FROM outcomes`,
    `CREATE TRIGGER import_outcome INSTEAD OF INSERT ON outcome_imports
WHEN NOT EXISTS (SELECT 1 FROM outcomes WHERE task_id = NEW.task_id AND id = NEW.id) BEGIN
  UPDATE outcomes SET standing = 0 WHERE NEW.passed AND seq IN (
    SELECT seq FROM outcomes INDEXED BY standing_failures WHERE task_id = NEW.task_id AND standing AND at <= NEW.at
  );
  INSERT INTO outcomes (${fields.join(", ")})
  VALUES (${fields.map((name) => DERIVED[name] ?? `NEW.${name}`).join(", ")});
  UPDATE tasks SET title = ifnull(title, NEW.title), spent_tokens = spent_tokens + NEW.input + NEW.output,
    spent_usd = spent_usd + ifnull(NEW.usd, 0)
  WHERE task_id = NEW.task_id;${afterwards.map((sql) => `\n  ${sql};`).join("")}
END`,
  ];
}

// As for should_stop, letter case does not make another model.
const columns = `model TEXT NOT NULL COLLATE NOCASE, tier TEXT NOT NULL, ${
  upTo(SUMS, "pass_output").map((sum) => `${sum} NUMERIC NOT NULL`).join(", ")
}`;

/** As ledger 1 has them. */
export const fitnessTables: string[] = [
  // Its rowids keep the order in which models were first seen.
  `CREATE TABLE fitness_totals (${columns}, UNIQUE (model, tier))`,
  `CREATE TABLE fitness_days (day INTEGER NOT NULL, ${columns}, PRIMARY KEY (day, model, tier)) WITHOUT ROWID`,
  "CREATE INDEX stopped_tasks ON outcomes (at, tier, task_id) WHERE standing AND stopping",
  countOutcome("pass_output"),
  ...importView("footer"),
];

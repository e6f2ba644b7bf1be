import type { Claim } from "../rules/claim.ts";
import { blankShapes } from "../rules/secrets/secrets.ts";
import { type Evidence, failureOf, isPass } from "../rules/stop.ts";
import type { Ledger } from "./ledger.ts";
import type { StoredAudit } from "./outcome-audit.ts";
import type { Statement } from "./sql.ts";
import type { CallTotals } from "./tasks.ts";

/** The most that the ledger keeps of a failure's evidence, and of its footer. */
const MAX_KEPT_BYTES = 4096;

export interface NewOutcome extends Evidence, StoredAudit, CallTotals {
  task_id: string;
  id: string;
  at: number;
  model: string;
  tier: string;
  endpoint: string | null;
  claimed: Claim;
  escalated: number;
  evidence: string | null;
  footer: string | null;
  /** JSON, as outcome-shares.ts writes it. */
  shares: string | null;
}

export interface OutcomeRow extends NewOutcome {
  seq: number;
  passed: number;
  failed: number;
  standing: number;
  first_try: number;
}

/** The columns that follow from what tooling saw. Text is kept only where it explains why there was no pass. */
export function judge(
  seen: Evidence & Pick<NewOutcome, "proof" | "evidence" | "footer">,
): Pick<OutcomeRow, "passed" | "failed" | "proof" | "evidence" | "footer"> {
  const passed = isPass(seen);
  const failed = failureOf(seen) !== undefined;
  const kept = (text: string | null): string | null => text && (failed || seen.no_verdict) ? lastBytes(text) : null;
  return {
    passed: Number(passed),
    failed: Number(failed),
    proof: passed ? seen.proof : null,
    evidence: kept(seen.evidence),
    footer: kept(seen.footer),
  };
}

/**
 * Records an outcome and ends the task's open attempt. False if the task already has an outcome with this id. A failure
 * that does not stand counts in the reports, and stops no model.
 */
export async function recordOutcome(ledger: Ledger, outcome: NewOutcome, { stands = true } = {}): Promise<boolean> {
  // Blanked first, because the cut to size could split a secret.
  const evidence = isPass(outcome) ? null : await blankShapes(outcome.evidence);
  const judged = judge({ ...outcome, evidence });
  const row = { ...outcome, ...judged, standing: stands ? judged.failed : 0 };
  const columns = Object.keys(row);
  const parameter = (name: keyof typeof row): string => `?${columns.indexOf(name) + 1}`;
  // A repeated outcome must not end a later attempt or clear later failures, so these run first and only for a new id.
  const isNew = "NOT EXISTS (SELECT 1 FROM outcomes WHERE task_id = ?1 AND id = ?2)";
  const isFirstTry = `NOT EXISTS (SELECT 1 FROM outcomes
    WHERE task_id = ${parameter("task_id")} AND model = ${parameter("model")} AND (passed OR failed))`;
  const [, , inserted] = await ledger.write<[[], [], unknown[]]>(
    [`DELETE FROM attempts WHERE task_id = ?1 AND ${isNew}`, row.task_id, row.id],
    [
      `UPDATE outcomes SET standing = 0 WHERE task_id = ?1 AND standing AND ?3 AND ${isNew}`,
      row.task_id,
      row.id,
      row.passed,
    ],
    [
      `INSERT INTO outcomes (${columns.join(", ")}, first_try)
       VALUES (${columns.map((_, index) => `?${index + 1}`).join(", ")}, ${isFirstTry})
       ON CONFLICT DO NOTHING RETURNING 1`,
      ...Object.values(row),
    ],
  );
  return inserted.length > 0;
}

/** The task's latest outcomes, oldest first. */
export function selectOutcomes(task: string, limit: number): Statement {
  return [
    "SELECT * FROM (SELECT * FROM outcomes WHERE task_id = ?1 ORDER BY at DESC, seq DESC LIMIT ?2) ORDER BY at, seq",
    task,
    limit,
  ];
}

/** The last outcome of each of these tasks that has one. */
export async function readLastOutcomes(ledger: Ledger, tasks: string[]): Promise<OutcomeRow[]> {
  const [outcomes] = await ledger.read<[OutcomeRow[]]>([
    `SELECT * FROM outcomes WHERE seq IN (
      SELECT (SELECT seq FROM outcomes WHERE task_id = value ORDER BY at DESC, seq DESC LIMIT 1) FROM json_each(?1)
    )`,
    JSON.stringify(tasks),
  ]);
  return outcomes;
}

export async function findOutcome(ledger: Ledger, task: string, id: string): Promise<OutcomeRow | undefined> {
  const [[outcome]] = await ledger.read<[OutcomeRow[]]>([
    "SELECT * FROM outcomes WHERE task_id = ?1 AND id = ?2",
    task,
    id,
  ]);
  return outcome;
}

/** The latest standing failures, oldest first. */
export function selectFailures(task: string, limit: number): Statement {
  return [
    "SELECT * FROM (SELECT * FROM outcomes WHERE task_id = ?1 AND standing ORDER BY at DESC, seq DESC LIMIT ?2) ORDER BY at, seq",
    task,
    limit,
  ];
}

/** The end of the text, which is where a test run says what went wrong. */
function lastBytes(text: string): string {
  const bytes = new TextEncoder().encode(text.slice(-MAX_KEPT_BYTES).replaceAll("\0", ""));
  return new TextDecoder().decode(bytes.subarray(-MAX_KEPT_BYTES)).replace(/^\uFFFD+/, "");
}

/** Blanks stored outcomes as they are read. A ledger from before secrets were blanked may hold some, which go no further. */
export function withoutSecrets<Row extends Pick<OutcomeRow, "evidence" | "footer">>(rows: Row[]): Promise<Row[]> {
  return Promise.all(rows.map(async (row) => ({
    ...row,
    evidence: await blankShapes(row.evidence),
    footer: await blankShapes(row.footer),
  })));
}

import type { Claim } from "../rules/claim.ts";
import { blankShapes } from "../rules/secrets/secrets.ts";
import type { TaskHalt } from "../rules/task-state.ts";
import type { Repairs } from "../wire/repair/index.ts";
import type { Ledger } from "./ledger.ts";
import { countRepairs } from "./repairs.ts";
import type { Statement } from "./sql.ts";
import { noteRefusal } from "./tasks.ts";

export const DAY = 86_400_000;
/** How long a call keeps its own row. Its sums stay in `usage_days`. */
export const CALL_ROW_DAYS = 30;
/** Each call has this chance to clear old rows, twice as many as arrive meanwhile. No background job is needed. */
const PRUNE_ONE_IN = 500;

/** Who made a call, and where it went. */
export interface CallIdentity {
  at: number;
  /** Random: with `at`, it makes recording a call safe to repeat. */
  id: number;
  task_id: string | null;
  key_id: string | null;
  requested: string;
  endpoint: string;
  model: string;
  tier: string;
}

export interface CallRecord extends CallIdentity {
  /** A verdict, or for a call that has none `error` or `cancelled`. */
  verdict: string;
  status: number;
  input: number;
  cached: number;
  output: number;
  estimated: boolean;
  usd: number | null;
  ms: number;
}

/** What a reply said of the work. */
export interface Said {
  claimed: Claim;
  footer: string | null;
}

/** What only some calls have. */
export interface CallNotes {
  said?: Said;
  isReserved?: boolean;
  repairs?: Partial<Repairs>;
  /** Why it was not served. */
  refusal?: { code: string; halt: TaskHalt | undefined };
  /** Its history ended in a loop. */
  looped?: boolean;
}

const INSERT =
  "INSERT INTO calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16) ON CONFLICT DO NOTHING";

export function identityValues(
  { at, id, task_id, key_id, requested, endpoint, model, tier }: CallIdentity,
): (string | number | null)[] {
  return [at, id, task_id, key_id, requested, endpoint, model, tier];
}

/** Records a call, charges its task and key, and ends its reservation, all in one transaction. */
export async function recordCall(
  ledger: Ledger,
  call: CallRecord,
  { said, isReserved, repairs = {}, refusal, looped = false }: CallNotes,
): Promise<unknown> {
  const { verdict, status, input, cached, output, estimated, usd, ms } = call;
  const statements: Statement[] = [...countRepairs(call, repairs), [
    INSERT,
    ...identityValues(call),
    verdict,
    status,
    input,
    cached,
    output,
    Number(estimated),
    usd,
    ms,
  ]];
  if (said) {
    statements.push([
      // A later reply with no footer, such as one for a title, does not take a footer's place.
      "UPDATE attempts SET claimed = ?3, footer = ?4 WHERE task_id = ?1 AND model = ?2 AND (footer IS NULL OR ?4 IS NOT NULL)",
      call.task_id,
      call.model,
      said.claimed,
      said.footer && await blankShapes(said.footer),
    ]);
  }
  const repaired = Object.values(repairs).reduce((sum, count) => sum + count, 0);
  if (call.task_id && (refusal || repaired > 0 || looped)) {
    const note = [call.at, call.id, refusal?.code ?? null, repaired, Number(looped)];
    statements.push(["REPLACE INTO call_notes VALUES (?1, ?2, ?3, ?4, ?5)", ...note]);
  }
  if (call.task_id && refusal) statements.push(...noteRefusal(call, refusal.halt));
  if (isReserved) statements.push(chargeExcess(call), dropReservation(call));
  if (call.id % PRUNE_ONE_IN === 0) statements.push(...pruneBefore(call.at - CALL_ROW_DAYS * DAY));
  return await ledger.writeOrKeep(statements);
}

/** A reservation that expired under a live call has taken the call's row, with an estimate that may be too low. */
function chargeExcess({ at, id, input, output, usd }: CallRecord): Statement {
  // The triggers charge no row that has no input.
  const sql = `INSERT INTO calls
    SELECT at, -id, task_id, key_id, requested, endpoint, model, tier, verdict, status,
      max(1, ?3 - input), 0, max(0, ?4 - output), 0, max(0, ?5 - usd), 0
    FROM calls WHERE at = ?1 AND id = ?2 AND verdict = 'lost' AND (?3 + ?4 > input + output OR ?5 > usd)
    ON CONFLICT DO NOTHING`;
  return [sql, at, id, input, output, usd];
}

export function dropReservation({ at, id }: CallIdentity): Statement {
  return ["DELETE FROM holds WHERE at = ?1 AND id = ?2", at, id];
}

function pruneBefore(time: number): Statement[] {
  return [
    [
      "DELETE FROM calls WHERE (at, id) IN (SELECT at, id FROM calls WHERE at < ?1 ORDER BY at LIMIT ?2)",
      time,
      2 * PRUNE_ONE_IN,
    ],
    ["DELETE FROM call_notes WHERE at < (SELECT min(at) FROM calls)"],
    ["DELETE FROM keys WHERE expires_at < ?1", time],
  ];
}

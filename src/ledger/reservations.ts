// Reservations: what keeps spend caps and `max_in_flight` hard while calls run side by side, on any instance.
import type { Amount, Charge } from "../rules/spend.ts";
import { type CallIdentity, dropReservation, identityValues } from "./calls.ts";
import { keySpent } from "./keys.ts";
import type { Ledger } from "./ledger.ts";
import type { Statement } from "./sql.ts";
import { taskSpent } from "./tasks.ts";

export interface Expiry {
  /** What is charged if the reservation expires, which means that the proxy died. */
  lost: Charge;
  expiresAt: number;
}

interface Request {
  amount: Amount;
  /** What must be free for `amount` to be taken. It is no less. */
  needs: Amount;
  maxInFlight: number | undefined;
  expiry: Expiry;
  now: number;
}

/** What other calls have reserved. */
export interface Held {
  key: Amount;
  task: Amount;
}

export interface Others {
  held: Held;
  /** At the call's endpoint. */
  inFlight: number;
}

/** Room for the rounding of sums of prices. */
const EPSILON = 1e-9;

/** `?1` and `?2` are the call's own key. */
const ofOthers = (sum: string, condition: string): string =>
  `(SELECT ${sum} FROM holds WHERE ${condition} AND (at, id) != (?1, ?2))`;

/** Whether the caps of the current row leave room for `?15` tokens and `?16` USD. */
function hasRoom(owner: string, spent: (unit: "tokens" | "usd") => string): string {
  return `(cap_tokens IS NULL OR ?15 = 0 OR ${spent("tokens")} + ${
    ofOthers("total(tokens)", owner)
  } + ?15 <= cap_tokens)
    AND (cap_usd IS NULL OR ?16 = 0 OR ${spent("usd")} + ${
    ofOthers("total(usd)", owner)
  } + ?16 <= cap_usd + ${EPSILON})`;
}

// One statement both checks and takes, so no other call can come between, on any instance.
const RESERVE = `REPLACE INTO holds SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14
  WHERE ifnull((SELECT ${hasRoom("task_id = ?3", taskSpent)} FROM tasks WHERE task_id = ?3), 1)
    AND ifnull((SELECT ${hasRoom("key_id = ?4", (unit) => keySpent(unit, "?1"))} FROM keys WHERE id = ?4), 1)
    AND (?17 IS NULL OR ${ofOthers("count(*)", "endpoint = ?6")} < ?17)
  RETURNING 1`;

const AMOUNT = "json_object('tokens', total(tokens), 'usd', total(usd))";
const OTHERS = `SELECT json_object(
  'held', json_object(
    'task', json(${ofOthers(AMOUNT, "task_id = ?3 AND expires_at > ?6")}),
    'key', json(${ofOthers(AMOUNT, "key_id = ?4 AND expires_at > ?6")})
  ),
  'inFlight', ${ofOthers("count(*)", "endpoint = ?5 AND expires_at > ?6")}
) AS others`;

/** Reserves a call's worst cost and its place at the endpoint. With no room, it gives what is in the way. */
export async function reserve(ledger: Ledger, call: CallIdentity, request: Request): Promise<true | Others> {
  const { amount, needs, maxInFlight, expiry: { lost, expiresAt }, now } = request;
  const rows = await ledger.write(...expireReservations(now), [
    RESERVE,
    ...identityValues(call),
    amount.tokens,
    amount.usd,
    lost.input,
    lost.output,
    lost.usd,
    expiresAt,
    needs.tokens,
    needs.usd,
    maxInFlight ?? null,
  ], selectOthers(call, now));
  return rows.at(-2)!.length > 0 || othersIn(rows);
}

export async function readOthers(ledger: Ledger, call: CallIdentity, now: number): Promise<Others> {
  return othersIn(await ledger.read(selectOthers(call, now)));
}

function selectOthers({ at, id, task_id, key_id, endpoint }: CallIdentity, now: number): Statement {
  return [OTHERS, at, id, task_id, key_id, endpoint, now];
}

function othersIn(rows: unknown[][]): Others {
  return JSON.parse((rows.at(-1) as [{ others: string }])[0].others);
}

/** False if the reservation has ended meanwhile. */
export async function renew(ledger: Ledger, { at, id }: CallIdentity, { lost, expiresAt }: Expiry): Promise<boolean> {
  const [renewed] = await ledger.write<[unknown[]]>([
    "UPDATE holds SET lost_output = ?3, lost_usd = ?4, expires_at = ?5 WHERE at = ?1 AND id = ?2 RETURNING 1",
    at,
    id,
    lost.output,
    lost.usd,
    expiresAt,
  ]);
  return renewed.length > 0;
}

export async function release(ledger: Ledger, call: CallIdentity): Promise<void> {
  await ledger.write(dropReservation(call));
}

/** SQL that records the reservations that meet `condition` as calls with the verdict `lost`. */
function recordLost(id: string, charge: string, condition: string): string {
  return `INSERT INTO calls
      (at, id, task_id, key_id, requested, endpoint, model, tier, verdict, status, cached, estimated, ms, input, output, usd)
    SELECT at, ${id}, task_id, key_id, requested, endpoint, model, tier, 'lost', 0, 0, 1, 0, ${charge}
    FROM holds WHERE tokens > 0 AND ${condition} ON CONFLICT DO NOTHING`;
}

/** Ends a reservation with a charge. That has a row of its own, as the call may go on to another endpoint. */
export async function forfeit(ledger: Ledger, call: CallIdentity, { input, output, usd }: Charge): Promise<void> {
  const sql = recordLost("abs(random() >> 16)", "?3, ?4, ?5", "at = ?1 AND id = ?2");
  await ledger.writeOrKeep([[sql, call.at, call.id, input, output, usd], dropReservation(call)]);
}

/** Charges and ends the reservations that nobody renewed. */
export function expireReservations(now: number): Statement[] {
  return [
    [recordLost("id", "lost_input, lost_output, lost_usd", "expires_at <= ?1"), now],
    ["DELETE FROM holds WHERE expires_at <= ?1", now],
  ];
}

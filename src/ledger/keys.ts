import type { Account } from "../rules/spend.ts";
import type { Ledger } from "./ledger.ts";

export const KEY_KINDS = ["agent", "runner"] as const;
export type KeyKind = (typeof KEY_KINDS)[number];

export const PERIODS = ["day", "month", "total"] as const;
export type Period = (typeof PERIODS)[number];
const PERIOD_FORMATS: Record<Period, string> = { day: "%Y-%m-%d", month: "%Y-%m", total: "total" };

export interface NewKey {
  id: string;
  hash: string;
  name: string;
  kind: KeyKind;
  task_id: string | null;
  account_id: string;
  cap_tokens: number | null;
  cap_usd: number | null;
  period: Period;
  created_at: number;
  expires_at: number | null;
}

interface KeyRow extends Account, Pick<NewKey, "id" | "name" | "kind" | "task_id" | "period" | "created_at"> {
  unpriced_tokens: number;
  reserved_tokens: number;
  reserved_usd: number;
  revoked_at: number | null;
}

/** SQL for what the current row of `keys` has spent in the period that holds `time`. A new period simply has no row yet. */
export function keySpent(unit: "tokens" | "usd" | "unpriced_tokens", time: string): string {
  return `ifnull((SELECT ${unit} FROM key_spend
    WHERE key_id = keys.id AND period = strftime(keys.period_format, CAST(${time} AS INTEGER) / 1000, 'unixepoch')), 0)`;
}

export async function insertKey(ledger: Ledger, key: NewKey): Promise<void> {
  const row = { ...key, period_format: PERIOD_FORMATS[key.period] };
  const columns = Object.keys(row);
  const parameters = columns.map((_, index) => `?${index + 1}`);
  await ledger.write([
    `INSERT INTO keys (${columns}) VALUES (${parameters}) ON CONFLICT DO NOTHING`,
    ...Object.values(row),
  ]);
}

/** The keys that a person made. Those lent to an agent for one task count under their lender. */
export async function listKeys(ledger: Ledger, now: number): Promise<KeyRow[]> {
  const [keys] = await ledger.read<[KeyRow[]]>([
    `SELECT id, name, kind, task_id, cap_tokens, cap_usd, period, created_at, revoked_at,
       ${keySpent("tokens", "?1")} AS spent_tokens, ${keySpent("usd", "?1")} AS spent_usd,
       ${keySpent("unpriced_tokens", "?1")} AS unpriced_tokens,
       (SELECT total(tokens) FROM holds WHERE key_id = keys.id) AS reserved_tokens,
       (SELECT total(usd) FROM holds WHERE key_id = keys.id) AS reserved_usd
     FROM keys WHERE expires_at IS NULL ORDER BY created_at, id`,
    now,
  ]);
  return keys;
}

export async function revokeKey(ledger: Ledger, id: string, now: number): Promise<void> {
  await ledger.write(["UPDATE keys SET revoked_at = ifnull(revoked_at, ?2) WHERE id = ?1", id, now]);
}

// All that a call needs from the ledger before it is dispatched, in one round trip.
import type { Account } from "../rules/spend.ts";
import type { StandingFailure } from "../rules/stop.ts";
import type { Tier } from "../rules/tiers.ts";
import { type Cooldown, COOLDOWNS_JSON } from "./cooldowns.ts";
import { type KeyKind, keySpent } from "./keys.ts";
import type { Ledger } from "./ledger.ts";
import type { Statement } from "./sql.ts";
import { failuresJson, taskSpent } from "./tasks.ts";

export interface Grant extends Account {
  account_id: string;
  kind: KeyKind;
  /** The one task that the key may work on. */
  task_id: string | null;
  period: string;
}

export interface AdmittedTask extends Account {
  context_window: number | null;
  output_ceiling: number | null;
  min_tier: Tier | null;
  failures: StandingFailure[];
  /** Where the open attempt's last call went, what that call had asked for, and when it ended. */
  current: { endpoint: string; requested: string; at: number } | null;
  last_endpoint: string | null;
}

export interface Admission {
  /** Absent for a key that is unknown, revoked or expired. */
  grant: Grant | undefined;
  task: AdmittedTask;
  cooldowns: Cooldown[];
}

const GRANT = `SELECT key.account_id, key.kind, key.task_id, keys.cap_tokens, keys.cap_usd, keys.period,
    ${keySpent("tokens", "?2")} AS spent_tokens, ${keySpent("usd", "?2")} AS spent_usd
  FROM keys AS key JOIN keys ON keys.id = key.account_id
  WHERE key.hash = ?1 AND key.revoked_at IS NULL AND keys.revoked_at IS NULL AND ifnull(key.expires_at > ?2, 1)`;

// One JSON value, because the driver's cost is by the column. Spend is summed only where there is a cap to hold it to.
const stateQuery = (task: string): string =>
  `SELECT json_array(${COOLDOWNS_JSON}, (
    SELECT json_object(
      'context_window', context_window, 'output_ceiling', output_ceiling, 'min_tier', min_tier, 'last_endpoint', last_endpoint,
      'cap_tokens', cap_tokens, 'spent_tokens', CASE WHEN cap_tokens IS NULL THEN 0 ELSE ${taskSpent("tokens")} END,
      'cap_usd', cap_usd, 'spent_usd', CASE WHEN cap_usd IS NULL THEN 0 ELSE ${taskSpent("usd")} END,
      'failures', ${failuresJson},
      'current', (SELECT json_object('endpoint', endpoint, 'requested', requested, 'at', max(ended_at))
        FROM attempts WHERE task_id = tasks.task_id HAVING count(*) > 0)
    ) FROM tasks WHERE task_id = ${task}
  )) AS state`;

const STATE = stateQuery("?2");
const STATE_FOR_KEY = stateQuery("ifnull((SELECT task_id FROM keys WHERE hash = ?3), ?2)");

const NEW_TASK: AdmittedTask = {
  context_window: null,
  output_ceiling: null,
  min_tier: null,
  failures: [],
  current: null,
  last_endpoint: null,
  cap_tokens: null,
  cap_usd: null,
  spent_tokens: 0,
  spent_usd: 0,
};

/**
 * Reads all that decides whether a call is served, in one round trip. The task is the key's own, if it is bound to
 * one.
 */
export async function readAdmission(
  ledger: Ledger,
  { task, keyHash, now }: { task?: string; keyHash?: string; now: number },
): Promise<Admission> {
  const statements: Statement[] = keyHash
    ? [[STATE_FOR_KEY, now, task ?? null, keyHash], [GRANT, keyHash, now]]
    : [[STATE, now, task ?? null]];
  const [[row], grants] = await ledger.read<[[{ state: string }], ...Grant[][]]>(...statements);
  const [cooldowns, state] = JSON.parse(row.state) as [Cooldown[], AdmittedTask | null];
  return { grant: grants?.[0], task: state ?? NEW_TASK, cooldowns };
}

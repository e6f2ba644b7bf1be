// What the dashboard and /metrics read besides fitness. No query here reads more than one day's calls.
import type { Spent } from "../../rules/spend.ts";
import { CALL_ROW_DAYS, DAY } from "../calls.ts";
import type { Ledger } from "../ledger.ts";

/** How far back an endpoint's last call is looked for. */
const RECENT_CALLS = 2000;

export interface UsageTotal {
  endpoint: string;
  tier: string;
  verdict: string;
  calls: number;
  input: number;
  cached: number;
  output: number;
  usd: number;
  ms: number;
}

export interface CallUsage extends Spent {
  calls: number;
}

export interface DayUsage extends CallUsage {
  /** 0 for imported outcomes that have no time. */
  day: number;
  /** Null for all the models that are not among the busiest. */
  model: string | null;
}

export interface LastCall {
  endpoint: string;
  at: number;
  status: number;
}

export async function readUsageTotals(ledger: Ledger): Promise<UsageTotal[]> {
  const [totals] = await ledger.read<[UsageTotal[]]>([
    `SELECT endpoint, tier, verdict, total(calls) AS calls, total(input) AS input, total(cached) AS cached,
       total(output) AS output, total(usd) AS usd, total(ms) AS ms
     FROM usage_days WHERE verdict != 'imported' GROUP BY endpoint, tier, verdict`,
  ]);
  return totals;
}

export interface TimeSpan {
  since: number;
  now: number;
}

const PART_OF_DAY = "total(input + output), total(usd), total(iif(usd IS NULL, input + output, 0))";

// Whole days come from their sums. The part of a day at the start, which ends at `?2`, comes from its calls, and from
// the outcomes that had none here, which were imported.
const USED = `used AS (
  SELECT day, model, tier, calls, input + output AS tokens, usd, unpriced_tokens FROM usage_days
  WHERE day >= ?2 / ${DAY} AND (input + output > 0 OR usd > 0)
  UNION ALL
  SELECT ?2 / ${DAY} - 1, model, tier, count(*), ${PART_OF_DAY}
  FROM calls WHERE at >= ?1 AND at < ?2 AND input > 0 GROUP BY model, tier
  UNION ALL
  SELECT ?2 / ${DAY} - 1, model, tier, total(calls), ${PART_OF_DAY} FROM outcome_parts AS part
  WHERE at >= ?1 AND at < ?2 AND (input + output > 0 OR usd > 0)
    AND NOT EXISTS (SELECT 1 FROM tasks WHERE task_id = part.task_id AND first_call_at <= part.at)
  GROUP BY model, tier
)`;
const SUMS =
  "total(calls) AS calls, total(tokens) AS spent_tokens, total(usd) AS spent_usd, total(unpriced_tokens) AS unpriced_tokens";

/** The parameters of `USED`. A first day whose calls are no longer kept is counted whole. */
function bounds({ since, now }: TimeSpan): [number, number] {
  const start = since < now - CALL_ROW_DAYS * DAY ? Math.floor(since / DAY) * DAY : since;
  return [start, Math.ceil(start / DAY) * DAY];
}

/**
 * Each day's usage by model, oldest first. A model is as busy as its share of the tokens and of the money together, so
 * a dear one is not hidden.
 */
export async function readDailyUsage(ledger: Ledger, span: TimeSpan, models: number): Promise<DayUsage[]> {
  const [days] = await ledger.read<[DayUsage[]]>([
    `WITH ${USED},
       busiest AS (
         SELECT model FROM used GROUP BY model ORDER BY
           total(tokens) / (SELECT total(tokens) FROM used) + ifnull(total(usd) / (SELECT total(usd) FROM used), 0) DESC
         LIMIT ?3
       )
     SELECT day, busiest.model, ${SUMS} FROM used LEFT JOIN busiest USING (model) GROUP BY day, busiest.model ORDER BY day`,
    ...bounds(span),
    models,
  ]);
  return days;
}

export async function readTierUsage(ledger: Ledger, span: TimeSpan): Promise<(CallUsage & { tier: string })[]> {
  const [tiers] = await ledger.read<[(CallUsage & { tier: string })[]]>([
    `WITH ${USED} SELECT tier, ${SUMS} FROM used GROUP BY tier`,
    ...bounds(span),
  ]);
  return tiers;
}

/** Each endpoint's last call, leaving out those that Anchor refused or their caller left. */
export async function readLastCalls(ledger: Ledger): Promise<LastCall[]> {
  const [calls] = await ledger.read<[LastCall[]]>([
    `SELECT endpoint, max(at) AS at, status FROM (SELECT * FROM calls ORDER BY at DESC LIMIT ?1)
     WHERE status = 200 OR verdict = 'error' GROUP BY endpoint`,
    RECENT_CALLS,
  ]);
  return calls;
}

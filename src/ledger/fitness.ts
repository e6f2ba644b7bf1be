import type { ModelTally } from "../rules/fitness/report.ts";
import { DAY } from "./calls.ts";
import { PART_SHARES, SUMS } from "./fitness-schema.ts";
import type { Ledger } from "./ledger.ts";

const ALL_TIME = "SELECT * FROM fitness_totals ORDER BY rowid";

// Whole days come from their sums. Only the part of a day at the start is read outcome by outcome.
const SINCE = `SELECT model, tier, ${SUMS.map((sum) => `total(${sum}) AS ${sum}`).join(", ")} FROM (
    SELECT model, tier, ${SUMS.join(", ")} FROM fitness_days WHERE day >= ?2
    UNION ALL
    SELECT model, tier, ${PART_SHARES} FROM outcome_parts WHERE at >= ?1 AND at < ?2 * ${DAY}
  ) GROUP BY model COLLATE NOCASE, tier`;

/** The sums of each model and tier. Those of all time come in the order that the ledger first saw them. */
export async function readTallies(ledger: Ledger, since?: number): Promise<ModelTally[]> {
  const [tallies] = await ledger.read<[ModelTally[]]>(
    since === undefined ? [ALL_TIME] : [SINCE, since, Math.ceil(since / DAY)],
  );
  return tallies;
}

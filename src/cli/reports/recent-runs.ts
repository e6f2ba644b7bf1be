// How the project's latest runs ended, from their records. The ledger knows their steps, but not a run's own ending,
// such as a critic's objection or a plan that awaits approval.
import { join } from "node:path";
import { parseJson } from "../../base/json.ts";
import { readIfPresent, statOf } from "../../system/files.ts";
import { mainCheckout } from "../../system/root.ts";
import type { RunResult } from "../../run/types.ts";

/** "fix-login-3fa9c1-20260301T093000123Z.json": the run's name, then when it started. */
const RECORD_NAME = /^(.+-[\da-f]{6})-\d{8}T\d{9}Z\.json$/;

export interface EndedRun extends Pick<RunResult, "status" | "cause" | "message" | "file" | "record"> {
  name: string;
  /** Seconds since the epoch. */
  ended_at: number;
  /** Its steps' tasks. */
  tasks: string[];
}

/** The last run of each goal, plan or spec, if it ended since this time. The newest comes first. */
export function recentRuns(root: string, since: number): EndedRun[] {
  const folder = join(mainCheckout(root), "var/runs");
  if (!statOf(folder)?.isDirectory) return [];
  const latest = new Map<string, string>();
  for (const file of Array.from(Deno.readDirSync(folder), ({ name }) => name).sort()) {
    const name = RECORD_NAME.exec(file)?.[1];
    if (name) latest.set(name, join(folder, file));
  }
  return [...latest].flatMap(([name, record]) => {
    const ended_at = (statOf(record)?.mtime?.getTime() ?? 0) / 1000;
    // A record that is being written is not JSON yet.
    const result = ended_at >= since && parseJson(readIfPresent(record) ?? "") as RunResult | undefined;
    if (!result || !Array.isArray(result.steps)) return [];
    const { status, cause, message, file, steps } = result;
    return { name, status, cause, message, file, record, ended_at, tasks: steps.map(({ task_id }) => task_id) };
  }).sort((a, b) => b.ended_at - a.ended_at);
}

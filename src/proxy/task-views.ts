// A task as the API, the CLI and the dashboard show it.
import type { Registry } from "../fleet/registry.ts";
import { ladderOf } from "../fleet/routing.ts";
import { readAudit } from "../ledger/outcome-audit.ts";
import { readShares } from "../ledger/outcome-shares.ts";
import { type OutcomeRow, selectFailures, selectOutcomes, withoutSecrets } from "../ledger/outcomes.ts";
import {
  type AttemptRow,
  parseTask,
  selectAttempt,
  selectTask,
  type StoredTask,
  type TaskRow,
} from "../ledger/tasks.ts";
import { humanReport, leadsFrom } from "../rules/failure-reports.ts";
import { extractFooter } from "../rules/footer.ts";
import { failureOf } from "../rules/stop.ts";
import { reasonFor, RUNNING_FOR_MS, stateOf } from "../rules/task-state.ts";
import { Refusal } from "../wire/refusal.ts";
import type { OutcomeView, TaskSummary, TaskView } from "./api.ts";
import type { Services } from "./services.ts";

const OUTCOMES_SHOWN = 50;
/** Two on each of the four rungs. */
const FAILURES_REPORTED = 8;

export async function viewTask({ ledger, registry, now }: Services, id: string): Promise<TaskView> {
  const [[stored], attempt, outcomes, failures] = await ledger.read<
    [StoredTask[], AttemptRow[], OutcomeRow[], OutcomeRow[]]
  >(
    selectTask(id),
    selectAttempt(id),
    selectOutcomes(id, OUTCOMES_SHOWN),
    selectFailures(id, FAILURES_REPORTED),
  );
  if (!stored) {
    throw new Refusal({
      status: 404,
      code: "task_not_found",
      message: `The ledger has no task "${id}". "anchor task show" lists those it has.`,
    });
  }
  const summary = summarizeTask(parseTask(stored), await registry.current(), now());
  const reported = summary.next.action === "human-report" ? await viewOutcomes(failures) : undefined;
  return {
    ...summary,
    attempt: attempt.map(({ model, tier, endpoint, claimed, footer, calls, input, output, usd }) => ({
      model,
      tier,
      endpoint,
      claimed,
      footer,
      calls,
      tokens: input + output,
      usd,
    })),
    outcomes: await viewOutcomes(outcomes),
    human_report: reported ? humanReport({ title: summary.title ?? id, failures: reported, concernsOf }) : null,
    leads: reported ? leadsFrom(reported) : [],
  };
}

export function summarizeTask(row: TaskRow, registry: Registry, now: number): TaskSummary {
  const { stage, failures, noted_at, updated_at, ...task } = row;
  const standing = stateOf({ stage, failures, isRecent: noted_at >= now - RUNNING_FOR_MS }, ladderOf(registry));
  return { ...task, updated_at: updated_at / 1000, ...standing, reason: reasonFor({ ...task, ...standing }) };
}

export async function viewOutcomes(rows: OutcomeRow[]): Promise<OutcomeView[]> {
  return (await withoutSecrets(rows)).map(viewOutcome);
}

export function viewOutcome(row: OutcomeRow): OutcomeView {
  return {
    id: row.id,
    timestamp: row.at / 1000,
    model: row.model,
    tier: row.tier,
    endpoint: row.endpoint,
    claimed: row.claimed,
    actual_verify_exit: row.actual_verify_exit,
    scope_verdict: row.scope_verdict,
    role_verdict: row.role_verdict,
    reply_fault: row.reply_fault,
    ...readAudit(row),
    passed: Boolean(row.passed),
    failure: failureOf(row) ?? null,
    standing: Boolean(row.standing),
    escalated: Boolean(row.escalated),
    calls: row.calls,
    tokens: row.input + row.output,
    usd: row.usd,
    shares: readShares(row.shares)?.map(({ model, tier, endpoint, calls, input, output, usd }) => (
      { model, tier, endpoint, calls, tokens: input + output, usd }
    )) ?? null,
    evidence: row.evidence,
    footer: row.footer,
  };
}

function concernsOf(text: string): string {
  return extractFooter(text).footer?.concerns ?? "";
}

import { isRole, type Registry } from "../../fleet/registry.ts";
import { findPinned } from "../../fleet/routing.ts";
import { storeAudit } from "../../ledger/outcome-audit.ts";
import { storeShares } from "../../ledger/outcome-shares.ts";
import { findOutcome, type NewOutcome, recordOutcome } from "../../ledger/outcomes.ts";
import { type AttemptRow, type CallTotals, selectAttempt } from "../../ledger/tasks.ts";
import { outcomeReceipt, type OutcomeReport, outcomeReport } from "../api.ts";
import { type ApiRoute, route } from "../route.ts";
import { viewOutcome, viewTask } from "../task-views.ts";

export const outcomeRoutes: ApiRoute[] = [
  route({
    method: "POST",
    path: "/outcomes",
    summary: "Record what tooling saw, which ends the task's attempt",
    access: "runner",
    body: outcomeReport,
    response: outcomeReceipt,
    async handle({ services, body }) {
      const { ledger, registry, now } = services;
      // A call that is not yet recorded may be the one that names the model.
      if (ledger.isBehind) await ledger.catchUp(now());
      const [attempt] = await ledger.read<[AttemptRow[]]>(selectAttempt(body.task_id));
      const outcome = completeOutcome(body, { attempt, registry: await registry.current(), at: now() });
      const isNew = await recordOutcome(ledger, outcome);
      const stored = await findOutcome(ledger, outcome.task_id, outcome.id);
      return { duplicate: !isNew, outcome: viewOutcome(stored!), task: await viewTask(services, outcome.task_id) };
    },
  }),
];

/** Fills in what the report left out from the attempt's calls. */
export function completeOutcome(
  report: OutcomeReport,
  { attempt, registry, at }: { attempt: AttemptRow[]; registry: Registry; at: number },
): NewOutcome {
  const name = report.model && !isRole(report.model) && report.model !== "auto" ? report.model : undefined;
  const [pinned] = name ? findPinned(registry, name) : [];
  const model = name ? pinned?.model ?? name : attempt[0]?.model ?? "unknown";
  const calls = attempt.find((row) => row.model.toLowerCase() === model.toLowerCase());
  const sum = (field: keyof CallTotals): number => attempt.reduce((total, row) => total + (row[field] ?? 0), 0);
  return {
    task_id: report.task_id,
    id: report.id ?? crypto.randomUUID(),
    at,
    model: calls?.model ?? model,
    tier: calls?.tier ?? pinned?.tier ?? "unknown",
    endpoint: calls?.endpoint ?? pinned?.endpoint.name ?? null,
    claimed: report.claimed ?? calls?.claimed ?? "unparseable",
    actual_verify_exit: report.actual_verify_exit,
    scope_verdict: report.scope_verdict ?? null,
    role_verdict: report.role_verdict ?? null,
    reply_fault: report.reply_fault ?? null,
    ...storeAudit(report),
    escalated: calls?.escalated ?? 0,
    calls: sum("calls"),
    input: sum("input"),
    cached: sum("cached"),
    output: sum("output"),
    usd: attempt.some(({ usd }) => usd !== null) ? sum("usd") : null,
    ms: sum("ms"),
    shares: calls ? storeShares([calls, ...attempt.filter((row) => row !== calls)]) : null,
    evidence: report.evidence ?? null,
    footer: calls?.footer ?? null,
  };
}

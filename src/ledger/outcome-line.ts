// One line of outcomes.jsonl: the Python Anchor's fields, then those that let a ledger move without loss.
import * as z from "zod";
import { CLAIMS } from "../rules/claim.ts";
import { REPLY_FAULTS, ROLE_VERDICTS, SCOPE_VERDICTS } from "../rules/stop.ts";
import { auditFields, readAudit, storeAudit } from "./outcome-audit.ts";
import { amount, readShares, sharesField, storeShares } from "./outcome-shares.ts";
import { judge, type OutcomeRow } from "./outcomes.ts";

/** The year 5138. A larger number is in milliseconds. */
const MAX_SECONDS = 1e11;

const name = z.string().max(200).nullish();
const count = amount.int().nullish();
const flag = z.boolean().nullish();

export const outcomeLine = z.object({
  model: name,
  tier: name,
  task_id: z.string({ error: "is missing, or is not text" }),
  claimed: z.enum(CLAIMS).nullish(),
  actual_verify_exit: z.int().nullish(),
  scope_verdict: z.enum(SCOPE_VERDICTS).nullish(),
  timestamp: z.number().min(0).max(MAX_SECONDS, "must be in seconds since the epoch").nullish(),
  role_verdict: z.enum(ROLE_VERDICTS).nullish(),
  tokens: count,
  endpoint: name,
  task_slug: z.string().nullish(),
  id: z.string().min(1).max(200).describe("An outcome whose task already has this id is skipped"),
  title: z.string().max(500).nullish(),
  reply_fault: z.enum(REPLY_FAULTS).nullish(),
  standing: flag.describe("False for a failure that a pass or a reset has cleared"),
  stopping: flag.describe("The failure that stopped its model on this task"),
  first_try: flag,
  escalated: flag,
  calls: count,
  cached_tokens: count,
  output_tokens: count.describe("The part of `tokens` that the model wrote"),
  usd: amount.nullish(),
  ms: amount.nullish(),
  evidence: z.string().nullish(),
  footer: z.string().nullish(),
  ...auditFields.partial().shape,
  shares: sharesField,
}).refine(({ tokens, output_tokens }) => (output_tokens ?? 0) <= (tokens ?? 0), {
  path: ["output_tokens"],
  error: "is more than tokens",
});

type OutcomeLine = z.output<typeof outcomeLine>;

export interface MovedOutcome extends Omit<OutcomeRow, "seq" | "first_try"> {
  stopping: number;
  /** Null leaves it to the ledger. */
  first_try: number | null;
  title: string | null;
}

export function fromLine(line: OutcomeLine): MovedOutcome {
  const seen = {
    actual_verify_exit: line.actual_verify_exit ?? null,
    scope_verdict: line.scope_verdict ?? null,
    role_verdict: line.role_verdict ?? null,
    reply_fault: line.reply_fault ?? null,
    ...storeAudit(line),
    evidence: line.evidence ?? null,
    footer: line.footer ?? null,
  };
  const judged = judge(seen);
  const output = line.output_tokens ?? 0;
  return {
    task_id: line.task_id,
    id: line.id,
    title: line.title ?? null,
    at: Math.round((line.timestamp ?? 0) * 1e6) / 1000,
    model: line.model || "unknown",
    tier: line.tier || "unknown",
    endpoint: line.endpoint ?? null,
    claimed: line.claimed ?? "unparseable",
    ...seen,
    ...judged,
    standing: Number(judged.failed && line.standing !== false),
    stopping: Number(judged.failed && line.stopping === true),
    first_try: typeof line.first_try === "boolean" ? Number(line.first_try) : null,
    escalated: Number(line.escalated === true),
    calls: line.calls ?? 0,
    input: (line.tokens ?? 0) - output,
    cached: line.cached_tokens ?? 0,
    output,
    usd: line.usd ?? null,
    ms: line.ms ?? 0,
    shares: storeShares(line.shares),
  };
}

export function toLine(row: MovedOutcome): Required<OutcomeLine> {
  return {
    model: row.model,
    tier: row.tier,
    task_id: row.task_id,
    claimed: row.claimed,
    actual_verify_exit: row.actual_verify_exit,
    scope_verdict: row.scope_verdict,
    timestamp: Math.round(row.at * 1000) / 1e6,
    role_verdict: row.role_verdict,
    tokens: row.input + row.output || null,
    endpoint: row.endpoint,
    task_slug: /^(.+):[0-9a-f]{16}$/.exec(row.task_id)?.[1] ?? null,
    id: row.id,
    title: row.title,
    reply_fault: row.reply_fault,
    standing: Boolean(row.standing),
    stopping: Boolean(row.stopping),
    first_try: Boolean(row.first_try),
    escalated: Boolean(row.escalated),
    calls: row.calls,
    cached_tokens: row.cached,
    output_tokens: row.output,
    usd: row.usd,
    ms: row.ms,
    evidence: row.evidence,
    footer: row.footer,
    ...readAudit(row),
    shares: readShares(row.shares),
  };
}

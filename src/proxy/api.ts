// The shapes of the management API. They check requests, type the client, and make /openapi.json.
import * as z from "zod";
import { KEY_HEADERS } from "../fleet/key-header.ts";
import { priceSchema } from "../fleet/price-schema.ts";
import { KEY_KINDS, PERIODS } from "../ledger/keys.ts";
import { auditFields } from "../ledger/outcome-audit.ts";
import { CLAIMS } from "../rules/claim.ts";
import { REPLY_FAULTS, ROLE_VERDICTS, SCOPE_VERDICTS } from "../rules/stop.ts";
import { HALT_CAUSES, TASK_STATES } from "../rules/task-state.ts";
import { RUNGS, TIERS } from "../rules/tiers.ts";
import { PROTOCOL_NAMES } from "../wire/protocol.ts";
import { isName, NAME_RULE } from "./task-id.ts";

const name = z.string().refine(isName, NAME_RULE);
const tokens = z.int().positive();
const epochSeconds = z.number().describe("Seconds since the epoch");
const claim = z.enum(CLAIMS);
const scopeVerdict = z.enum(SCOPE_VERDICTS);
const roleVerdict = z.enum(ROLE_VERDICTS);
const replyFault = z.enum(REPLY_FAULTS).describe("What was wrong with the model's work, whatever the exit code");
const caps = { cap_tokens: z.int().nonnegative().nullish(), cap_usd: z.number().nonnegative().nullish() };

export const taskDeclaration = z.strictObject({
  title: z.string().max(500).nullish(),
  context_window: tokens.nullish(),
  output_ceiling: tokens.nullish(),
  min_tier: z.enum(TIERS).nullish(),
  ...caps,
}).describe("A field that is left out keeps its value, and null clears it");

export const outcomeReport = z.strictObject({
  task_id: name,
  actual_verify_exit: z.int().nullable().describe("Null when the command was not run"),
  scope_verdict: scopeVerdict.nullish(),
  role_verdict: roleVerdict.nullish(),
  reply_fault: replyFault.nullish(),
  model: name.nullish().describe(
    "A model, or an endpoint's name or alias. By default, from the attempt's calls",
  ),
  claimed: claim.nullish().describe("By default, from the model's last footer"),
  evidence: z.string().nullish().describe("The last 4 KB are kept, and only for a failure or with no_verdict"),
  ...auditFields.partial().shape,
  id: name.nullish().describe("An outcome that is sent again with the same id counts once"),
});

const spend = z.object({
  cap_tokens: z.int().nullable(),
  cap_usd: z.number().nullable(),
  spent_tokens: z.int(),
  spent_usd: z.number(),
  unpriced_tokens: z.int().describe("The part of spent_tokens that had no price, and so is not in spent_usd"),
  reserved_tokens: z.int(),
  reserved_usd: z.number(),
});

const work = {
  calls: z.int(),
  tokens: z.int(),
  usd: z.number().nullable().describe("Null when the endpoint has no price"),
};

export const outcomeView = z.object({
  id: z.string(),
  timestamp: epochSeconds,
  model: z.string().describe("`unknown` when the attempt made no call and the outcome named no model"),
  tier: z.string(),
  endpoint: z.string().nullable(),
  claimed: claim,
  actual_verify_exit: z.int().nullable(),
  scope_verdict: scopeVerdict.nullable(),
  role_verdict: roleVerdict.nullable(),
  reply_fault: replyFault.nullable(),
  ...auditFields.shape,
  passed: z.boolean(),
  failure: z.string().nullable().describe("Why this counts as a failure"),
  standing: z.boolean().describe("A failure that no pass or reset has cleared"),
  escalated: z.boolean(),
  ...work,
  shares: z.array(z.object({ model: z.string(), tier: z.string(), endpoint: z.string().nullable(), ...work }))
    .nullable().describe("What each model used, if the attempt called more than one"),
  evidence: z.string().nullable(),
  footer: z.string().nullable(),
});

export const taskSummary = z.object({
  task_id: z.string(),
  title: z.string().nullable(),
  context_window: z.int().nullable(),
  output_ceiling: z.int().nullable(),
  min_tier: z.enum(TIERS).nullable(),
  ...spend.shape,
  updated_at: epochSeconds,
  outcome_count: z.int(),
  state: z.enum(TASK_STATES),
  reason: z.string().describe("Why it is in that state"),
  halt: z.object({ cause: z.enum(HALT_CAUSES), message: z.string() }).nullable()
    .describe("Why its last call was refused, if nothing has happened since"),
  models: z.array(z.string()).describe("Those that have worked on it, the latest last"),
  next: z.object({
    action: z.enum(["done", "continue", "escalate-tier", "human-report"]),
    model: z.string().nullable().describe("The model that failed last"),
    failures: z.int().describe("Its standing failures"),
    target_tier: z.enum(RUNGS).nullable(),
    message: z.string(),
  }),
});

export const taskView = taskSummary.extend({
  attempt: z.array(
    z.object({
      model: z.string(),
      tier: z.string(),
      endpoint: z.string(),
      claimed: claim.nullable(),
      footer: z.string().nullable(),
      ...work,
    }),
  )
    .describe("Each model's calls since the last outcome"),
  outcomes: z.array(outcomeView).describe("The latest 50, oldest first"),
  human_report: z.string().nullable().describe("Markdown, when the next action is human-report"),
  leads: z.array(z.string()).describe("What the human report says to look at"),
});

export const workEnd = z.strictObject({
  unchanged: z.boolean().default(false).describe("No file has changed since the last outcome, so its verdict holds"),
});

const day = z.iso.date("takes a date such as 2026-03-01").optional();

export const taskFilter = z.object({
  q: z.string().max(500).optional().describe("Words that must all be in the title or the id"),
  state: z.enum(["needs-person", ...TASK_STATES]).optional(),
  model: z.string().max(200).optional().describe("A model that has worked on the task"),
  from: day.describe("The first UTC day on which the task's last activity may fall"),
  to: day.describe("The last such day"),
});

export const taskListQuery = taskFilter.extend({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  offset: z.coerce.number().int().min(0).default(0),
  stopped: z.stringbool().default(false).describe("Only tasks on which a model has failed twice"),
});

export const taskList = z.object({ tasks: z.array(taskSummary) });
export const outcomeReceipt = z.object({ duplicate: z.boolean(), outcome: outcomeView, task: taskView });

export const endpointList = z.object({
  endpoints: z.array(
    z.object({ name: z.string(), tier: z.enum(TIERS), max_context: z.int().nullable(), summary: z.string() }),
  ),
  roles: z.record(z.string(), z.array(z.string())).describe(
    "The endpoints that serve each role, in order of preference",
  ),
});

export const endpointDetail = z.object({
  name: z.string(),
  tier: z.enum(TIERS),
  base_url: z.string().describe("Without any credential or query"),
  model: z.string(),
  protocols: z.array(z.enum(PROTOCOL_NAMES)),
  aliases: z.array(z.string()),
  api_key_env: z.string().optional(),
  headers_env: z.record(z.string(), z.string()).optional(),
  auth: z.literal("passthrough").optional(),
  key_header: z.enum(KEY_HEADERS).optional(),
  price: priceSchema.optional(),
  max_in_flight: z.int().optional(),
  quirks: z.record(z.string(), z.unknown()),
  in_flight: z.int().describe("On the instance that answered"),
  cooldown: z.object({ reason: z.enum(["rationed", "down"]), until: epochSeconds }).nullable(),
});

export const registryUpload = z.strictObject({ text: z.string(), file: z.string().max(500).default("registry") });

export const keyRequest = z.strictObject({
  name: z.string().regex(/^[\w.@-]{1,64}$/, "takes up to 64 letters, digits and . _ - @"),
  kind: z.enum(KEY_KINDS).default("agent"),
  task_id: name.nullish().describe("The one task that the key may work on"),
  ...caps,
  period: z.enum(PERIODS).default("total").describe("Days and months are UTC's"),
}).refine(({ kind, task_id }) => kind === "agent" || !task_id, { path: ["task_id"], error: "binds only an agent key" });

export const keyView = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(KEY_KINDS),
  task_id: z.string().nullable(),
  period: z.enum(PERIODS),
  ...spend.shape,
  created_at: epochSeconds,
  revoked: z.boolean(),
});

export const keySecret = z.object({ key: z.string().describe("Shown this once; only its hash is stored") });
export const createdKey = keyView.extend(keySecret.shape);
export const keyList = z.object({ keys: z.array(keyView) });

export type TaskDeclaration = z.input<typeof taskDeclaration>;
export type OutcomeReport = z.input<typeof outcomeReport>;
export type OutcomeView = z.output<typeof outcomeView>;
export type OutcomeReceipt = z.output<typeof outcomeReceipt>;
export type TaskSummary = z.output<typeof taskSummary>;
export type TaskFilter = z.output<typeof taskFilter>;
export type TaskView = z.output<typeof taskView>;
export type EndpointList = z.output<typeof endpointList>;
export type EndpointDetail = z.output<typeof endpointDetail>;
export type KeyRequest = z.input<typeof keyRequest>;
export type KeyView = z.output<typeof keyView>;
export type CreatedKey = z.output<typeof createdKey>;

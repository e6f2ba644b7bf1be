// The first steps of a call: who is asking, for which task, and what for.
import type { Context } from "hono";
import { autoRole } from "../../fleet/classify.ts";
import { isRole, type Registry, type Role } from "../../fleet/registry.ts";
import { groupsOfRole, type Route, type RoutedTask, routePinned, routeRole } from "../../fleet/routing.ts";
import { withWindow } from "../../fleet/windows.ts";
import { type Admission, readAdmission } from "../../ledger/admission.ts";
import { SESSION_PREFIX } from "../../rules/session.ts";
import { isTier, type Tier, TIERS } from "../../rules/tiers.ts";
import { lastRequest } from "../../wire/prompt.ts";
import { badRequest } from "../../wire/refusal.ts";
import type { RequestBody } from "../../wire/request-body.ts";
import { checkGrant, checkTask, type Credentials, readCredentials, type RequestHeaders } from "../access.ts";
import { readBody } from "../body.ts";
import type { AppEnv } from "../services.ts";
import { checkedTaskId, headerTask, isName, isSubagent, sessionOf } from "../task-id.ts";
import type { Call } from "./call.ts";

/** What only dispatch needs. It is kept apart from the call so that a long stream does not hold its prompt. */
export interface CallRequest {
  body: RequestBody;
  /** Whose next request is likely to start as this one does. */
  caller: string;
  headers: RequestHeaders;
  /** With its `?`, or empty. */
  query: string;
  credentials: Credentials;
  admission: Admission;
  /** Absent for a pinned call. */
  role: Role | undefined;
  /** The tier at which the caller wants a role call to start. */
  startAt: Tier | undefined;
  /** The smallest window that the caller wants, which leaves room for the reply too. */
  minWindow: number;
  streaming: boolean;
}

export async function admit(call: Call, { req }: Context<AppEnv>): Promise<CallRequest> {
  const { services, protocol } = call;
  const headers = req.header();
  const credentials = readCredentials(services, headers);
  const namedTask = req.param("task") ?? headerTask(headers);
  call.task = checkedTaskId(namedTask ?? sessionOf(headers));

  if (services.ledger.isBehind && (call.task || credentials.keyHash)) await services.ledger.catchUp(call.at);
  const admission = await readState(call, credentials);
  checkTask(admission.grant, namedTask);
  call.task = admission.grant?.task_id ?? call.task;
  call.isSession = (admission.grant?.task_id ?? namedTask)?.startsWith(SESSION_PREFIX) ?? call.task !== undefined;
  call.isSubagent = isSubagent(headers);
  call.account = admission.grant?.account_id;
  call.isAdmitted = true;

  const caller = `${call.account} ${call.task}`;
  const body = services.recent.read(caller, await readBody(req.raw, services.maxBodyBytes));
  const { model, stream, [protocol.turnsField]: turns } = body.fields;
  if (typeof model !== "string" || !isName(model)) {
    throw badRequest("invalid_request", '"model" must name a role, an endpoint or a model. GET /v1/models lists them.');
  }
  call.requested = model;
  if (protocol.turnsField === "messages" && !Array.isArray(turns)) {
    throw badRequest("invalid_request", '"messages" must be a list.');
  }
  if (typeof (stream ?? false) !== "boolean") throw badRequest("invalid_request", '"stream" must be true or false.');
  const startAt = headers["x-anchor-tier"];
  if (startAt !== undefined && !isTier(startAt)) {
    throw badRequest("invalid_request", `x-anchor-tier takes one of: ${TIERS.join(", ")}.`);
  }
  const minWindow = Number(headers["x-anchor-min-window"] ?? 0);
  if (Number.isNaN(minWindow)) throw badRequest("invalid_request", "x-anchor-min-window takes a number of tokens.");

  let role = isRole(model) ? model : undefined;
  if (model === "auto") {
    const registry = await services.registry.current();
    role = autoRole(lastRequest(turns), (role) => groupsOfRole(registry, role).length > 0).role;
  }
  const queryStart = req.url.indexOf("?");
  return {
    body,
    caller,
    headers,
    query: queryStart < 0 ? "" : req.url.slice(queryStart),
    credentials,
    admission,
    role,
    startAt,
    minWindow,
    streaming: stream === true,
  };
}

/** The key and the task as the ledger has them now. */
export async function readState({ services, task }: Call, credentials: Credentials): Promise<Admission> {
  const admission = await readAdmission(services.ledger, { task, keyHash: credentials.keyHash, now: services.now() });
  checkGrant(credentials, admission.grant);
  return admission;
}

export function routeOf(call: Call, request: CallRequest, registry: Registry, task: RoutedTask): Route {
  const { role, startAt, minWindow } = request;
  const route = role
    ? routeRole(registry, role, task, startAt)
    : routePinned(registry, call.requested, call.protocol.name, task);
  return minWindow > 0 ? withWindow(route, minWindow) : route;
}

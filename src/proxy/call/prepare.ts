// Turns the caller's request into the one that a given endpoint gets, or refuses it for that endpoint.
import { asObject, type JsonObject } from "../../base/json.ts";
import { adaptCall } from "../../fleet/adapt.ts";
import type { Omission } from "../../fleet/quirks/omissions.ts";
import type { Target } from "../../fleet/routing.ts";
import type { Admission } from "../../ledger/admission.ts";
import { type OutcomeRow, selectFailures } from "../../ledger/outcomes.ts";
import { escalationNote } from "../../rules/failure-reports.ts";
import { isStopped } from "../../rules/stop.ts";
import type { ReplyAdapter } from "../../wire/adapter.ts";
import { chat } from "../../wire/chat.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { viewOutcomes } from "../task-views.ts";
import type { UpstreamRequest } from "../transport.ts";
import type { CallRequest } from "./admit.ts";
import type { Call } from "./call.ts";
import { addressRequest } from "./headers.ts";
import { applyLimits, type Learnt, type Sizes } from "./limits.ts";
import { sideChannel } from "./side-channel.ts";

/** What is known of a call before it is sent, and needed to read its reply. */
export interface ReplySetup extends Sizes {
  /** The protocol spoken to the endpoint. */
  protocol: Protocol;
  adapter: ReplyAdapter | undefined;
  streaming: boolean;
  hideUsage: boolean;
  /** The credentials that were sent, to be kept out of anything relayed. */
  secrets: string[];
}

/** An endpoint, and the state of the ledger in which it was chosen. */
export interface Choice {
  target: Target;
  admission: Admission;
  escalated: boolean;
  learnt: Learnt;
  omitted: readonly Omission[];
}

export interface Prepared {
  setup: ReplySetup;
  upstreamRequest: UpstreamRequest;
}

export async function prepare(
  call: Call,
  request: CallRequest,
  { target, admission, escalated, learnt, omitted }: Choice,
): Promise<Prepared> {
  const { endpoint } = target;
  const { quirks } = endpoint;
  const { role, streaming } = request;

  const noted = escalated ? await withEscalationNote(call, request.body.fields) : request.body.fields;
  const adapted = adaptCall(noted, { from: call.protocol, target, role, omitted });
  const { protocol } = adapted;
  const side = sideChannel(call, request, endpoint, protocol);
  const { body, sizes, dropped: unbounded } = await applyLimits(adapted.body, {
    protocol,
    target,
    admission,
    learnt,
    side,
    registry: call.services.registry,
  });
  call.dropped = [...adapted.dropped, ...unbounded];
  call.repairs = adapted.repairs;

  // A Chat stream reports its usage only when asked to.
  const streamOptions = asObject(body.stream_options);
  const addsUsage = protocol === chat && streaming && streamOptions.include_usage !== true;
  if (addsUsage && quirks.stream_usage !== false) body.stream_options = { ...streamOptions, include_usage: true };

  const { origin, path, headers, secrets } = addressRequest(call, request, endpoint, protocol);
  return {
    upstreamRequest: { origin, path, headers, body: request.body.encode(body) },
    setup: {
      protocol,
      adapter: adapted.adapter(sizes.promptTokens),
      streaming,
      hideUsage: addsUsage && call.protocol === chat,
      secrets,
      ...sizes,
    },
  };
}

/** The body with the last two failures of a stopped model attached. */
export async function withEscalationNote({ services, protocol, task }: Call, body: JsonObject): Promise<JsonObject> {
  const [failures] = await services.ledger.read<[OutcomeRow[]]>(selectFailures(task!, 20));
  const last = failures.filter(({ model }) => isStopped(failures, model)).slice(-2);
  return protocol.withNote(body, escalationNote(await viewOutcomes(last)));
}

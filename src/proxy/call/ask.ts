// Sends a call to one endpoint and reads as far as its first real output, up to which another could still take over.
import { messageOf } from "../../base/errors.ts";
import { asString, isObject, type JsonObject, parseJson } from "../../base/json.ts";
import { classifyFault, errorOf, type Fault, type UpstreamError } from "../../fleet/faults.ts";
import { promptTooLong, Refusal } from "../../wire/refusal.ts";
import { ReplyStream, type StreamEnd } from "../../wire/reply-stream.ts";
import { type Exchange, readAll, type UpstreamHead } from "../transport.ts";
import type { Call } from "./call.ts";
import { redact, relayedHeaders } from "./headers.ts";
import type { Prepared, ReplySetup } from "./prepare.ts";
import type { UpstreamCall } from "./upstream-call.ts";

const decoder = new TextDecoder();
/** A gateway gave up waiting, and the model behind it may still be at work. */
const GATEWAY_TIMEOUTS = [408, 504, 524];

interface Committed {
  upstream: UpstreamCall;
  setup: ReplySetup;
  head: UpstreamHead;
}

export type Answer =
  | Committed & { kind: "whole"; reply: JsonObject; text: string }
  | Committed & { kind: "stream"; stream: ReplyStream; exchange: Exchange };

export interface Setback {
  kind: "setback";
  fault: Fault;
  /** What to tell the caller if no other endpoint serves. */
  refusal: Refusal;
}

export async function ask(
  call: Call,
  upstream: UpstreamCall,
  { setup, upstreamRequest }: Prepared,
): Promise<Answer | Setback> {
  try {
    const exchange = upstream.send(upstreamRequest, setup);
    const head = await exchange.head;
    const isStream = setup.streaming && head.status === 200 && !head.headers["content-type"]?.includes("json");
    const committed = { upstream, setup, head };
    return await (isStream ? openStream(call, committed, exchange) : readWhole(call, committed, exchange));
  } catch (error) {
    call.throwIfLeft();
    return lostConnection(upstream, setup, error);
  }
}

async function readWhole(call: Call, committed: Committed, exchange: Exchange): Promise<Answer | Setback> {
  const { upstream, setup, head } = committed;
  const bytes = await readAll(exchange.read, call.services.maxBodyBytes);
  if (!bytes) return broken(upstream, "sent a reply past the size limit");
  upstream.hasAnswered = !GATEWAY_TIMEOUTS.includes(head.status);
  const text = decoder.decode(bytes);
  const reply = parseJson(text);
  if (head.status >= 400 || (isObject(reply) && reply.error)) return refused(call, committed, text);
  if (head.status >= 300) {
    return broken(upstream, "answered with a redirect, which Anchor does not follow. Check its base_url");
  }
  if (!isObject(reply) || !setup.protocol.readReply(reply, upstream.meter)) {
    return broken(upstream, `sent something that is not a ${setup.protocol.name} reply`);
  }
  if (upstream.meter.breakdown) return broken(upstream, upstream.meter.breakdown);
  upstream.meter.finished = true;
  return { kind: "whole", upstream, setup, head, reply, text };
}

async function openStream(call: Call, committed: Committed, exchange: Exchange): Promise<Answer | Setback> {
  const { upstream, setup, head } = committed;
  const stream = new ReplyStream({
    upstream: setup.protocol,
    caller: call.protocol,
    meter: upstream.meter,
    adapter: setup.adapter?.stream(),
    hideUsage: setup.hideUsage,
  });
  while (stream.outputs === 0 && !stream.end) stream.feed(await exchange.read());
  if (stream.outputs === 0 && stream.end!.kind !== "complete") return failedStream(call, committed, stream.end!);
  upstream.sawOutput();
  return { kind: "stream", upstream, setup, head, stream, exchange };
}

export function failedStream(call: Call, committed: Committed, end: Exclude<StreamEnd, { kind: "complete" }>): Setback {
  committed.upstream.hasAnswered = end.kind === "error" || committed.upstream.meter.breakdown !== undefined;
  return end.kind === "error"
    ? refused(call, committed, JSON.stringify(end.event))
    : broken(committed.upstream, end.reason);
}

export function lostConnection(upstream: UpstreamCall, { secrets }: ReplySetup, error: unknown): Setback {
  const refusal = error instanceof Refusal ? error : upstream.stoppedFor;
  if (refusal) return { kind: "setback", fault: { kind: "rejected" }, refusal };
  if (upstream.timedOutAfter === undefined) {
    const cause = redact(messageOf(error), secrets);
    const advice = /certificate/i.test(cause)
      ? "If your own CA signed its certificate, name that CA's file in NODE_EXTRA_CA_CERTS"
      : 'Check that it is running, with "anchor fleet list"';
    return broken(upstream, `cannot be reached or dropped the connection (${cause}). ${advice}`);
  }
  const message =
    `Endpoint "${upstream.target.endpoint.name}" gave no output for ${upstream.timedOutAfter} s. If it is only slow, raise its timeout quirk.`;
  return {
    kind: "setback",
    fault: { kind: "busy" },
    refusal: new Refusal({ status: 504, code: "upstream_timeout", message }),
  };
}

function broken({ target }: UpstreamCall, what: string): Setback {
  const refusal = new Refusal({
    status: 502,
    code: "upstream_failed",
    message: `Endpoint "${target.endpoint.name}" ${what}.`,
  });
  return { kind: "setback", fault: { kind: "transient" }, refusal };
}

function refused(call: Call, { upstream, setup, head }: Committed, text: string): Setback {
  const clean = redact(text, setup.secrets);
  const error: UpstreamError = { ...head, body: parseJson(clean) ?? clean };
  const fault = classifyFault(error, call.services.now());
  const details = errorOf(error.body);
  const said = (asString(details.message) || clean).slice(0, 2000);
  const message = `Endpoint "${upstream.target.endpoint.name}" answered: ${said || `status ${head.status}`}`;

  if (fault.kind === "overflow") {
    const window = fault.window ?? setup.window;
    const prompt = fault.prompt ?? setup.promptTokens;
    const sizes = window && prompt > window ? `${prompt} tokens > ${window} maximum` : `about ${prompt} tokens`;
    return { kind: "setback", fault, refusal: promptTooLong(`${sizes}. ${message}`) };
  }
  const isRelayable = head.status >= 400 && setup.protocol === call.protocol && isObject(error.body);
  const refusal = new Refusal({
    status: head.status >= 400 ? head.status : fault.kind === "rejected" ? 400 : 502,
    code: /^[\w.-]{1,64}$/.test(asString(details.code)) ? asString(details.code) : "upstream_error",
    // Inside a stream there is no status, so the type is all that tells a client whether to retry.
    type: head.status === 200 && setup.protocol === call.protocol && asString(details.type).endsWith("_error")
      ? asString(details.type)
      : undefined,
    message,
    headers: relayedHeaders(head.headers),
    relayed: isRelayable ? error.body : undefined,
  });
  return { kind: "setback", fault, refusal };
}

// Asking a model, through the proxy.
import { EventSourceParserStream } from "eventsource-parser/stream";
import { asObject, asObjects, asString, parseJson } from "../base/json.ts";
import { endsInRepetition } from "../rules/loops/repetition.ts";
import type { Tier } from "../rules/tiers.ts";
import { chat } from "../wire/chat.ts";
import { Meter } from "../wire/meter.ts";
import type { CallVerdict } from "../wire/refusal.ts";
import { type ProxyClient, ProxyError, taskPrefix } from "./client.ts";

/** More repetition than any file that a model would be asked to write out. */
const RUNAWAY_CHARACTERS = 8000;

/** Room for a long file, or for a reasoning model's thoughts. The proxy lowers it to what the window leaves. */
const DEFAULT_OUTPUT_CAP = 16_384;
/** A reply that ends this near to the cap was cut by it. Not every server counts all that its model wrote. */
const NEAR_CAP = { share: 0.1, tokens: 1000 };

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ModelRequest {
  /** A role, or a name to pin. */
  model: string;
  messages: ChatMessage[];
  task?: string;
  /** Where a role call starts, in place of the role's own tiers. */
  tier?: Tier;
  /** The most tokens that the reply may have. */
  outputCap?: number;
  /** Passes over the endpoints whose window is smaller, if the tier has another. */
  minWindow?: number;
  signal?: AbortSignal;
  /** Called as the reply grows, with its text so far. */
  onText?(text: string, place: Place): void;
}

interface Place {
  endpoint: string;
  tier: Tier;
}

export interface ModelReply extends Place {
  text: string;
  /** `length` means that the reply was cut off: by the output cap, or here because it only repeated itself. */
  finishReason: string;
  verdict: CallVerdict;
  /** The output cap that cut the reply off, if that was Anchor's and not the server's own. */
  cutAt: number | undefined;
  /** As the endpoint reported them, and 0 where it did not. The task's outcomes hold the ledger's own figures. */
  tokens: { input: number; output: number };
}

/** Streams, so that a slow model cannot time the connection out. A refusal or a cut stream throws a `ProxyError`. */
export async function askModel(client: ProxyClient, request: ModelRequest): Promise<ModelReply> {
  const { outputCap = DEFAULT_OUTPUT_CAP } = request;
  const response = await post(client, request, "/v1/chat/completions", {
    max_tokens: outputCap,
    stream: true,
    stream_options: { include_usage: true },
  });
  const meter = new Meter();
  const reply = {
    ...placeOf(response),
    verdict: response.headers.get("x-anchor-verdict") as CallVerdict,
    finishReason: "",
  };
  let loweredCap = Number(response.headers.get("x-anchor-output-cap"));
  // When the headers went out before an endpoint had answered, a comment says which one did.
  const onComment = (comment: string): void => {
    const [, endpoint, tier, verdict, cap] =
      /^anchor endpoint=(\S+) tier=(\S+) verdict=(\S+)(?: output-cap=(\d+))?/.exec(comment) ?? [];
    if (!endpoint) return;
    Object.assign(reply, { endpoint, tier, verdict });
    loweredCap = Number(cap);
  };
  let isComplete = false;
  let lookedAt = 0;
  try {
    for await (
      const { data } of response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(
        new EventSourceParserStream({ onComment }),
      )
    ) {
      const event = asObject(parseJson(data));
      if (chat.readEvent(event, meter) === "error") throw streamError(asObject(event.error));
      reply.finishReason ||= asString(asObjects(event.choices)[0]?.finish_reason);
      isComplete = data === "[DONE]";
      const { text } = meter;
      request.onText?.(text, reply);
      if (text.length < lookedAt + RUNAWAY_CHARACTERS / 4) continue;
      lookedAt = text.length;
      if (endsInRepetition(text, RUNAWAY_CHARACTERS)) {
        reply.finishReason = "length";
        isComplete = true;
        break;
      }
    }
  } catch (error) {
    if (error instanceof ProxyError || request.signal?.aborted) throw error;
  } finally {
    await client.settled();
  }
  if (!isComplete) {
    throw new ProxyError("The connection to the proxy broke before the reply was complete.", {
      status: 0,
      code: "unreachable",
    });
  }
  const { input = 0, output = 0 } = meter.reported;
  const cap = loweredCap || outputCap;
  const hasReachedCap = output > 0 ? cap - output <= Math.max(cap * NEAR_CAP.share, NEAR_CAP.tokens) : loweredCap > 0;
  const cutAt = reply.finishReason === "length" && hasReachedCap ? cap : undefined;
  return { ...reply, text: meter.text, cutAt, tokens: { input, output } };
}

/** The prompt's size as the budget gate counts it, and the window that it would be held to. It is refused as a call would be. */
export async function measure(
  client: ProxyClient,
  request: ModelRequest,
): Promise<Place & { tokens: number; window: number | undefined }> {
  const response = await post(client, request, "/v1/messages/count_tokens", {});
  return {
    ...placeOf(response),
    tokens: (await response.json()).input_tokens,
    window: Number(response.headers.get("x-anchor-window")) || undefined,
  };
}

function post(
  client: ProxyClient,
  { model, messages, task, tier, minWindow, signal }: ModelRequest,
  path: string,
  fields: object,
): Promise<Response> {
  return client.fetch((task ? taskPrefix(task) : "") + path, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      ...(tier && { "x-anchor-tier": tier }),
      ...(minWindow && { "x-anchor-min-window": String(minWindow) }),
    },
    body: JSON.stringify({ model, messages, ...fields }),
    signal,
  });
}

function placeOf({ headers }: Response): Place {
  return { endpoint: headers.get("x-anchor-endpoint") ?? "", tier: headers.get("x-anchor-tier") as Tier };
}

const VERDICT_OF_CODE: Record<string, CallVerdict> = {
  capacity: "capacity",
  spend_reserved: "capacity",
  context_length_exceeded: "failed-budget",
  should_stop: "should-stop",
  human_report: "human-report",
  spend_cap: "spend-cap",
};

/**
 * The error that a stream's error event stands for. A refusal that came after the headers had gone carries its verdict
 * only in its code.
 */
function streamError(error: Readonly<Record<string, unknown>>): ProxyError {
  const code = asString(error.code);
  const verdict = VERDICT_OF_CODE[code];
  return new ProxyError(asString(error.message), {
    status: 502,
    code,
    headers: new Headers(verdict && { "x-anchor-verdict": verdict }),
  });
}

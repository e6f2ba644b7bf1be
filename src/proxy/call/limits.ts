// Holds a request to the window, the task's ceiling and the spend caps, by lowering its output cap or refusing it.
import type { JsonObject } from "../../base/json.ts";
import type { Target } from "../../fleet/routing.ts";
import { HOW_TO_RAISE_OLLAMA } from "../../fleet/summary.ts";
import { wouldFit } from "../../fleet/windows.ts";
import type { Admission } from "../../ledger/admission.ts";
import type { Held } from "../../ledger/reservations.ts";
import { fitBudget, tightest } from "../../rules/budget.ts";
import type { ReservationRequest } from "../../rules/spend.ts";
import { NATIVE_CAP, requestedCap, withCap } from "../../wire/output-cap.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { badRequest, promptTooLong } from "../../wire/refusal.ts";
import type { Services } from "../services.ts";
import { checkOllamaWindow, isOllama, mayBeCut } from "./ollama.ts";
import type { SideChannel } from "./side-channel.ts";
import { capsOn, claimOn, sizeCall, withBoundedCost } from "./spend-cap.ts";

/** For a capped call that names no output cap. All that is left could be more than the model allows, which providers refuse. */
const DEFAULT_CAP = 16_384;
/** Messages requires a cap, which a translated call may lack. Every current Claude takes this much. */
const MESSAGES_CAP = 32_000;
/** OpenAI's reasoning models refuse `max_tokens`, on Azure under any name. Mistral refuses the other field. */
const OPENAI_MODEL = /^(gpt-[5-9]|o\d)/;
const OPENAI_URL = /^https:\/\/(api\.openai|[^/]+\.openai\.azure)\.com\//;
const MISTRAL_URL = /^https:\/\/\w+\.mistral\.ai\//;

/** What a call has learnt from its earlier tries. */
export interface Learnt {
  held: Held;
  /** By endpoint: the output cap that it said it would take. */
  outputRoom: Map<string, number>;
}

export interface Sizes {
  promptTokens: number;
  window: number | undefined;
  /** As it is sent. */
  outputCap: number | undefined;
  /** Anchor set the output cap, below what the caller and the model allow. */
  isCapLowered: boolean;
  /** Present where a spend cap applies. */
  claim: ReservationRequest | undefined;
  /** The provider would go on with the reply if the connection closed. */
  runsOn: boolean;
}

interface Setting {
  protocol: Protocol;
  target: Target;
  admission: Admission;
  learnt: Learnt;
  side: SideChannel;
  registry: Services["registry"];
}

export async function applyLimits(
  request: JsonObject,
  { protocol, target, admission, learnt, side, registry }: Setting,
): Promise<{ body: JsonObject; sizes: Sizes; dropped: string[] }> {
  const { quirks, price, name } = target.endpoint;
  const { task } = admission;
  if (request.background === true && !request.stream) {
    throw badRequest(
      "invalid_request",
      'Anchor can neither fetch nor meter a reply made in the background. Set "stream", or leave "background" out.',
    );
  }
  const caps = capsOn(admission, price);
  let { body, dropped } = caps.length > 0 ? withBoundedCost(request) : { body: request, dropped: [] };

  const texts = protocol.prompt(body);
  let field = protocol.name === "chat" ? capFieldOf(target) : undefined;
  let loadedWindow: number | undefined;
  const isLong = mayBeCut(texts);
  if ((isLong || field || "max_completion_tokens" in body) && await isOllama(target.endpoint, side)) {
    // Ollama ignores the other name, which would leave a reply uncapped.
    if (protocol.name === "chat") field = "max_tokens";
    if (isLong) loadedWindow = await checkOllamaWindow(body, { protocol, target, side });
  }

  const asked = requestedCap(body, protocol);
  const window = tightest(quirks.max_context, task.context_window, loadedWindow);
  const output = tightest(
    asked && Math.max(asked, quirks.min_completion_tokens ?? 0),
    // Ollama also drops the start of the prompt to make room for a reply that outgrows the window.
    loadedWindow,
    task.output_ceiling,
    learnt.outputRoom.get(name),
  );
  const fit = await fitBudget(texts, { window, output, model: target.model });
  const { prompt } = fit;
  if (!fit.fits) {
    const advice = [
      "Anchor never truncates: shorten the prompt or split the task.",
      loadedWindow && HOW_TO_RAISE_OLLAMA,
      !loadedWindow && prompt <= (task.context_window ?? Infinity) && wouldFit(await registry.current(), prompt),
    ];
    throw promptTooLong(`${prompt} tokens > ${window} maximum. ${advice.filter(Boolean).join(" ")}`);
  }

  let cap = fit.output;
  if (caps.length > 0) cap ??= defaultCap(DEFAULT_CAP, prompt, window);
  if (protocol.name === "messages") cap ??= defaultCap(quirks.max_output ?? MESSAGES_CAP, prompt, window);
  cap &&= tightest(cap, quirks.max_output);
  // To Anthropic, 0 asks for a cache warm-up. Other servers may read it as no limit.
  const smallest = asked === 0 && protocol.name === "messages" ? 0 : protocol.smallestCap;
  let claim: ReservationRequest | undefined;
  if (caps.length > 0) {
    const exposure = await sizeCall(body, { protocol, target, side, estimate: prompt });
    const wanted = Math.max(cap!, smallest);
    claim = claimOn(caps, exposure, { wanted, smallest, price, held: learnt.held });
    cap = claim.cap;
  }

  if (cap !== undefined && (cap !== asked || claim || field || NATIVE_CAP in body)) {
    cap = Math.max(cap, smallest);
    body = withCap(body, { protocol, cap, field });
  }
  const isCapLowered = cap !== undefined && cap < (tightest(asked, quirks.max_output) ?? Infinity);
  const runsOn = !body.stream || body.background === true;
  return { body, dropped, sizes: { promptTokens: prompt, window, outputCap: cap, isCapLowered, claim, runsOn } };
}

function defaultCap(most: number, prompt: number, window = Infinity): number {
  return Math.min(most, Math.floor((window - prompt) / 2));
}

/** The one name under which a Chat endpoint takes the output cap, if it is particular. */
function capFieldOf({ model, endpoint: { quirks, base_url } }: Target): string | undefined {
  if (quirks.output_cap_field) return quirks.output_cap_field;
  if (OPENAI_MODEL.test(model) || OPENAI_URL.test(base_url)) return "max_completion_tokens";
  return MISTRAL_URL.test(base_url) ? "max_tokens" : undefined;
}

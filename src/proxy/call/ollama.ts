// Ollama cuts a prompt that is past its window and answers 200, so it is asked beforehand what it would keep.
import { asCount, asObject, asObjects, asString, type JsonObject } from "../../base/json.ts";
import type { Endpoint } from "../../fleet/registry.ts";
import type { Target } from "../../fleet/routing.ts";
import { HOW_TO_RAISE_OLLAMA } from "../../fleet/summary.ts";
import type { Prompt } from "../../rules/budget.ts";
import { isFree } from "../../rules/price.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { promptTooLong, Refusal } from "../../wire/refusal.ts";
import { translate } from "../../wire/translate/index.ts";
import type { SideChannel } from "./side-channel.ts";

const ANSWER_TIMEOUT_MS = 3000;
const LOAD_TIMEOUT_MS = 300_000;
/** Another server may take an address over, so an answer is not kept for good. */
const REMEMBER_MS = 60_000;
/** In any script, this fits the smallest window that Ollama gives by itself. */
const SHORT_PROMPT_CHARACTERS = 500;
/** Ollama only relays these, to a service that refuses what does not fit. */
const CLOUD_MODEL = /[:-]cloud$/;

const known = new WeakMap<Endpoint, { isOllama: boolean; until: number }>();

export function mayBeCut({ texts, overhead }: Prompt): boolean {
  return texts.reduce((length, text) => length + text.length, overhead) > SHORT_PROMPT_CHARACTERS;
}

/** Asks the server, because `--upstream` and a registry written by hand do not say. */
export async function isOllama(endpoint: Endpoint, side: SideChannel): Promise<boolean> {
  const last = known.get(endpoint);
  if (last && performance.now() < last.until) return last.isOllama;
  const { base_url, price } = endpoint;
  if (base_url.startsWith("https:") && price && !isFree(price)) return false;
  const answer = await side.ask("../api/ps", { timeoutMs: ANSWER_TIMEOUT_MS });
  const isOllama = Array.isArray(answer?.models);
  if (answer) known.set(endpoint, { isOllama, until: performance.now() + REMEMBER_MS });
  return isOllama;
}

/** Refuses a prompt that Ollama would cut, and otherwise gives the window that the model was loaded with. */
export async function checkOllamaWindow(
  body: JsonObject,
  { protocol, target, side }: { protocol: Protocol; target: Target; side: SideChannel },
): Promise<number | undefined> {
  const { model, endpoint } = target;
  if (CLOUD_MODEL.test(model)) return undefined;
  // A template that shows only the last turn loses the first of any conversation, which is not a matter of size.
  const isCut = await losesFirstTurn(asChat(body, protocol, model), side) &&
    !await losesFirstTurn({ model, messages: [{ role: "user", content: "Hi" }] }, side);

  const loaded = asObjects((await side.ask("../api/ps", { timeoutMs: ANSWER_TIMEOUT_MS }))?.models);
  const entry = loaded.find(({ name }) => [model, `${model}:latest`].includes(asString(name)));
  const window = asCount(entry?.context_length) || undefined;
  if (!isCut) return window;
  const size = window ? `${window} tokens` : "the window";
  throw promptTooLong(
    `it is past ${size} that Ollama gives endpoint "${endpoint.name}", and Ollama would cut it. ${HOW_TO_RAISE_OLLAMA}`,
  );
}

/** Only Ollama's Chat route renders a prompt. Its others turn a request into Chat too. */
function asChat(body: JsonObject, protocol: Protocol, model: string): JsonObject {
  if (protocol.name === "chat") return body;
  try {
    return translate(body, { from: protocol.name, to: "chat", model }).body;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { model, messages: [{ role: "user", content: protocol.prompt(body).texts.join("\n") }] };
  }
}

/**
 * Has Ollama render the prompt with a short turn in front, which takes milliseconds and runs no model. It drops the
 * oldest turns first, so that one is there only if all the rest fits, by the model's own tokenizer and template.
 */
async function losesFirstTurn(body: JsonObject, side: SideChannel): Promise<boolean> {
  const mark = crypto.randomUUID().slice(0, 8);
  const turns = asObjects(body.messages);
  const start = Math.max(0, turns.findIndex(({ role }) => role !== "system"));
  const post = {
    ...body,
    messages: turns.toSpliced(start, 0, { role: "user", content: mark }),
    stream: false,
    stream_options: undefined,
    // A version that does not know the next field runs the model.
    max_tokens: 1,
    _debug_render_only: true,
  };
  const answer = await side.ask("chat/completions", { post, timeoutMs: LOAD_TIMEOUT_MS });
  const rendered = asString(asObject(answer?._debug_info).rendered_template);
  return rendered !== "" && !rendered.includes(mark);
}

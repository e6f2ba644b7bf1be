// Sizes a prompt to the window of the endpoints that may get it.
import { roughTokens } from "../base/tokens.ts";
import { PROMPT_SHARE, tightest } from "../rules/budget.ts";
import { measure, type ModelRequest } from "./chat.ts";
import type { ProxyClient } from "./client.ts";

export interface Sizing {
  client: ProxyClient;
  /** Every window that the call could be held to. */
  windows: (number | null | undefined)[];
  /** The request as it will be sent, where that differs. */
  asSent?(request: ModelRequest): ModelRequest;
}

const MAX_TRIES = 4;
/** `build` counts roughly, so each try aims a little low, and is corrected until it has filled this much. */
const AIM = 0.97;
const FULL_ENOUGH = 0.9;

/**
 * The fullest prompt that leaves room for a reply. `build` puts about `room` tokens of code into it. `isFull` means
 * that even with none there is no such room.
 */
export async function fitToWindow<Built extends { request: ModelRequest }>(
  { client, windows, asSent = (request) => request }: Sizing,
  build: (room: number) => Promise<Built>,
): Promise<Built & { isFull: boolean }> {
  const whole = await build(Infinity);
  const rough = roughTokens(whole.request.messages.map(({ content }) => content));
  // A close count loads the tokenizer, which takes longer than all the rest of a step.
  if (rough * 3 < (tightest(...windows) ?? Infinity)) return { ...whole, isFull: false };

  const sizeOf = ({ request }: Built): ReturnType<typeof measure> => measure(client, asSent(request));
  const fitted = (built: Built, tokens: number): Built & { isFull: boolean } => (
    { ...built, request: { ...built.request, minWindow: Math.ceil(tokens / PROMPT_SHARE) }, isFull: false }
  );
  const { tokens, window = Infinity } = await sizeOf(whole);
  if (tokens < window * PROMPT_SHARE) return fitted(whole, tokens);

  const bare = await build(0);
  const { tokens: fixed } = await sizeOf(bare);
  const free = window * PROMPT_SHARE - fixed;
  let best = { built: bare, added: 0 };
  for (let room = free, tries = 0; tries < MAX_TRIES && best.added < free * FULL_ENOUGH; tries++) {
    const built = await build(room);
    const added = (await sizeOf(built)).tokens - fixed;
    // More room has brought no more code.
    if (added <= best.added) break;
    if (added < free) best = { built, added };
    room *= AIM * free / added;
  }
  return free > 0 ? fitted(best.built, fixed + best.added) : { ...bare, isFull: true };
}

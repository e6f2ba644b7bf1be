// The path of one model call: admit → follow → dispatch (route, pick, prepare, reserve, ask) → relay → record.
import type { Context } from "hono";
import { messageOf } from "../../base/errors.ts";
import type { AdmittedTask } from "../../ledger/admission.ts";
import { noteCallInFlight } from "../../ledger/tasks.ts";
import { RUNNING_FOR_MS } from "../../rules/task-state.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { refusalResponse } from "../errors.ts";
import type { AppEnv, Services } from "../services.ts";
import { admit } from "./admit.ts";
import { Call } from "./call.ts";
import { followConversation } from "./conversation.ts";
import { dispatch } from "./dispatch.ts";
import { relayStream, relayWhole } from "./relay.ts";

const FIRST_BEAT_MS = 1000;
const BEAT_EVERY_MS = RUNNING_FOR_MS / 2;

export async function serveCall(context: Context<AppEnv>, services: Services, protocol: Protocol): Promise<Response> {
  const call = new Call(services, protocol, context.env);
  call.watch(context.req.raw.signal);
  try {
    const request = await admit(call, context);
    await followConversation(call, request);
    if (call.task) call.stopHeartbeat = startHeartbeat(call, request.admission.task);
    const answer = dispatch(call, request);
    return await (request.streaming ? relayStream(call, answer) : relayWhole(call, await answer));
  } catch (error) {
    const refusal = await call.fail(error);
    Object.assign(refusal.headers, call.placeHeaders());
    return refusalResponse(refusal);
  }
}

/**
 * A call is recorded when it ends. So that its task reads as running meanwhile, a long one says that it is still there.
 * A task whose calls follow each other closely costs no write. Gives the function that stops it.
 */
function startHeartbeat(call: Call, { current }: AdmittedTask): () => void {
  const { ledger, log, now } = call.services;
  // In whole seconds, as Deno keeps a list of timers for each length.
  const due = current ? Math.floor((current.at + BEAT_EVERY_MS - now()) / 1000) * 1000 : 0;
  let timer = setTimeout(beat, Math.max(FIRST_BEAT_MS, Math.min(due, BEAT_EVERY_MS)));

  function beat(): void {
    timer = setTimeout(beat, call.target ? BEAT_EVERY_MS : FIRST_BEAT_MS);
    if (!call.target) return;
    noteCallInFlight(ledger, call.identity(), now()).catch((error) => log(`call not noted: ${messageOf(error)}`));
  }
  return () => clearTimeout(timer);
}

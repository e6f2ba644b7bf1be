// Finds an endpoint that will serve the call: the best one that is free, else the next, else a near reset, else a refusal.
import { messageOf } from "../../base/errors.ts";
import { saveCooldown } from "../../ledger/cooldowns.ts";
import type { Others } from "../../ledger/reservations.ts";
import { Refusal } from "../../wire/refusal.ts";
import { type CallRequest, readState, routeOf } from "./admit.ts";
import { type Answer, ask, type Setback } from "./ask.ts";
import type { Call } from "./call.ts";
import { type Choice, prepare, type Prepared } from "./prepare.ts";
import { Rejections } from "./rejections.ts";
import { Reservation } from "./reservation.ts";
import { type Obstacle, Search } from "./search.ts";
import { SpendQueue } from "./spend-queue.ts";
import { UpstreamCall } from "./upstream-call.ts";

const POLL_MS = 25;
/** How often a call is sent again with the smaller output cap that its endpoint asks for. */
const MAX_LOWERINGS = 5;

type NoRoom = { kind: "no-room" } & Others;

export async function dispatch(call: Call, request: CallRequest): Promise<Answer> {
  const { services } = call;
  const search = new Search(call, request.credentials);
  const queue = new SpendQueue(call);
  const rejections = new Rejections(call, request);
  const outputRoom = new Map<string, number>();
  let lowerings = 0;

  // The ledger is read again before every further try, as a failure may have been recorded meanwhile.
  for (let admission = request.admission;; admission = await readState(call, request.credentials)) {
    const route = routeOf(call, request, await services.registry.current(), admission.task);
    const step = search.next(route, admission);
    if (step.kind === "refuse") throw step.refusal;
    if (step.kind === "wait") {
      await waitUntil(call, step.isOver);
      continue;
    }

    const { target } = step;
    call.target = target;
    call.verdict = route.escalated ? "escalated" : step.rerouted ? "rerouted" : "ok";
    const upstream = call.upstream = new UpstreamCall(services, target, call.task);
    const learnt = { held: queue.held, outputRoom };
    const choice = { target, admission, escalated: route.escalated, learnt, omitted: rejections.omittedAt(target) };
    const result = await tryEndpoint(call, request, upstream, choice);
    if (result.kind === "whole" || result.kind === "stream") {
      services.recent.keep(request.caller, request.body);
      return result;
    }

    call.upstream = undefined;
    await abandon(upstream);
    if (result.kind === "no-room") {
      const { name, max_in_flight = Infinity } = target.endpoint;
      if (result.inFlight >= max_in_flight) services.load.noteFull(name);
      else await queue.wait(result.held);
      continue;
    }
    const room = result.kind === "setback" && result.fault.kind === "rejected" ? result.fault.outputRoom : undefined;
    if (room && room < (outputRoom.get(target.endpoint.name) ?? Infinity) && ++lowerings <= MAX_LOWERINGS) {
      outputRoom.set(target.endpoint.name, room);
      continue;
    }
    const hindrance = result.kind === "setback" ? rejections.review(target, result) : result;
    const cooldown = hindrance && search.note(target, hindrance);
    if (cooldown) {
      await saveCooldown(services.ledger, cooldown, services.now()).catch((error) =>
        services.log(`cooldown not saved: ${messageOf(error)}`)
      );
    }
  }
}

async function tryEndpoint(
  call: Call,
  request: CallRequest,
  upstream: UpstreamCall,
  choice: Choice,
): Promise<Answer | Setback | Obstacle | NoRoom> {
  let prepared: Prepared;
  try {
    prepared = await prepare(call, request, choice);
  } catch (error) {
    if (error instanceof Refusal) return { kind: "unfit", refusal: error };
    throw error;
  }
  const { claim, runsOn } = prepared.setup;
  const { endpoint } = choice.target;
  if (claim || endpoint.max_in_flight) {
    const reservation = new Reservation(call.services, call.identity(), { endpoint, claim, runsOn });
    const result = await reservation.take((refusal) => upstream.stop(refusal));
    if (result !== true) return { kind: "no-room", ...result };
    upstream.reservation = reservation;
  }
  call.throwIfLeft();
  request.body.forgetFields();
  return ask(call, upstream, prepared);
}

/** Ends a try that served nobody. Its provider may bill for it all the same. */
async function abandon(upstream: UpstreamCall): Promise<void> {
  try {
    if (!await upstream.forfeitIfOwed()) await upstream.reservation?.release();
  } finally {
    upstream.close();
  }
}

/** Polls, because on Workers one request cannot be woken by another. */
async function waitUntil(call: Call, isOver: () => boolean): Promise<void> {
  do {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    call.throwIfLeft();
  } while (!isOver());
}

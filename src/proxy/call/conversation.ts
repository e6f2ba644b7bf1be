// What a request's own history sets off before the call is routed: a stop is lifted, or a loop is recorded and noted.
import { shortHash } from "../../base/hash.ts";
import type { Registry } from "../../fleet/registry.ts";
import { findPinned, ladderOf } from "../../fleet/routing.ts";
import { recordOutcome } from "../../ledger/outcomes.ts";
import { type AttemptRow, liftStop, selectAttempt } from "../../ledger/tasks.ts";
import { describeLoop, findLoops, type Loop, loopNote } from "../../rules/loops/find.ts";
import { modelsToLift } from "../../rules/session.ts";
import { History } from "../../wire/history.ts";
import { completeOutcome } from "../routes/outcomes.ts";
import { type CallRequest, readState, routeOf } from "./admit.ts";
import type { Call } from "./call.ts";

export async function followConversation(call: Call, request: CallRequest): Promise<void> {
  const { turnsField } = call.protocol;
  const registry = await call.services.registry.current();
  const history = new History(request.body.fields[turnsField]);
  if (call.isSession && !call.isSubagent && history.endsWithPerson) await lift(call, request, registry);
  if (registry.loops === "off") return;

  // Earlier turns keep their notes, or the person's next message would cost the upstream's cache.
  const loops = history.turns.map(findLoops);
  const notes = new Map(loops.flat().map((loop) => [loop.last, loopNote(loop)]));
  if (notes.size > 0 && registry.loops === "stop") request.body.replace(turnsField, history.withNotes(notes));

  const [first, latest] = [loops.at(-1)?.[0], loops.at(-1)?.at(-1)];
  if (!first || !latest) return;
  // Every later request of the turn holds this same first loop, and so gets this same task.
  call.task ??= `loop:${await fingerprint(call, first)}`;
  const isNew = history.turns.at(-1)?.at(-1)?.includes(latest.last);
  call.looped = Boolean(isNew);
  if (isNew) await record(call, request, { loop: latest, registry });
  request.admission = await readState(call, request.credentials);
}

async function lift(call: Call, request: CallRequest, registry: Registry): Promise<void> {
  const { failures } = request.admission.task;
  if (failures.length === 0) return;
  const [pinned] = request.role ? [] : findPinned(registry, call.requested, call.protocol.name);
  const models = modelsToLift(failures, ladderOf(registry), pinned?.model);
  if (models.length === 0) return;
  await liftStop(call.services.ledger, call.task!, { models, now: call.at });
  request.admission = await readState(call, request.credentials);
}

async function record(
  call: Call,
  request: CallRequest,
  { loop, registry }: { loop: Loop; registry: Registry },
): Promise<void> {
  const { ledger, now } = call.services;
  const [attempt] = await ledger.read<[AttemptRow[]]>(selectAttempt(call.task!));
  const { preferred, escalated } = routeOf(call, request, registry, (await readState(call, request.credentials)).task);
  const callers = attempt.filter(({ requested }) => requested === call.requested).sort((a, b) =>
    b.ended_at - a.ended_at
  );
  const [author] = callers;
  // After an escalation or a reroute, the first steps may be another model's.
  if ((escalated || callers.length > 1) && (author?.calls ?? 0) < loop.span) return;

  // Calls with no task left no trace. Where several models could have served them, none is blamed.
  const usual = [...new Set(preferred.flat().map(({ model }) => model))];
  const report = {
    task_id: call.task!,
    id: `loop-${await fingerprint(call, loop)}`,
    model: author?.model ?? (usual.length === 1 ? usual[0] : undefined),
    actual_verify_exit: null,
    reply_fault: "loop" as const,
    evidence: `It ${describeLoop(loop)}.`,
  };
  const outcome = completeOutcome(report, { attempt, registry, at: now() });
  await recordOutcome(ledger, outcome, { stands: registry.loops === "stop" });
}

/** The same for a request that is sent again. The position tells loops apart where a server repeats its call ids. */
function fingerprint({ account }: Call, { last }: Loop): Promise<string> {
  return shortHash(JSON.stringify([account, last.position, last.id, last.input]));
}

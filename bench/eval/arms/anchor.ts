// `anchor run` on a spec, with one model or a ladder of two. It is driven from outside, so any build will do.
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import type { Call, Meter } from "../meter.ts";
import type { Model } from "../models.ts";
import { endsInLoop } from "../replies.ts";
import { digest } from "../store.ts";
import { CHECK_COMMAND, goalOf, SOLUTION_FILE, type Task } from "../tasks.ts";
import { type Arm, CALL_TIMEOUT_SECONDS, type Work } from "./arm.ts";

const recordSchema = z.object({
  cause: z.string().nullable(),
  message: z.string(),
  events: z.array(z.looseObject({ type: z.string() })),
});
const attemptSchema = z.object({
  model: z.string(),
  claimed: z.string(),
  failure: z.string().nullable(),
  result: z.string().optional(),
});

/** The causes of a run's end that are no result of the model's. */
const FAULTS = ["error", "capacity", "interrupted", "spend-cap"];

/** Anchor's words for a failure, and the report's. A failure that is not here is reported in Anchor's words. */
const FAILURES: [RegExp, string][] = [
  [/footer/, "no footer"],
  [/no usable edit/, "no edit"],
  [/scope|role/, "out of scope"],
  [/exited with/, "wrong code"],
];

export function anchorArm(models: Model[], anchor: string): Arm {
  return {
    name: models.length > 1 ? "anchor ladder" : "anchor",
    models,
    build: buildOf(anchor),
    async work(workspace, meter) {
      workspace.write(".anchor/endpoints.yaml", registryOf(models, meter));
      workspace.write("task.md", specOf(workspace.task));
      await workspace.commit();
      const { code, stdout, stderr } = await workspace.run([anchor, "run", "task.md", "--json"]);
      if (code === 2 || !stdout) throw new Error(`anchor run exited with ${code}: ${stdout}${stderr}`);
      const { cause, message, events } = recordSchema.parse(JSON.parse(stdout));
      if (cause && FAULTS.includes(cause)) throw meter.fault ?? new Error(`anchor run did not work: ${message}`);
      return { accepted: code === 0, log: stderr + stdout, attempts: attemptsOf(events, meter.calls) };
    },
  };
}

/** A hash of the bundle that `bin/anchor` starts, since two builds can have one version. */
function buildOf(anchor: string): string {
  const dist = join(dirname(Deno.realPathSync(anchor)), "../dist");
  const names = [...Deno.readDirSync(dist)].filter(({ isFile }) => isFile).map(({ name }) => name).sort();
  return digest(names.map((name) => Deno.readTextFileSync(join(dist, name))));
}

/** The tiers are set here, because an executor starts on `mid` and would pass over a `small` model. */
function registryOf(models: Model[], meter: Meter): string {
  const endpoints = models.map((model, rung) => ({
    name: model.name,
    model: model.model,
    tier: rung === 0 ? "mid" : "reasoner",
    base_url: meter.urlOf(model),
    quirks: { ...model.quirks, timeout: CALL_TIMEOUT_SECONDS, first_token_timeout: undefined },
  }));
  return stringify({ endpoints });
}

function specOf(task: Task): string {
  return `# Task: Implement ${task.entry_point}

## Goal
${goalOf(task)}

## Files in scope
- ${SOLUTION_FILE}

## Acceptance criteria
- The tests pass.

## Definition of done
- Verify by: \`${CHECK_COMMAND}\`
`;
}

/** The record has a `reply` event for each call, and an attempt ends on the last reply before it. */
function attemptsOf(events: { type: string }[], calls: Call[]): Work["attempts"] {
  return events.flatMap((event, index) => {
    if (event.type !== "attempt") return [];
    const { model, claimed, failure, result = "passed" } = attemptSchema.parse(event);
    const replies = events.slice(0, index).filter(({ type }) => type === "reply").length;
    const ending = failure ? causeOf(failure, calls[replies - 1]) : result.replace("unproven", "passed");
    return [{ model, claimed, ending }];
  });
}

function causeOf(failure: string, call?: Call): string {
  if (call?.finishReason === "length") return endsInLoop(call.text) ? "loop" : "cut off";
  return FAILURES.find(([words]) => words.test(failure))?.[1] ?? failure;
}

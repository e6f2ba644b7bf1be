import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { AnchorError } from "../base/errors.ts";
import { readSpec } from "../rules/spec/spec.ts";
import { statOf } from "../system/files.ts";
import { openInside } from "../system/inside.ts";
import { isWithin } from "../system/paths.ts";
import { mainCheckout, projectRoot } from "../system/root.ts";
import { ownWorktreeAt } from "../system/worktree/own.ts";
import { judgeAttempt } from "../task/attempt.ts";
import { draftSpec } from "../task/draft-spec.ts";
import { runGate } from "../task/gate.ts";
import { preflightSpec, targetOf } from "../task/preflight.ts";
import { openTask, type SpecFile, startedTask } from "../task/task.ts";
import { tool } from "./tool.ts";

const target = z.string().optional().describe("Endpoint that will do it");

export const taskTools = [
  tool({
    name: "tune_prompt",
    description: "Turn a rough request into a task spec's text.",
    input: { rough_task: z.string(), target },
    roles: ["executor"],
    async call({ rough_task, target }, { root, client }) {
      const { text, notice } = await draftSpec(await client(), { root, request: rough_task, target });
      return notice ? `<!-- ${notice} -->\n${text}` : text;
    },
  }),
  tool({
    name: "preflight_check",
    description: "Run the six pre-flight checks on a task spec's text.",
    input: { task_spec: z.string(), target },
    call: async ({ task_spec, target }, { root, client }) =>
      await preflightSpec(readSpec(task_spec), target ? await targetOf(await client(), target) : {}, root),
  }),
  tool({
    name: "scope_check",
    description: "Check the changed files against a spec's Files in scope.",
    input: { spec_path: z.string() },
    call: async ({ spec_path }, { root }) => await runGate(await openTask(specIn(root, spec_path))),
  }),
  tool({
    name: "verify",
    description: "End an attempt: gate its changes, run the spec's command, record the outcome.",
    input: { spec_path: z.string() },
    roles: ["executor"],
    async call({ spec_path }, { root, client, signal, progress: { onCommand } }) {
      // Otherwise a model that may only edit files could write a spec, and so run any command.
      const task = startedTask(specIn(root, spec_path));
      if (!task) {
        throw new AnchorError(`Its command is not approved. Ask the operator to run "anchor task start ${spec_path}".`);
      }
      const { passed, result, evidence, warnings, next, kept } = await judgeAttempt(await client(), task, {
        signal,
        onCommand,
      });
      return { passed, result, evidence, warnings, next: next?.message ?? kept };
    },
  }),
];

/** Finds a spec and its root. A spec in an agent's worktree is held to that worktree. */
function specIn(root: string, given: string): SpecFile {
  const folder = dirname(resolve(root, given));
  const worktree = statOf(folder)?.isDirectory ? ownWorktreeAt(folder) : undefined;
  const within = worktree && isWithin(worktree.mainTop, mainCheckout(root)) ? worktree.top : root;
  const path = join(within, openInside(within, within === root ? given : resolve(root, given)).target);
  return { root: statOf(path) ? projectRoot(dirname(path)) : root, path };
}

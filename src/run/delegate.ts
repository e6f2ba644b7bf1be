// A run for an agent that hands work to a cheaper model. It gets the verdict, and none of the code in its context.
import { slugFrom } from "../base/slugs.ts";
import { readSpec } from "../rules/spec/spec.ts";
import { archivePath, writeArchive } from "./archive.ts";
import type { RoleOptions } from "./context.ts";
import type { Cause } from "./halt.ts";
import { readWork, type Work } from "./jobs.ts";
import { run } from "./run.ts";
import type { Attempt, Review, RunOptions, RunResult } from "./types.ts";

export interface DelegateOptions extends RoleOptions, Pick<RunOptions, "model"> {
  /** Throws unless the operator allows this command to run. */
  requireApproved(command: string): void;
}

export interface Delegated {
  passed: boolean;
  result: "passed" | "unproven" | Cause;
  message: string;
  /** The files that are changed now. Edits that did not pass are undone. */
  changed: string[];
  attempts: Pick<Attempt, "model" | "result" | "failure">[];
  /** What the last failure showed. */
  evidence?: string;
  /** Why a pass is unproven, what to look at in it, and what no command checked. */
  remarks: string[];
  /** The model's own account, which is only a claim. */
  footer: string | null;
  review: Review | null;
  patches: string[];
}

const MAX_SLUG = 40;

/** Runs a spec's text with the built-in executor. */
export async function delegate(text: string, options: DelegateOptions): Promise<Delegated> {
  const name = `${slugFrom(readSpec(text).title ?? "", MAX_SLUG) || "delegated"}.md`;
  const path = archivePath(options.root, "runs", name);
  const work = await readWork(name, text, undefined);
  for (const command of commandsOf(work)) options.requireApproved(command);

  // A task is held to the text of its file. That may hold a secret, so it lasts no longer than the run.
  writeArchive(path, text);
  try {
    // Resumed, a step whose check is green would pass again, even if the caller has since undone its edits.
    const result = await run({ ...options, fresh: true, source: { work: { ...work, path } } });
    return await summaryOf({ ...result, message: result.message.replaceAll(path, "the spec") }, options);
  } finally {
    Deno.removeSync(path);
  }
}

function commandsOf({ jobs, finalChecks }: Work): string[] {
  return [...jobs.map(({ command }) => command), ...finalChecks].filter(Boolean);
}

async function summaryOf(ran: RunResult, { client }: RoleOptions): Promise<Delegated> {
  const { steps, cause, message, review, unchecked, lost_lines, snapshot } = ran;
  const attempts = steps.flatMap((step) => step.attempts);
  const halted = steps.find(({ status }) => status === cause);
  const failed = halted?.attempts.at(-1)?.failure ? await client.task(halted.task_id) : undefined;
  return {
    passed: cause === null,
    result: cause ?? (steps.some(({ unproven }) => unproven) ? "unproven" : "passed"),
    message,
    changed: steps.flatMap(({ status, changed }) => status.startsWith("passed") ? changed : []),
    attempts: attempts.map(({ model, result, failure }) => ({ model, result, failure })),
    evidence: failed?.outcomes.at(-1)?.evidence ?? undefined,
    remarks: [
      ...steps.flatMap(({ remarks }) => remarks),
      ...unchecked.map(({ text }) => `Not checked: ${text}`),
      ...lost_lines.length > 0 ? [`The edits changed lines that were not committed. ${snapshot} has them.`] : [],
    ],
    footer: steps.findLast(({ footer }) => footer)?.footer ?? null,
    review,
    patches: steps.flatMap(({ patches }) => patches),
  };
}

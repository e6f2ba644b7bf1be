// What the steps before this one changed. Each step's context is fresh, so it would otherwise have to guess.
import { fenced } from "../../base/fenced.ts";
import { withheldFrom } from "../../rules/secrets/diff.ts";
import { scopeMatcher } from "../../rules/spec/scope.ts";
import type { Checkpoint } from "../checkpoint.ts";
import type { RunContext } from "../context.ts";
import type { Job } from "../jobs.ts";
import { diffSince } from "../tree/snapshot.ts";

export interface EarlierSteps {
  /** Every file that they changed. */
  paths: string[];
  /** A line for each of the last few. */
  summary: string;
  /** Their diff in a fence, less the files that this step is shown anyway. It may be "". */
  diff: string;
}

const MAX_STEPS = 8;
const MAX_PATHS_NAMED = 10;

export async function earlierSteps(context: RunContext, { progress }: Checkpoint, job: Job): Promise<EarlierSteps> {
  const steps = Object.entries(progress.passed).flatMap(([id, step]) => id === job.id ? [] : step);
  const last = steps.filter(({ changed }) => changed.length > 0).slice(-MAX_STEPS);
  const lines = last.map(({ title, changed }) =>
    `- ${title}: ${changed.slice(0, MAX_PATHS_NAMED).join(", ")}${changed.length > MAX_PATHS_NAMED ? ", …" : ""}`
  );
  const inScope = scopeMatcher(job.scope);
  const unseen = last.flatMap(({ changed }) => changed).filter((path) => !inScope(path));
  const diff = await diffSince(context.options.root, progress.base!, unseen);
  return {
    paths: steps.flatMap(({ changed }) => changed),
    summary: lines.join("\n"),
    diff: diff && fenced(withheldFrom(diff, (path) => context.whyWithheld(path) !== undefined), "diff"),
  };
}

// A plan or a spec as the tasks that a run dispatches. Every one is checked before the first is started.
import { AnchorError } from "../base/errors.ts";
import { slugOf } from "../base/slugs.ts";
import { resultChecksOf, uncheckedOfPlan } from "../plans/rules/checks.ts";
import { notesOf } from "../plans/rules/notes.ts";
import { MAX_PLAN_BYTES, partOf, type Plan, readPlan } from "../plans/rules/plan.ts";
import { awaitsPerson, isForPerson, stepsOf, tierOf } from "../plans/rules/steps.ts";
import { type FullTerms, personsTerms, stepTerms } from "../plans/rules/terms.ts";
import { readSpec, sectionsOf, type Spec, statementsOf, taskIdOf } from "../rules/spec/spec.ts";
import { termsOf } from "../rules/spec/terms.ts";
import type { Unchecked } from "../rules/spec/unchecked.ts";
import type { Tier } from "../rules/tiers.ts";
import { requireCommand } from "../task/attempt.ts";
import { requirePreflight } from "../task/preflight.ts";

export interface Job extends FullTerms {
  id: string;
  /** What its terms were read from, unless that was a plan. */
  spec?: Spec;
  /** Where it starts, in place of the executor role's own tier. */
  tier?: Tier;
  /** Set for a step that is a person's: whether its plan says that it is done. */
  person?: "done" | "awaited";
  /** It mends finished work, in one attempt. Changing nothing is a fair answer to it. */
  isRepair?: boolean;
}

export interface Work {
  path: string;
  title: string;
  jobs: Job[];
  /** What must still pass once every step has. */
  finalChecks: string[];
  /** What the critic judges the diff by. */
  criteria: string;
  /** What it asks for and none of its commands checks. */
  unchecked: Unchecked[];
  /** The plan's text, where `criteria` is only a review's notes on it. It may name files that no model is to see. */
  reworks?: string;
}

export async function readWork(path: string, text: string, verify: string | undefined): Promise<Work> {
  const spec = readSpec(text, path);
  const isSpec = sectionsOf(spec, "scope").length > 0;
  const plan = readPlan(isSpec && text.length > MAX_PLAN_BYTES ? "" : text, path);
  const isPlan = isSpec ? stepsOf(plan).some(({ touches }) => touches) : partOf(plan, "steps") || stepsOf(plan)[0];
  return await (isPlan ? planWork(plan, verify) : specWork(spec, verify));
}

async function specWork(spec: Spec, verify: string | undefined): Promise<Work> {
  const terms = termsOf(spec);
  const { scope, request, name, text } = terms;
  if (!scope) {
    throw new AnchorError(
      `${spec.name} has neither "## Steps", as a plan does, nor "## Files in scope", as a spec does.`,
    );
  }
  await requirePreflight(spec);
  const title = spec.title ?? statementsOf(spec, "goal")[0] ?? slugOf(spec.name);
  const id = await taskIdOf(spec.text, slugOf(spec.name));
  const jobs = [{
    id,
    name,
    title,
    goal: statementsOf(spec, "goal").join("\n"),
    text,
    request,
    scope,
    budget: terms.budget,
    spec,
    command: requireCommand(terms, verify),
  }];
  return { path: spec.name, title, jobs, finalChecks: [], criteria: spec.text, unchecked: terms.unchecked ?? [] };
}

export async function planWork(plan: Plan, verify: string | undefined): Promise<Work> {
  const steps = stepsOf(plan);
  if (steps.length === 0) {
    throw new AnchorError(
      `${plan.name} has no steps. Under "## Steps", give each a row: # | Task | Touches | Verify by.`,
    );
  }
  // Once the branch has started over, a step is a new task, whatever became of it before.
  const restart = notesOf(plan, "startedOver").at(-1)?.text ?? "";
  const jobs = await Promise.all(steps.map(async (step): Promise<Job> => ({
    ...isForPerson(step)
      ? { ...personsTerms(plan, step), person: awaitsPerson(step) ? "awaited" : "done" }
      : stepTerms(plan, step, verify),
    id: await taskIdOf(isForPerson(step) ? step.text : step.text + restart, slugOf(plan.name)),
    tier: tierOf(step),
  })));
  const finalChecks = [...new Set([...resultChecksOf(plan), ...(verify ? [verify] : [])])]
    .filter((command) => command !== jobs.at(-1)!.command);
  const title = plan.title ?? slugOf(plan.name);
  return { path: plan.name, title, jobs, finalChecks, criteria: plan.text, unchecked: uncheckedOfPlan(plan) };
}

/** The work that a reviewer's notes make. `path` names its task and its run. */
export async function reworkOf(plan: Plan, terms: FullTerms, path: string): Promise<Work> {
  const job = { ...terms, id: await taskIdOf(terms.text, slugOf(path)) };
  return {
    path,
    title: terms.title,
    jobs: [job],
    finalChecks: [],
    criteria: terms.text,
    unchecked: [],
    reworks: plan.text,
  };
}

// What a finished plan is held to: its commands and its paths.
import { AnchorError } from "../../base/errors.ts";
import { type Check, commandsOf, readChecks, uncheckedOf } from "../../rules/spec/checks.ts";
import { outOfScope } from "../../rules/spec/scope.ts";
import { type Unchecked, uncheckedAt } from "../../rules/spec/unchecked.ts";
import { notesOf } from "./notes.ts";
import { partsOf, type Plan } from "./plan.ts";
import { leftOver } from "./step-search.ts";
import { awaitsPerson, commandOf, isForPerson, type Step, stepsOf, testChangesOf, tierOf, touchesOf } from "./steps.ts";

export function checksOf(plan: Plan): string[] {
  return [...new Set([...stepsOf(plan).flatMap((step) => commandOf(plan, step) ?? []), ...resultChecksOf(plan)])];
}

/** The commands under Done when, and those that a merge of the plan has failed. */
export function resultChecksOf(plan: Plan): string[] {
  return commandsOf(plan.name, doneWhenOf(plan));
}

function doneWhenOf(plan: Plan): Check[] {
  return [...partsOf(plan, "doneWhen"), ...notesOf(plan, "mergeCheck")].flatMap(({ blocks }) => readChecks(blocks));
}

/** All that a plan asks for and none of its commands checks, in the order of its lines. */
export function uncheckedOfPlan(plan: Plan): Unchecked[] {
  const steps = stepsOf(plan);
  return [
    ...steps.flatMap((step) => uncheckedOfStep(plan, step)),
    ...uncheckedOf(plan.name, doneWhenOf(plan)),
    ...leftOver(plan, steps).map((block) => uncheckedAt(plan.name, block, "it is no step, and not under Done when")),
  ].sort((a, b) => a.line - b.line);
}

function uncheckedOfStep(plan: Plan, step: Step): Unchecked[] {
  const named = uncheckedOf(plan.name, step.checks);
  const name = (reason: string): void => void named.push(uncheckedAt(plan.name, { ...step, text: step.task }, reason));
  if (awaitsPerson(step)) name(`step ${step.number} is for a person`);
  else if (step.checks.length === 0) name(`step ${step.number} has no command of its own`);
  if (step.routeTo && !tierOf(step) && !isForPerson(step)) name(`"${step.routeTo}" is no tier, so it is not followed`);
  const mentions = step.afterVerify.filter(({ kind, text }) => kind === "fence" || !/^\p{Lu}[^`]*$/u.test(text));
  return [...named, ...mentions.map((block) => uncheckedAt(plan.name, block, "it is not a part of Verify by"))];
}

/** The existing tests that the plan as a whole may change: those that any of its steps may. */
export function allTestChanges(plan: Plan): string[] {
  return [...new Set(stepsOf(plan).flatMap((step) => testChangesOf(plan, step)))];
}

/** The paths that no step's Touches allows. One step's exclusion does not bind another step. */
export function outsideTouches(plan: Plan, paths: string[]): string[] {
  return stepsOf(plan).reduce(
    (left, step) => outOfScope({ entries: readableTouches(plan, step), generated: [] }, left),
    paths,
  );
}

/** A step's Touches. A cell of prose, which a person or an agent can work from, allows no path. */
export function readableTouches(plan: Plan, step: Step): string[] {
  try {
    return touchesOf(plan, step);
  } catch (error) {
    if (error instanceof AnchorError) return [];
    throw error;
  }
}

// A plan's steps, and what each one's cells mean.
import { AnchorError } from "../../base/errors.ts";
import { type Check, commandsOf, readChecks } from "../../rules/spec/checks.ts";
import { allOf } from "../../rules/spec/shell.ts";
import { allowedBy, readScopeLine } from "../../rules/spec/scope-line.ts";
import { isBlank } from "../../rules/spec/spec.ts";
import { isTier, type Tier } from "../../rules/tiers.ts";
import { isFilledIn, namesPerson, type Plan } from "./plan.ts";
import type { WrittenStep } from "./step-cells.ts";
import { writtenSteps } from "./step-search.ts";

/** The cells are as written, and "" where they are missing or hold a placeholder. */
export interface Step extends WrittenStep {
  /** Its position, from 1. */
  number: number;
  /** What its Verify by was read as. */
  checks: Check[];
}

/** A cell that says it is empty: "—", "n/a", "(none)". */
const NOTHING = /^(?:Verify by: )?[`*_(]{0,4}(?:-{1,4}|[–—…]|\.{3}|none|n\/?a|nothing)[`*_).]{0,4}$/i;
const BY_HAND = /^[`*_(]{0,4}manual(?:ly)?[`*_).]{0,4}$/i;
const IS_DONE = /\(done\)/i;

/** Each plan is read once, however many of its parts are asked for. */
const known = new WeakMap<Plan, Step[]>();

/** The steps that someone has begun to fill in. */
export function stepsOf(plan: Plan): Step[] {
  const filled = (cell: string): string => NOTHING.test(cell.trim()) || !isFilledIn(cell) ? "" : cell;
  const steps = known.get(plan) ?? writtenSteps(plan).map((step) => ({
    ...step,
    task: NOTHING.test(step.task) || isBlank(step.task) ? "" : step.task,
    touches: BY_HAND.test(step.touches) ? "" : filled(step.touches),
    checks: readChecks(step.verifyBy.filter(({ text }) => !NOTHING.test(text))),
    routeTo: filled(step.routeTo),
    testChanges: filled(step.testChanges),
  })).filter(({ task, touches, checks }) => task || touches || checks.length > 0)
    .map((step, index) => ({ ...step, number: index + 1 }));
  known.set(plan, steps);
  return steps;
}

/** The scope entries in a step's Touches. Throws, naming the line, when the cell could mean two things. */
export function touchesOf(plan: Plan, step: Step): string[] {
  return pathsIn(plan, step, step.touches);
}

/** The patterns of a step's "Allowed test changes". */
export function testChangesOf(plan: Plan, step: Step): string[] {
  return pathsIn(plan, step, step.testChanges);
}

/** The shell command in a step's Verify by. Undefined when the cell is empty or is prose. */
export function commandOf(plan: Plan, step: Step): string | undefined {
  return allOf(commandsOf(plan.name, step.checks));
}

/** The first tier that a step's Route to names. */
export function tierOf(step: Step): Tier | undefined {
  return step.routeTo.toLowerCase().split(/[^a-z-]+/).find(isTier);
}

/** Whether Route to names a person, even beside a tier. No model is given such a step. */
export function isForPerson(step: Step): boolean {
  return namesPerson(step.routeTo.replace(IS_DONE, ""));
}

/** Whether a step is a person's, and its Route to does not yet say "(done)". */
export function awaitsPerson(step: Step): boolean {
  return isForPerson(step) && !IS_DONE.test(step.routeTo);
}

function pathsIn(plan: Plan, step: Step, cell: string): string[] {
  try {
    // A note in brackets would otherwise end the list.
    return cell.replace(/ \([^()/]*\)(?=\s*(?:[,;]|<br))/g, "").split(/<br\s*\/?>|\n/i).flatMap((line) => {
      const { paths, permission } = readScopeLine(line.replace(/^[\s,;]*(?:- )?/, "").replace(/\s{3,}/g, "  "), false);
      return permission === "forbids" ? paths.map((path) => `!${path}`) : paths.map(allowedBy);
    });
  } catch (error) {
    throw error instanceof AnchorError ? new AnchorError(`${plan.name}:${step.line}: ${error.message}`) : error;
  }
}

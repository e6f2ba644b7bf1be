// The tasks that a plan gives its executors: one for each step, and one for a reviewer's notes.
import { AnchorError } from "../../base/errors.ts";
import { fenced } from "../../base/fenced.ts";
import { isPart, pointersIn, pointerText } from "../../code/pointers.ts";
import { ROLE_MAP, roleViolations } from "../../rules/roles.ts";
import { allOf } from "../../rules/spec/shell.ts";
import { hasTodo } from "../../rules/spec/preflight.ts";
import type { Scope } from "../../rules/spec/scope.ts";
import type { Terms } from "../../rules/spec/terms.ts";
import { allTestChanges, checksOf, outsideTouches, readableTouches } from "./checks.ts";
import { openReview, saidSince } from "./notes.ts";
import { type Plan, textOf } from "./plan.ts";
import { sourceOfStep } from "./source-coverage.ts";
import { commandOf, isForPerson, type Step, stepsOf, testChangesOf, touchesOf } from "./steps.ts";

/** Terms that an executor can be given: they name its files and its check. */
export type FullTerms = Terms & { title: string; goal: string; scope: Scope; command: string };

/** A step's terms. `verify` stands in for a missing command. Throws, naming the line, if the step cannot be run. */
export function stepTerms(plan: Plan, step: Step, verify: string | undefined): FullTerms {
  const fault = (what: string): AnchorError =>
    new AnchorError(`${plan.name}:${step.line}: step ${step.number} ${what}`);
  const entries = touchesOf(plan, step);
  const command = commandOf(plan, step) ?? verify;
  if (isForPerson(step)) throw fault("is for a person, and no model is given it.");
  if (!step.task) throw fault("has no task.");
  if (hasTodo(step.task)) throw fault("still has a TODO.");
  if (!entries.some((entry) => !entry.startsWith("!"))) throw fault('names no file under "Touches".');
  if (roleViolations("executor", entries).length > 0) throw fault(`touches .plans/. ${ROLE_MAP.executor.rule}`);
  if (!command) throw fault('has no command under "Verify by". Start it with one in backticks, or pass --verify.');

  const background = paragraphs(textOf(plan, "goal"), textOf(plan, "context"));
  // The scope is of whole files, so what Touches says of their parts would otherwise be lost.
  const parts = pointersIn(step.touches).filter(isPart).map((pointer) => `\`${pointerText(pointer)}\``);
  const source = sourceOfStep(plan, step);
  return termsFrom({
    name: `step ${step.number} of ${plan.name}`,
    title: step.task.split("\n")[0]!,
    goal: step.task,
    context: paragraphs(
      background && `This is step ${step.number} of a plan. Do only this step. The plan:\n${fenced(background)}`,
      parts.length > 0 ? `The parts to change: ${parts.join(", ")}` : "",
      source && `The items that the step cites:\n${fenced(source)}`,
      saidSince(plan),
    ),
    criterion: "The goal is met",
    entries,
    testChanges: testChangesOf(plan, step),
    command,
  });
}

/** The terms of a person's step, which needs neither files nor a command. Its command is "" where it has none. */
export function personsTerms(plan: Plan, step: Step): FullTerms {
  return termsFrom({
    name: `step ${step.number} of ${plan.name}`,
    title: step.task.split("\n")[0]!,
    goal: step.task,
    context: "",
    criterion: "The goal is met",
    entries: readableTouches(plan, step),
    testChanges: testChangesOf(plan, step),
    command: commandOf(plan, step) ?? "",
  });
}

/**
 * The terms for a plan's latest review notes, if it has any. Such a plan has its steps done, so what is left is one
 * task, held to all of the plan's paths and checks.
 */
export function reworkTerms(plan: Plan): FullTerms | undefined {
  const review = openReview(plan);
  if (!review) return undefined;
  const touches = new Set(stepsOf(plan).filter((step) => !isForPerson(step)).flatMap((step) => touchesOf(plan, step)));
  const isNeverAllowed = (exclusion: string): boolean => outsideTouches(plan, [exclusion.slice(1)]).length > 0;
  return termsFrom({
    name: `the review notes of ${plan.name}`,
    title: `Address the notes of review ${review.round}`,
    goal: `The work below was sent back by its reviewer. Make the changes that the notes ask for.\n${review.text}`,
    context: paragraphs(`The work's goal:\n${fenced(textOf(plan, "goal"))}`, saidSince(plan)),
    criterion: "Every note is addressed",
    entries: [...touches].filter((entry) => !entry.startsWith("!") || isNeverAllowed(entry)),
    testChanges: allTestChanges(plan),
    command: allOf(checksOf(plan)) ?? "",
  });
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

type Parts =
  & Record<"name" | "title" | "goal" | "context" | "criterion" | "command", string>
  & Record<"entries" | "testChanges", string[]>;

/** The text is laid out as a spec for the model to read. Tooling goes by the values. */
export function termsFrom({ name, title, goal, context, criterion, entries, testChanges, command }: Parts): FullTerms {
  const text = [
    `# Task: ${title}`,
    `## Goal\n${goal}`,
    `## Files in scope\n${entries.map((entry) => `- \`${entry}\``).join("\n")}`,
    testChanges.length > 0 && `Allowed test changes: ${testChanges.map((entry) => `\`${entry}\``).join(", ")}`,
    context && `## Provided context\n${context}`,
    `## Acceptance criteria\n- ${criterion}, and the command below exits 0.`,
    `## Definition of done\n${fenced(command)}\n`,
  ].filter(Boolean).join("\n\n");
  const scope = { entries, generated: [], testChanges };
  return { name, title, goal, text, request: `${goal}\n${context}`, scope, command, budget: {} };
}

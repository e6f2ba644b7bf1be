// What is wrong with one plan's text.
import { AnchorError } from "../../base/errors.ts";
import { describeItem } from "../../rules/spec/unchecked.ts";
import { resultChecksOf, uncheckedOfPlan } from "./checks.ts";
import { headerLines } from "./header-lines.ts";
import { priorityIn, valueIn } from "./headers.ts";
import { partOf, type Plan, textOf } from "./plan.ts";
import { briefly, coverageOf } from "./source-coverage.ts";
import { commandOf, isForPerson, stepsOf, testChangesOf, touchesOf } from "./steps.ts";

export interface LintFinding {
  /** `unchecked` is no fault: it names a line that no command checks, and that a reviewer has to. */
  level: "error" | "warning" | "unchecked";
  /** Starts with the file, and the line where there is one. */
  message: string;
}

const SECTIONS = [["goal", "Goal"], ["steps", "Steps"], ["doneWhen", "Done when"]] as const;

/** Holds in every open lane. */
export function lintHeaders(plan: Plan): LintFinding[] {
  return headerLines(plan).flatMap(({ key, value, line }): LintFinding[] => {
    const at = `${plan.name}:${line}:`;
    if (key === "lane" || key === "status") {
      const label = key === "lane" ? "Lane" : "Status";
      return [{ level: "error", message: `${at} Remove the "${label}:" line. A plan's folder is its only state.` }];
    }
    if (key === "priority" && !priorityIn(value)) {
      return [{ level: "warning", message: `${at} Priority "${value}" counts as P2. Write P1, P2 or P3.` }];
    }
    if (key === "value" && !valueIn(value)) {
      return [{ level: "warning", message: `${at} Value "${value}" counts as medium. Write high, medium or low.` }];
    }
    return [];
  });
}

/** Holds for a plan that is to be executed. */
export function lintBody(plan: Plan): LintFinding[] {
  const steps = stepsOf(plan);
  const findings = SECTIONS.filter(([part]) => part === "steps" ? steps.length === 0 : !textOf(plan, part))
    .map(([part, title]): LintFinding => {
      const section = partOf(plan, part);
      const message = section ? `${section.line}: Fill in "${title}".` : ` Add a "## ${title}" section.`;
      return { level: "error", message: `${plan.name}:${message}` };
    });
  const ofSteps = steps.flatMap((step) => {
    const lacks = (what: string): string => `${plan.name}:${step.line}: Step ${step.number} has no ${what}.`;
    if (isForPerson(step)) return lintCell(() => commandOf(plan, step) ?? true, "", "error");
    return [
      ...lintCell(() => step.task, lacks("task"), "warning"),
      // Only an unattended run needs the paths, but no plan can be handed in with a check that cannot be read.
      ...lintCell(() => touchesOf(plan, step)[0], lacks("path under Touches"), "warning"),
      ...lintCell(() => testChangesOf(plan, step), "", "error"),
      ...lintCell(() => commandOf(plan, step), lacks("command under Verify by"), "error"),
    ];
  });
  return [...findings, ...ofSteps, ...lintCell(() => resultChecksOf(plan), "", "error"), ...lintLost(plan)];
}

/** What keeps a draft from being promoted. */
export function errorsOf(plan: Plan): string[] {
  return [...lintHeaders(plan), ...lintBody(plan)].filter(({ level }) => level === "error").map(({ message }) =>
    message
  );
}

function lintLost(plan: Plan): LintFinding[] {
  const lost = coverageOf(plan).lost.map((item) => `  ${briefly(item)}`);
  const fault =
    `${plan.name}: These items of its source are lost. Cite each in a step, in Done when or under "## Left out".`;
  return lost.length > 0 ? [{ level: "error", message: [fault, ...lost].join("\n") }] : [];
}

export function lintUnchecked(plan: Plan): LintFinding[] {
  return uncheckedOfPlan(plan).map((item) => ({ level: "unchecked", message: describeItem(item) }));
}

function lintCell(read: () => unknown, whenEmpty: string, whenUnreadable: LintFinding["level"]): LintFinding[] {
  try {
    return read() ? [] : [{ level: "warning", message: whenEmpty }];
  } catch (error) {
    if (!(error instanceof AnchorError)) throw error;
    return [{ level: whenUnreadable, message: error.message }];
  }
}

/** The findings as lines, with the faults first. */
export function describeFindings(findings: LintFinding[]): string[] {
  const faults = findings.filter(({ level }) => level !== "unchecked").map(({ level, message }) =>
    `${level}: ${message}`
  );
  const unchecked = findings.filter(({ level }) => level === "unchecked").map(({ message }) =>
    `not checked: ${message}`
  );
  return [...(faults.length > 0 ? faults : ["The plans are in order."]), ...unchecked];
}

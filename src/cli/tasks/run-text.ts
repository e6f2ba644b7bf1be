// A run as a person sees it: its progress, the plan to approve, and the summary.
import { relative } from "node:path";
import { counted, formatCount, formatUsd } from "../../base/format.ts";
import { shellQuote } from "../../base/shell.ts";
import { describeResult } from "../../rules/result.ts";
import { describeUnchecked } from "../../rules/spec/unchecked.ts";
import { visible } from "../../run/source.ts";
import type { Attempt, Proposal, RunEvent, RunResult, StepResult } from "../../run/types.ts";
import { passOn, progress, table } from "../output.ts";

const CLEAR_LINE = "\r\x1b[K";
const MAX_TITLE = 60;
const MAX_STEPS_LISTED = 20;
const MAX_LINES_LISTED = 20;

/** Prints a run's progress. On a terminal, a reply that is being written shows as one line that rewrites itself. */
export function showEvent(event: RunEvent): void {
  if (Deno.stderr.isTerminal()) {
    const live = event.type === "streaming"
      ? `  ${event.label}, ${event.endpoint}: ~${formatCount(event.tokens)} tokens`
      : "";
    passOn(new TextEncoder().encode(CLEAR_LINE + live));
  }
  const line = describeEvent(event);
  if (line) progress(line);
}

function describeEvent(event: RunEvent): string | undefined {
  switch (event.type) {
    case "role":
      return { planner: "Planning", critic: "Reviewing", executor: undefined }[event.to];
    case "plan":
      return `  ${counted(event.steps, "step")} in ${fromHere(event.path)}`;
    case "step":
      return `Step ${event.step}/${event.of}: ${event.title}${event.passed_earlier ? " (passed earlier)" : ""}`;
    case "check":
      return `  $ ${visible(event.command)}${event.purpose ? `    # ${event.purpose}` : ""}`;
    case "attempt":
      return `  ${describeAttempt(event)}`;
    case "suggestion":
      return `  ${event.line}\n  ${event.moved_to ? `Moved to ${event.moved_to}.` : "Told it to go on."}`;
    case "handoff":
      return `  Handoff to context ${event.continuation + 1}. Left: ${event.remaining.join("; ")}`;
    case "escalation":
    case "notice":
      return `  ${event.message}`;
    case "streaming":
    case "reply":
      return undefined;
  }
}

function describeAttempt({ attempt, model, tier, tokens, claimed, result, failure }: Attempt): string {
  const who = model === "unknown" ? "" : `, ${model} (${tier}), ${formatCount(tokens)} tokens`;
  const ending = failure ? `${claimed === "success" ? "claimed success, but " : ""}${failure}` : describeResult(result);
  return `Attempt ${attempt}${who}: ${ending}`;
}

export function describeProposal({ steps, commands }: Proposal): string {
  return [
    "",
    ...steps.map(({ title, scope }, index) => `${index + 1}. ${visible(title)}\n   ${visible(scope.join(", "))}`),
    ...(commands.length > 0 ? ["", "The planner wrote these commands:"] : []),
    ...commands.map((command) => `  $ ${visible(command)}`),
  ].join("\n");
}

export function describeRun(result: RunResult): string {
  const { steps, spend, review, message, human_report, snapshot, record } = result;
  const remarks = steps.flatMap(({ step, remarks }) => remarks.map((remark) => `Step ${step}: ${remark}`));
  const listed = steps.length > MAX_STEPS_LISTED ? steps.filter(hasHalted) : steps;
  const undone = steps.flatMap((step) => hasHalted(step) ? step.patches : []);
  const places = [
    ...undone.map((patch) => ["Undone edits", fromHere(patch)]),
    ...(human_report ? [["Human report", fromHere(human_report)]] : []),
    ...(snapshot ? [["Backup of your uncommitted work", snapshot]] : []),
    ["Run record", fromHere(record)],
  ];
  const bill = spend.map(({ tier, calls, tokens, usd }) => [
    tier,
    String(calls),
    formatCount(tokens),
    usd === null ? "no price" : formatUsd(usd),
  ]);
  return "\n" + [
    listed.length > 0 && table([["STEP", "RESULT", "CHANGED"], ...listed.map(stepRow)]),
    remarks.slice(0, MAX_STEPS_LISTED).join("\n"),
    describeLostLines(result),
    describeUnchecked(result.unchecked),
    bill.length > 0 && table([["TIER", "CALLS", "TOKENS", "COST"], ...bill]),
    [review && describeReview(review), message, table(places)].filter(Boolean).join("\n"),
  ].filter(Boolean).join("\n\n");
}

function describeLostLines({ lost_lines, snapshot }: RunResult): string {
  if (lost_lines.length === 0) return "";
  const more = lost_lines.length - MAX_LINES_LISTED;
  const paths = [...new Set(lost_lines.map(({ path }) => path))].slice(0, MAX_LINES_LISTED);
  return [
    `The edits changed or removed ${counted(lost_lines.length, "line")} that you had not committed:`,
    ...lost_lines.slice(0, MAX_LINES_LISTED).map(({ path, line, text }) => `  ${path}:${line}: ${text.slice(0, 160)}`),
    ...(more > 0 ? [`  and ${formatCount(more)} more, which the run record lists`] : []),
    "To see them as they were:",
    ...paths.map((path) => `  git show ${shellQuote(`${snapshot}:./${path}`)}`),
  ].join("\n");
}

function hasHalted({ status }: StepResult): boolean {
  return !["passed", "passed-earlier", "not-run"].includes(status);
}

function stepRow(result: StepResult): string[] {
  const { step, title, changed } = result;
  const status = result.unproven ? describeResult("unproven") : result.status;
  const name = title.length > MAX_TITLE ? `${title.slice(0, MAX_TITLE - 1).toWellFormed()}…` : title;
  return [`${step}. ${name}`, status, changed.length > 3 ? counted(changed.length, "file") : changed.join(", ")];
}

function describeReview({ verdict, findings, transcript }: NonNullable<RunResult["review"]>): string {
  if (verdict === "skipped") return `The work was not reviewed. ${findings}`;
  if (verdict === "unreadable") {
    return `The work was not reviewed: the critic gave no clear verdict. See ${fromHere(transcript!)}.`;
  }
  return `Critic: ${verdict}${verdict === "ACCEPT" ? "" : `\n${findings.replace(/^/gm, "  ")}`}`;
}

function fromHere(path: string): string {
  return relative(Deno.cwd(), path);
}

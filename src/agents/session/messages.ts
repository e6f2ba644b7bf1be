// What the model and the person are told about a session.
import { basename } from "node:path";
import { counted, formatCount, listed } from "../../base/format.ts";
import type { TaskView } from "../../proxy/api.ts";
import { describeResult } from "../../rules/result.ts";
import { FROM_ANCHOR } from "../../rules/session.ts";
import { formatSpend, formatTokens } from "../../rules/spend.ts";
import { readIfPresent } from "../../system/files.ts";
import { findRepository } from "../../system/root.ts";
import type { Verification } from "../../task/verification.ts";

const LINES_SHOWN = 8;

/** Made from no prompt, as the ledger keeps it. */
export function titleOf(root: string, agent = "An agent"): string {
  const head = readIfPresent(`${findRepository(root)?.gitDir}/HEAD`) ?? "";
  const branch = /^ref: refs\/heads\/(.+)/.exec(head)?.[1];
  return `${agent} in ${basename(root)}${branch ? `, on ${branch}` : ""}`.slice(0, 500);
}

export function feedbackOn({ check, evidence, next }: Verification): string {
  const what = check
    ? `Anchor ran the check, \`${check.command}\`, and the work does not pass.`
    : "The work does not pass Anchor's gate.";
  const stakes = next?.action === "escalate-tier"
    ? "That was the last model's second failure, so a stronger one now takes over this conversation."
    : "One more failure takes this model off the task.";
  return `${FROM_ANCHOR} ${what}\n\n${evidence}\n\n${stakes} Find the cause and fix it, without weakening a test. ` +
    "If a test is wrong or you need something from the user, change nothing and reply BLOCKED: with the reason.";
}

/** One attempt, for the person. */
export function describeAttempt(
  { result, passed, reason, evidence, check, warnings, outcome, next, kept }: Verification,
  { view, goesOn, isSession }: { view: TaskView | undefined; goesOn: boolean; isSession: boolean },
): string {
  const who = outcome && outcome.model !== "unknown" ? outcome.model : "the model";
  const hasFailed = result === "failed" || result === "weakened";
  const claim = hasFailed && outcome?.claimed === "success" ? ", though it claimed success" : "";
  const counts = Object.entries(check?.tests ?? {}).filter(([, count]) => count > 0).map(([status, count]) =>
    `${formatCount(count)} ${status}`
  );
  const run = check ? ` ${check.command}: ${counts.join(", ") || `exit ${check.exit}`}.` : "";
  const whatNext = !goesOn
    ? stopLine(next, isSession)
    : next?.action === "escalate-tier"
    ? `That is its second failure, so the ${next.target_tier} tier takes over.`
    : "It gets one more try.";
  return [
    [`Anchor on ${who}'s work: ${describeResult(result)}${claim}.${run}`, hasFailed && whatNext, view && spendOf(view)]
      .filter(Boolean).join(" "),
    // What goes back to the model is in the conversation already.
    !goesOn && firstLines(passed || !hasFailed ? reason : evidence),
    warnings.length > 0 && `Look at:\n${listed(warnings)}`,
    kept && `The outcome is kept until the ledger can be reached. ${kept}`,
  ].filter(Boolean).join("\n");
}

function stopLine(next: Verification["next"], isSession: boolean): string {
  if (!next || next.action === "continue") return "The work is not done.";
  const lift = isSession ? " Your next message gives it another try." : "";
  if (next.action === "human-report") {
    return `It has failed twice and no higher tier is left, so the work is not done.${lift}`;
  }
  return `It has failed twice, so the work is not done. Go on with a model of the ${next.target_tier} tier.`;
}

/** The line under Claude Code's prompt. */
export function statusOf(view: TaskView): string {
  const last = view.outcomes.at(-1);
  const model = view.attempt[0]?.model ?? last?.model;
  const isEscalated = view.next.action === "escalate-tier" || last?.escalated && last.standing;
  const failures = view.outcomes.filter(({ standing }) => standing).length;
  const state = view.next.action === "human-report"
    ? "stopped: not done"
    : failures > 0
    ? `${counted(failures, "failure")}${isEscalated ? ", escalated" : ""}`
    : last?.passed && "last check passed";
  return ["Anchor", model !== "unknown" && model, state, spendOf(view).replace(/^Spent (.*)\.$/, "$1")].filter(Boolean)
    .join(" · ");
}

/** Empty where no call went through the proxy. */
export function spendOf(view: TaskView): string {
  const { spent_tokens, spent_usd, cap_tokens, cap_usd } = view;
  if (spent_tokens === 0) return "";
  const tokens = `${formatTokens(spent_tokens, cap_tokens)} tokens`;
  return `Spent ${tokens}${spent_usd > 0 || cap_usd !== null ? `, ${formatSpend(view, cap_usd)}` : ""}.`;
}

function firstLines(text: string): string {
  const lines = text.trim().split("\n");
  return [...lines.slice(0, LINES_SHOWN), ...lines.length > LINES_SHOWN ? ["…"] : []].join("\n");
}

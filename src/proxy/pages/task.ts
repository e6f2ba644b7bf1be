// One task: its attempts in order, its latest calls, and the human report if it has one.
import { html } from "hono/html";
import { counted, formatCount, formatTime } from "../../base/format.ts";
import type { CallRow, ResetRow } from "../../ledger/reads/task-history.ts";
import { extractFooter } from "../../rules/footer.ts";
import { resultOf } from "../../rules/result.ts";
import { formatCost, formatSpend, formatTokens } from "../../rules/spend.ts";
import { labelOf } from "../../rules/task-state.ts";
import type { OutcomeView, TaskView } from "../api.ts";
import { callsCard } from "./calls.ts";
import { evidenceBlock } from "./evidence.ts";
import type { Page } from "./frame.ts";
import { badge, type Html, relativeTime, resetButton, stateBadge, taskName, textBlock, verdictLine } from "./parts.ts";
import type { Viewer } from "./session.ts";

export const RESETS_SHOWN = 50;

const RESET_TEXTS: Record<ResetRow["kind"], string> = {
  reset: "A person reset this task.",
  lift: "The person's next message gave the model another try.",
};

export function taskPage(
  task: TaskView,
  { calls, resets, viewer, now }: { calls: CallRow[]; resets: ResetRow[]; viewer: Viewer; now: number },
): Page {
  const { outcomes, outcome_count, attempt, human_report } = task;
  const earlier = outcome_count - outcomes.length;
  const history = [
    ...outcomes.map((outcome, index) => ({ at: outcome.timestamp, item: endedAttempt(outcome, earlier + index + 1) })),
    ...resets.map(({ at, kind }) => ({ at: at / 1000, item: resetItem(kind, at / 1000) })),
  ].sort((a, b) => a.at - b.at);
  const body = html`
    <div class="heading"><h1>${taskName(task)}</h1>${resetButton(task, viewer)}</div>
    <p>${stateBadge(task)} ${task.reason}</p>
    ${facts(task, now)}
    <div class="${human_report && "split advised"}">
      ${human_report && humanReport(human_report, task)}
      <section class="card">
        <h2>Attempts</h2>
        ${earlier > 0 &&
          html`<p class="note">The first ${formatCount(earlier)} are in <code>anchor ledger export</code>.</p>`}
        ${outcome_count + attempt.length === 0 && html`<p class="note">None has ended yet.</p>`}
        <ol class="attempts">
          ${history.map(({ item }) => item)} ${attempt.length > 0 && openAttempt(attempt, outcome_count + 1)}
        </ol>
      </section>
    </div>
    ${calls.length > 0 && callsCard(calls)}
  `;
  return { title: taskName(task), body, isLive: true };
}

function facts(task: TaskView, now: number): Html {
  const known = Object.entries({
    "Id": task.task_id,
    "Tokens": formatTokens(task.spent_tokens, task.cap_tokens),
    "Spend": formatSpend(task, task.cap_usd),
    "Tokens with no price": task.spent_usd > 0 && task.unpriced_tokens && formatCount(task.unpriced_tokens),
    "Last active": relativeTime(task.updated_at, now),
    "Context window": task.context_window && formatCount(task.context_window),
    "Output ceiling": task.output_ceiling && formatCount(task.output_ceiling),
    "Lowest tier": task.min_tier,
  }).filter(([, value]) => value);
  return html`<dl class="facts">${
    known.map(([name, value]) =>
      html`
        <div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>
      `
    )
  }</dl>`;
}

function endedAttempt(outcome: OutcomeView, number: number): Html {
  const { model, escalated, timestamp, shares, evidence, footer } = outcome;
  return html`
    <li value="${number}">
      <div class="heading">
        <h3>${model === "unknown" ? "No model" : model} ${resultBadge(outcome)} ${escalated &&
          badge("plain", "Took over")}</h3>
        <time>${formatTime(timestamp)}</time>
      </div>
      <p>${verdictLine(outcome)}</p>
      ${shares ? shares.map(modelsWork) : model !== "unknown" && html`<p class="muted">${work(outcome)}</p>`}
      ${evidence && evidenceBlock(evidence)}
      ${footer && html`<details><summary>The model's footer</summary>${textBlock(footer)}</details>`}
    </li>
  `;
}

function resetItem(kind: ResetRow["kind"], at: number): Html {
  return html`
    <li class="reset">
      <div class="heading"><p>${RESET_TEXTS[kind]}</p><time>${formatTime(at)}</time></div>
    </li>
  `;
}

function openAttempt(models: TaskView["attempt"], number: number): Html {
  return html`
    <li value="${number}">
      <h3>Not verified yet</h3>
      ${models.map(modelsWork)}
    </li>
  `;
}

function resultBadge(outcome: OutcomeView): Html {
  const state = outcome.reply_fault === "loop" ? "looped" : resultOf(outcome) ?? "unchecked";
  if (!outcome.failure) return stateBadge({ state });
  return outcome.standing ? badge("bad", labelOf(state)) : badge("plain", `${labelOf(state)}, since cleared`);
}

type Work = Pick<OutcomeView, "model" | "tier" | "endpoint" | "calls" | "tokens" | "usd">;

function modelsWork(share: Work): Html {
  return html`<p>${share.model} <span class="muted">${work(share)}</span></p>`;
}

function work({ tier, endpoint, calls, tokens, usd }: Work): string {
  const cost = (tokens > 0 || usd) && formatCost({ tokens, usd });
  return [tier, endpoint, calls && counted(calls, "call"), tokens && counted(tokens, "token"), cost]
    .filter(Boolean).join(" · ");
}

/** The report's leads and concerns. Its other sections repeat the attempts, and the whole is there to copy. */
function humanReport(report: string, { leads, outcomes }: TaskView): Html {
  const concerns = new Set(
    outcomes.flatMap(({ standing, footer }) => standing && footer && extractFooter(footer).footer?.concerns || []),
  );
  return html`
    <section class="card advice">
      <h2>Human report</h2>
      <h3>What to look at</h3>
      <ul>${leads.map((lead) => html`<li>${lead}</li>`)}</ul>
      ${concerns.size > 0 && html`<h3>The model's own concerns</h3>`} ${[...concerns].map(textBlock)}
      <details><summary>The whole report, as markdown</summary>${textBlock(report)}</details>
    </section>
  `;
}

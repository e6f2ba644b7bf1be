// What needs a person, and what is running.
import { html } from "hono/html";
import { counted, formatCount } from "../../../base/format.ts";
import { formatSpend, formatTokens } from "../../../rules/spend.ts";
import type { OutcomeView, TaskFilter, TaskSummary } from "../../api.ts";
import type { TaskSection } from "../../routes/status.ts";
import { splitEvidence } from "../evidence.ts";
import {
  type Html,
  relativeTime,
  resetButton,
  stateBadge,
  taskLink,
  taskUrl,
  textBlock,
  verdictLine,
} from "../parts.ts";
import type { Viewer } from "../session.ts";
import { tasksUrl, taskTable } from "../task-list.ts";
import type { Overview } from "./data.ts";
import { endpointPulse } from "./endpoints.ts";

const CARDS_SHOWN = 2;
const EVIDENCE_LINES = 5;

export function attention({ needs_person, escalating, fleet, now }: Overview, viewer: Viewer): Html {
  const { count, tasks } = needs_person;
  const heading = count === 0
    ? html`<h2 class="state good">Nothing needs a person</h2>`
    : html`<h2 class="state bad">${counted(count, "task needs", "tasks need")} a person</h2>`;
  const cards = tasks.slice(0, CARDS_SHOWN).map((task) => reportCard(task, viewer, now));
  const others = { count: count - cards.length, tasks: tasks.slice(cards.length) };
  return html`
    <section class="attention">
      <div class="heading">${heading}${endpointPulse(fleet, now)}</div>
      ${cards.length > 0 && html`<div class="reports">${cards}</div>`}
      ${folded(`${counted(others.count, "more needs", "more need")} a person`, others, "needs-person", now)}
      ${folded(`${counted(escalating.count, "task")} waiting for a higher tier`, escalating, "escalating", now)}
    </section>
  `;
}

export function runningCard({ running, inFlight, now }: Overview): Html {
  const calls = inFlight.map(({ endpoint, calls }) => `${formatCount(calls)} on ${endpoint}`);
  if (running.count + calls.length === 0) return html`<p class="muted" id="running">Nothing is running.</p>`;
  return html`
    <section class="card" id="running">
      <div class="heading totals">
        <h2>${running.count > 0 ? `${counted(running.count, "task")} running` : "Running"}</h2>
        ${calls.length > 0 && html`<p class="muted">Calls in flight: ${calls.join(", ")}</p>`}
      </div>
      ${running.count > 0 && sectionTable(running, "running", now)}
    </section>
  `;
}

function sectionTable({ count, tasks }: TaskSection, state: TaskFilter["state"], now: number): Html {
  return html`${taskTable(tasks, now)}${count > tasks.length && html`<a href="${tasksUrl({ state })}">Show all</a>`}`;
}

function folded(summary: string, section: TaskSection, state: TaskFilter["state"], now: number): Html | false {
  return section.count > 0 &&
    html`
      <details>
        <summary>${summary}</summary>
        <div class="card">${sectionTable(section, state, now)}</div>
      </details>
    `;
}

/** It may be a lower model's, after the one that was stopped. */
function lastTry(outcome: OutcomeView): string {
  return `${outcome.model === "unknown" ? "" : `Last try: ${outcome.model}. `}${verdictLine(outcome)}`;
}

function spentOn(task: TaskSummary): string {
  const { models, spent_tokens, cap_tokens, cap_usd } = task;
  return [models.at(-1), `${formatTokens(spent_tokens, cap_tokens)} tokens`, formatSpend(task, cap_usd)].join(" · ");
}

function reportCard(task: TaskSection["tasks"][number], viewer: Viewer, now: number): Html {
  const last = task.state !== "halted" && task.last_outcome;
  const evidence = last && last.evidence && splitEvidence(last.evidence).from.slice(0, EVIDENCE_LINES).join("\n");
  return html`
    <article class="card report">
      <div class="heading"><h3>${taskLink(task)}</h3>${relativeTime(task.updated_at, now)}</div>
      <p>
        ${stateBadge(task)} ${task.reason}
        ${last && task.state === "stopped" && html`<span class="muted">${lastTry(last)}</span>`}
      </p>
      ${task.spent_tokens > 0 && !evidence && html`<p class="muted">${spentOn(task)}</p>`}
      ${evidence && textBlock(evidence)}
      <div class="heading">
        <a href="${taskUrl(task.task_id)}">${task.state === "stopped" ? "Read the report" : "Open the task"}</a>
        ${resetButton(task, viewer)}
      </div>
    </article>
  `;
}

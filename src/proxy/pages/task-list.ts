// The search for tasks, and the table that lists them here and on the overview.
import { html } from "hono/html";
import { counted, formatCount } from "../../base/format.ts";
import { formatSpend, sumSpent } from "../../rules/spend.ts";
import { labelOf, NEEDS_PERSON, TASK_STATES } from "../../rules/task-state.ts";
import type { TaskFilter, TaskSummary } from "../api.ts";
import type { StateTotals } from "../task-search.ts";
import type { Page } from "./frame.ts";
import { compactCount, type Html, relativeTime, stateBadge, taskLink } from "./parts.ts";

export const TASKS_PER_PAGE = 50;

interface Listing {
  filter: TaskFilter;
  page: number;
  tasks: TaskSummary[];
  /** Of all that match. */
  totals: StateTotals[];
  /** Those that the form offers. */
  models: string[];
  now: number;
}

export function tasksUrl(filter: TaskFilter & { page?: number }): string {
  const given = Object.entries(filter).flatMap(([name, value]) => value ? [[name, String(value)]] : []);
  return `/dashboard/tasks?${new URLSearchParams(given)}`;
}

export function taskListPage({ filter, page, tasks, totals, models, now }: Listing): Page {
  const count = countOf(totals);
  const pages = Math.ceil(count / TASKS_PER_PAGE);
  const isFiltered = Object.keys(filter).length > 0;
  const body = html`
    <h1>Tasks</h1>
    ${filterForm(filter, models)}
    <section class="card">
      ${count > 0 && totalsLine(totals, filter)}
      ${count === 0 && isFiltered
        ? html`<p>No task matches. <a href="/dashboard/tasks">Show all tasks</a></p>`
        : taskTable(tasks, now)}
    </section>
    <nav class="inline" aria-label="More tasks">
      ${page > 1 && html`<a href="${tasksUrl({ ...filter, page: page - 1 })}">Newer</a>`}
      ${pages > 1 && html`<span class="muted">Page ${formatCount(page)} of ${formatCount(pages)}</span>`}
      ${page < pages && html`<a href="${tasksUrl({ ...filter, page: page + 1 })}">Older</a>`}
    </nav>
  `;
  return { title: "Tasks", body };
}

function countOf(totals: StateTotals[]): number {
  return totals.reduce((sum, { tasks }) => sum + tasks, 0);
}

function filterForm({ q, state, model, from, to }: TaskFilter, models: string[]): Html {
  const option = (value: string, label: string, chosen: string | undefined): Html =>
    html`<option value="${value}" ${value === chosen && "selected"}>${label}</option>`;
  return html`
    <form class="filters" role="search" action="/dashboard/tasks">
      <label class="words">Title or id<input type="search" name="q" value="${q}" maxlength="500"></label>
      <label>State
        <select name="state">
          <option value="">Any</option>
          ${option("needs-person", "Needs a person", state)} ${TASK_STATES.map((one) =>
            option(one, labelOf(one), state)
          )}
        </select>
      </label>
      <label>Model
        <select name="model">
          <option value="">Any</option>
          ${[...new Set(model ? [...models, model] : models)].map((one) => option(one, one, model))}
        </select>
      </label>
      <label>Last active from<input type="date" name="from" value="${from}"></label>
      <label>to (UTC)<input type="date" name="to" value="${to}"></label>
      <button class="primary">Search</button>
    </form>
  `;
}

function totalsLine(totals: StateTotals[], filter: TaskFilter): Html {
  const spent = sumSpent(totals);
  const states = TASK_STATES.flatMap((state) => {
    const count = countOf(totals.filter((total) => total.state === state));
    return count > 0 ? html`<a href="${tasksUrl({ ...filter, state })}">${stateBadge({ state }, count)}</a>` : [];
  });
  return html`
    <div class="heading totals">
      <p>
        <strong>${counted(countOf(totals), "task")}</strong>
        ${spent.spent_tokens > 0 && ` · ${compactCount(spent.spent_tokens)} tokens · ${formatSpend(spent)}`}
      </p>
      <nav class="pulse" aria-label="States">${states}</nav>
    </div>
  `;
}

export function taskTable(tasks: TaskSummary[], now: number): Html {
  if (tasks.length === 0) {
    return html`<p class="note">No tasks here. <code>anchor exec</code> and <code>anchor run</code> each start one.</p>`;
  }
  const rows = tasks.map((task) =>
    html`
      <tr>
        <th scope="row">
          ${taskLink(task)}<small class="why">${NEEDS_PERSON.includes(task.state)
            ? task.reason
            : task.models.at(-1)}</small>
        </th>
        <td>${stateBadge(task)}</td>
        <td class="number extra">${formatCount(task.outcome_count)}</td>
        <td class="number extra">${task.spent_tokens > 0 ? compactCount(task.spent_tokens) : "-"}</td>
        <td class="number">${formatSpend(task, task.cap_usd)}</td>
        <td class="number">${relativeTime(task.updated_at, now)}</td>
      </tr>
    `
  );
  return html`
    <table class="list">
      <thead>
        <tr>
          <th>Task</th>
          <th>State</th>
          <th class="number extra">Attempts</th>
          <th class="number extra">Tokens</th>
          <th class="number">Spend</th>
          <th class="number">Active</th>
        </tr>
      </thead>
      <tbody>${rows}</tbody>
    </table>
  `;
}

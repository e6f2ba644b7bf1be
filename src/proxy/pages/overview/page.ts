import { html } from "hono/html";
import { counted, formatCount, formatUsd } from "../../../base/format.ts";
import { formatSpend, sumSpent } from "../../../rules/spend.ts";
import { estimate } from "../../../rules/fitness/report.ts";
import type { ModelFitness } from "../../../rules/fitness/shape.ts";
import { formatRate, known } from "../../../rules/fitness/text.ts";
import { attention, runningCard } from "./attention.ts";
import { endpointsCard } from "./endpoints.ts";
import { firstSteps } from "./first-steps.ts";
import type { Page } from "../frame.ts";
import { type Overview, PERIOD_DAYS } from "./data.ts";
import { compactCount, type Html } from "../parts.ts";
import type { Viewer } from "../session.ts";
import { taskTable } from "../task-list.ts";
import { trustChart } from "./trust.ts";
import { usageCharts } from "./usage.ts";

export function overviewPage(overview: Overview, { viewer, origin }: { viewer: Viewer; origin: string }): Page {
  const { now, days, fitness, usage, fleet, recent, inFlight, needs_person } = overview;
  const endpoints = endpointsCard(fleet, now);
  if (!days && recent.length + usage.length + inFlight.length === 0) {
    const hasEndpoint = fleet.endpoints.length > 0;
    const steps = firstSteps({ ...overview, origin, hasEndpoint, needsKey: viewer.isSignedIn });
    return {
      title: "Get started",
      body: html`<div class="narrow">${steps}${hasEndpoint && endpoints}</div>`,
      isLive: true,
    };
  }
  const body = html`
    <h1 class="hidden">Overview</h1>
    ${attention(overview, viewer)} ${runningCard(overview)}
    <div class="heading" id="results"><h2>Results</h2>${periodLinks(days)}</div>
    ${headlines(overview)} ${trustChart(fitness)} ${usageCharts(usage, { days, now })}
    <div class="split">
      <section class="card">
        <div class="heading"><h2>Recent tasks</h2><a href="/dashboard/tasks">All tasks</a></div>
        ${taskTable(recent, now)}
      </section>
      ${endpoints}
    </div>
  `;
  return { title: needs_person.count > 0 ? "Needs a person" : "Overview", body, isLive: true };
}

function periodLinks(current: number | undefined): Html {
  const links = [...PERIOD_DAYS, undefined].map((days) =>
    html`<a href="/${days && `?days=${days}`}#results" aria-current="${days === current ? "page" : "false"}">${
      days ? `${days} days` : "All time"
    }</a>`
  );
  return html`<nav class="periods" aria-label="Period">${links}</nav>`;
}

function headlines({ fitness: { models, cost }, usage }: Overview): Html {
  const total = (field: keyof ModelFitness): number => models.reduce((sum, entry) => sum + Number(entry[field]), 0);
  const spent = sumSpent(usage);
  const calls = usage.reduce((sum, day) => sum + day.calls, 0);
  const share = (hits: number, trials: number, unit: string): string => {
    const { rate } = estimate(hits, trials);
    return `${rate === null ? "" : formatRate(rate)} of ${counted(trials, unit)}`.trim();
  };
  const top = cost?.top_tier_estimate;
  const figures = [
    [
      "Verified passes",
      formatCount(total("passed")),
      share(total("passed"), total("checked"), "checked attempt"),
    ],
    [
      "False successes",
      formatCount(total("false_success")),
      share(total("false_success"), total("success_checked"), "success claim"),
    ],
    [
      "Spent",
      formatSpend(spent),
      `${compactCount(spent.spent_tokens)} tokens${calls > 0 ? ` in ${counted(calls, "call")}` : ""}`,
      spent.unpriced_tokens > 0 && `${compactCount(spent.unpriced_tokens)} tokens had no price`,
    ],
    [
      "Verified work cost",
      known(cost?.verified_usd ?? null, formatUsd),
      top ? `Estimate at ${top.endpoint}'s price: ${formatUsd(top.usd)}` : "No top-tier estimate without prices",
      cost && `Attempts that did not pass: ${formatUsd(cost.unverified_usd)}`,
    ],
  ];
  const results = [
    counted(total("unproven"), "unproven pass", "unproven passes"),
    counted(total("weakened"), "weakened check"),
    counted(total("loops"), "loop"),
    counted(total("blocked"), "blocked attempt"),
  ];
  return html`
    <dl class="figures">
      ${figures.map(([name, value, ...notes]) =>
        html`
          <div class="card">
            <dt>${name}</dt>
            <dd class="figure">${value}</dd>
            ${notes.map((note) => note && html`<dd class="muted">${note}</dd>`)}
          </div>
        `
      )}
    </dl>
    <p class="muted">In this period: ${results.join(" · ")}</p>
  `;
}

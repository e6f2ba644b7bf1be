// Which model can be trusted: how often it said that it was done, against how often it was.
import { html } from "hono/html";
import { counted, formatCount, formatUsd } from "../../../base/format.ts";
import { estimate } from "../../../rules/fitness/report.ts";
import type { FitnessReport, Interval, ModelFitness } from "../../../rules/fitness/shape.ts";
import { formatDuration, formatInterval, formatRate, known, NO_OUTCOMES } from "../../../rules/fitness/text.ts";
import { compactCount, type Html, percent } from "../parts.ts";

const MODELS_SHOWN = 20;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

const FIGURES: Record<string, (entry: ModelFitness) => Html | string> = {
  "Passed": (entry) => rate(entry.pass_rate, entry.pass_interval),
  "Claims true": (entry) => rate(entry.claim_accuracy, entry.claim_accuracy_interval),
  "False success": (entry) => rate(entry.false_success_rate, entry.false_success_interval),
  "First try": (entry) => rate(entry.first_try_pass_rate, entry.first_try_pass_interval),
  "Escalations": ({ escalations }) => formatCount(escalations),
  "Tokens/pass": ({ tokens_per_pass }) => known(tokens_per_pass, compactCount),
  "Cost/pass": ({ usd_per_pass }) => known(usd_per_pass, formatUsd),
  "Latency": ({ mean_call_ms }) => known(mean_call_ms, formatDuration),
};

export function trustChart({ models, min_n_for_rate, cost }: FitnessReport): Html {
  const rated = models.filter(({ model, n }) => model !== "unknown" && n > 0);
  const unrated = models.reduce((sum, { model, n }) => sum + (model === "unknown" ? n : 0), 0);
  const shown = rated.slice(0, MODELS_SHOWN).sort((a, b) => floorOf(b) - floorOf(a));
  const notes = [
    models.length === 0 && NO_OUTCOMES,
    rated.length > 0 &&
    `Small figures are 95% intervals. A rate is withheld until it rests on ${min_n_for_rate} outcomes.`,
    rated.length > shown.length && `These are the busiest ${shown.length}; "anchor fitness" lists all ${rated.length}.`,
    unrated > 0 && `Left out: ${counted(unrated, "outcome")} with no model call.`,
    cost?.unpriced_passes && `Costs leave out ${counted(cost.unpriced_passes, "pass", "passes")} with no price.`,
  ];
  return html`
    <section class="card">
      <div class="heading">
        <h3>Claimed against actual</h3>
        ${shown.length > 0 && html`
          <ul class="legend">
            <li><i class="key actual"></i>Passed its check</li>
            <li><i class="key band"></i>95% interval</li>
            <li><i class="key claimed"></i>Said it was done</li>
          </ul>
        `}
      </div>
      ${shown.length > 0 && table(shown)}
      <p class="note">${notes.filter(Boolean).join(" ")}</p>
    </section>
  `;
}

/** What ranks a model: the low end of its interval, so that a short lucky run does not lead. */
function floorOf({ pass_interval }: ModelFitness): number {
  return pass_interval?.[0] ?? -1;
}

function table(models: ModelFitness[]): Html {
  const ticks = TICKS.map((tick) => html`<text x="${percent(tick)}" y="12">${formatRate(tick)}</text>`);
  return html`
    <table class="trust">
      <thead>
        <tr>
          <th>Model</th>
          <th class="plot" aria-label="Claimed against actual"><svg height="16" aria-hidden="true">${ticks}</svg></th>
          ${Object.keys(FIGURES).map((name) => html`<th class="number">${name}</th>`)}
        </tr>
      </thead>
      <tbody>${models.map(row)}</tbody>
    </table>
  `;
}

function row(entry: ModelFitness): Html {
  const { unproven, weakened, blocked, loops: looped } = entry;
  const results = Object.entries({ unproven, weakened, blocked, looped }).filter(([, count]) => count > 0);
  return html`
    <tr>
      <th scope="row">${entry.model}<small>${entry.tier} · ${counted(entry.n, "outcome")}</small>
        <small>${results.map(([name, count]) => `${formatCount(count)} ${name}`).join(" · ")}</small>
      </th>
      <td class="plot">${plot(entry)}</td>
      ${Object.entries(FIGURES).map(([name, cell]) => html`<td class="number" data-name="${name}">${cell(entry)}</td>`)}
    </tr>
  `;
}

function plot({ claim_positive, checked, passed, pass_rate: actual, pass_interval }: ModelFitness): Html {
  const claimed = estimate(claim_positive, checked).rate;
  if (claimed === null || actual === null || !pass_interval) {
    return html`<span class="muted">Too few to rate: ${passed} of ${checked} passed</span>`;
  }
  const [low, high] = pass_interval;
  return html`
    <svg height="30" role="img" aria-label="Claimed against actual">
      ${TICKS.map((tick) => html`<line class="grid" x1="${percent(tick)}" x2="${percent(tick)}" y2="30" />`)}
      <rect class="band" x="${percent(low)}" width="${percent(high - low)}" y="7" height="16" rx="3" />
      <line class="${claimed > actual ? "gap" : "grid"}" x1="${percent(actual)}" x2="${percent(
        claimed,
      )}" y1="15" y2="15" />
      <circle class="claimed" cx="${percent(claimed)}" cy="15" r="6" />
      <circle class="actual" cx="${percent(actual)}" cy="15" r="5" />
    </svg>
    <small>Said it was done in ${formatRate(claimed)}, and passed in ${formatRate(actual)}</small>
  `;
}

function rate(value: number | null, interval: Interval | null): Html {
  return html`${known(value, formatRate)}${interval && html`<small>${formatInterval(interval)}</small>`}`;
}

// Where tokens and money go over time: stacked bars, a colour to a model.
import { html } from "hono/html";
import { formatCount, formatUsd } from "../../../base/format.ts";
import { formatSpend, sumSpent } from "../../../rules/spend.ts";
import type { DayUsage } from "../../../ledger/reads/activity.ts";
import { DAY } from "../../../ledger/calls.ts";
import { compactCount, type Html, percent } from "../parts.ts";

const MIN_DAYS = 14;
const MAX_BARS = 91;
/** As a share of the room that a bar has. */
const BAR_GAP = 0.24;

type Measure = "calls" | "spent_tokens" | "spent_usd";

interface Series {
  name: string;
  colour: string;
  days: DayUsage[];
}

/** The bars end with today. Each is `daysPerBar` wide. */
interface Axis {
  firstDay: number;
  bars: number;
  daysPerBar: number;
}

export function usageCharts(usage: DayUsage[], { days, now }: { days: number | undefined; now: number }): Html {
  if (usage.length === 0) {
    return html`
      <section class="card">
        <h3>Tokens and money</h3>
        <p class="note">No model call in this period.</p>
      </section>
    `;
  }
  const today = Math.floor(now / DAY);
  const dated = usage.filter(({ day }) => day > 0);
  // A period that ends now begins part of the way through its first day.
  const axis = axisOf(today, days ? days + 1 : Math.max(MIN_DAYS, today - (dated[0]?.day ?? today) + 1));
  const series = seriesOf(usage);
  const per = axis.daysPerBar === 1 ? "a day" : `every ${axis.daysPerBar} days`;
  const spend = sum(dated, "spent_usd") > 0
    ? chart(series, axis, { measure: "spent_usd", format: formatUsd })
    : sumSpent(dated).unpriced_tokens > 0
    ? html`<p class="note">These calls had no price. <code>anchor fleet price</code> gives an endpoint one.</p>`
    : html`<p class="note">Nothing was spent on these days.</p>`;
  return html`
    <section class="card usage">
      <div><h3>Tokens ${per}</h3>${chart(series, axis, { measure: "spent_tokens", format: compactCount })}</div>
      <div><h3>Spend ${per}</h3>${spend}</div>
      ${totals("Model", series.map(({ name, colour, days }) => [html`<i class="key ${colour}"></i>${name}`, days]))}
      <details>
        <summary>The bars as figures</summary>
        ${totals(axis.daysPerBar === 1 ? "Day (UTC)" : "From (UTC)", byBar(usage, axis))}
      </details>
    </section>
  `;
}

function axisOf(today: number, days: number): Axis {
  const daysPerBar = days <= MAX_BARS ? 1 : 7 * Math.ceil(days / 7 / MAX_BARS);
  const bars = Math.ceil(days / daysPerBar);
  return { firstDay: today + 1 - bars * daysPerBar, bars, daysPerBar };
}

function seriesOf(usage: DayUsage[]): Series[] {
  return [...Map.groupBy(usage, ({ model }) => model)]
    .sort(([a, aDays], [b, bDays]) =>
      Number(a === null) - Number(b === null) || sum(bDays, "spent_tokens") - sum(aDays, "spent_tokens")
    )
    .map(([model, days], index) => ({
      name: model ?? "Other models",
      colour: `c${model === null ? "x" : index}`,
      days,
    }));
}

function chart(
  series: Series[],
  axis: Axis,
  { measure, format }: { measure: Measure; format(value: number): string },
): Html {
  const { bars } = axis;
  const heights: number[] = Array(bars).fill(0);
  const pieces = series.flatMap(({ name, colour, days }) => {
    const dated = days.filter(({ day }) => day > 0);
    return [...Map.groupBy(dated, ({ day }) => barOf(day, axis))].map(([bar, inBar]) => {
      const value = sum(inBar, measure);
      heights[bar]! += value;
      return { name, colour, bar, value, top: heights[bar]! };
    });
  });
  const peak = Math.max(...heights);
  const ceiling = roundUp(peak || 1);
  const start = (bar: number): string => startOf(bar, axis);
  const rects = pieces.filter(({ value }) => value > 0).map(({ name, colour, bar, value, top }) => {
    const [x, width] = [(bar + BAR_GAP / 2) / bars, (1 - BAR_GAP) / bars].map(percent);
    const [y, height] = [1 - top / ceiling, value / ceiling].map(percent);
    return html`
      <rect class="${colour}" x="${x}" y="${y}" width="${width}" height="${height}">
        <title>${start(bar)}, ${name}: ${format(value)}</title>
      </rect>
    `;
  });
  const scale = [1, 0.5, 0].map((share) =>
    html`
      <line class="grid" x2="100%" y1="${percent(1 - share)}" y2="${percent(1 - share)}" />
      <text x="-6" y="${percent(1 - share)}" dy="4">${share > 0 ? format(ceiling * share) : 0}</text>
    `
  );
  return html`
    <div class="bars">
      <svg height="130" role="img" aria-label="The highest bar is ${format(peak)}, on ${start(heights.indexOf(peak))}">
        ${scale}${rects}
      </svg>
      <div class="dates"><span>${start(0)}</span><span>Today (UTC)</span></div>
    </div>
  `;
}

function barOf(day: number, { firstDay, bars, daysPerBar }: Axis): number {
  return Math.min(bars - 1, Math.floor((day - firstDay) / daysPerBar));
}

/** The newest first. */
function byBar(usage: DayUsage[], axis: Axis): [string, DayUsage[]][] {
  return [...Map.groupBy(usage, ({ day }) => day > 0 ? startOf(barOf(day, axis), axis) : "No date")].reverse();
}

function totals(heading: string, parts: [name: Html | string, days: DayUsage[]][]): Html {
  const rows = parts.map(([name, days]) =>
    html`
      <tr>
        <th scope="row">${name}</th>
        <td class="number">${formatCount(sum(days, "calls"))}</td>
        <td class="number">${compactCount(sum(days, "spent_tokens"))}</td>
        <td class="number">${formatSpend(sumSpent(days))}</td>
      </tr>
    `
  );
  return html`
    <table>
      <thead>
        <tr>
          <th>${heading}</th>
          <th class="number">Calls</th>
          <th class="number">Tokens</th>
          <th class="number">Spend</th>
        </tr>
      </thead>
      <tbody>${rows}</tbody>
    </table>
  `;
}

function sum(days: DayUsage[], measure: Measure): number {
  return days.reduce((total, day) => total + day[measure], 0);
}

/** Rounds up to a figure whose half is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * unit >= value) ?? 10);
}

function startOf(bar: number, { firstDay, daysPerBar }: Axis): string {
  return new Date((firstDay + bar * daysPerBar) * DAY).toISOString().slice(0, 10);
}

// A task's latest calls. The ledger holds no prompt and no reply, so neither can be shown.
import { html } from "hono/html";
import { counted, formatCount } from "../../base/format.ts";
import type { CallRow } from "../../ledger/reads/task-history.ts";
import { formatDuration } from "../../rules/fitness/text.ts";
import { formatCost } from "../../rules/spend.ts";
import { badge, type Html, type Tone } from "./parts.ts";

export const CALLS_SHOWN = 25;

const VERDICTS: Record<string, [Tone, string]> = {
  "ok": ["good", "Served"],
  "escalated": ["good", "Served, escalated"],
  "rerouted": ["good", "Served, rerouted"],
  "failed-budget": ["bad", "Refused: too long"],
  "spend-cap": ["bad", "Refused: spend cap"],
  "should-stop": ["bad", "Refused: failed twice"],
  "human-report": ["bad", "Refused: needs a person"],
  "capacity": ["warn", "Refused: no capacity"],
  "cancelled": ["plain", "Cancelled"],
  "lost": ["warn", "Lost"],
};

/** `calls` come newest first. */
export function callsCard(calls: CallRow[]): Html {
  const figures = ["Tokens", "Cost", "Took"].map((name) => html`<th class="number">${name}</th>`);
  return html`
    <section class="card" id="calls">
      <h2>Recent calls</h2>
      <table class="list">
        <thead>
          <tr><th>Model</th><th>Verdict</th>${figures}</tr>
        </thead>
        <tbody>${calls.map(row)}</tbody>
      </table>
      ${calls.length === CALLS_SHOWN && html`<p class="note">These are the latest ${CALLS_SHOWN}.</p>`}
    </section>
  `;
}

function row(call: CallRow): Html {
  const { at, requested, endpoint, model, verdict, status, code, repairs, looped, tokens, ms } = call;
  const [tone, label] = VERDICTS[verdict] ?? ["bad", `Error ${status}`];
  const time = `${new Date(at).toISOString().slice(0, 19).replace("T", " ")}Z`;
  return html`
    <tr>
      <th scope="row">${model || requested}<small>${time}${endpoint && ` · ${endpoint}`}</small></th>
      <td>
        ${badge(tone, label)} ${looped > 0 && badge("bad", "Loop")}
        ${repairs > 0 && badge("warn", counted(repairs, "repair"))} ${verdict === "error" &&
          html`<small>${code}</small>`}
      </td>
      <td class="number ${tokens > 0 ? "tokens" : "none"}">${tokens > 0 ? formatCount(tokens) : "-"}</td>
      <td class="number ${tokens === 0 && "none"}">${formatCost(call)}</td>
      <td class="number">${formatDuration(ms)}</td>
    </tr>
  `;
}

// Which endpoints are up or cooling, as real calls have shown. Viewing the page probes nothing.
import { html } from "hono/html";
import type { Endpoint } from "../../../fleet/registry.ts";
import type { LastCall } from "../../../ledger/reads/activity.ts";
import type { Cooldown } from "../../../ledger/cooldowns.ts";
import { badge, type Html, relativeTime, type Tone } from "../parts.ts";

/** A wrong key or address. Any other status under 500 was about the request. */
const SET_UP_FAULTS = [401, 403, 404];

export interface FleetState {
  endpoints: Endpoint[];
  lastCalls: LastCall[];
  /** Those that have run out too. */
  cooldowns: Cooldown[];
}

interface Status {
  tone: Tone;
  label: string;
  /** It ends with the time `at`, if there is one. */
  detail: string;
  at?: number;
}

export function endpointsCard(fleet: FleetState, now: number): Html {
  const rows = fleet.endpoints.map(({ name, tier, model }) => {
    const { tone, label, detail, at } = statusOf(name, fleet, now);
    return html`
      <tr>
        <th scope="row">${name}<small>${tier} · ${model}</small></th>
        <td class="number">${badge(tone, label)}<small>${detail} ${at && relativeTime(at / 1000, now)}</small></td>
      </tr>
    `;
  });
  return html`
    <section class="card" id="endpoints">
      <h2>Endpoints</h2>
      ${rows.length > 0
        ? html`
          <table>
            <tbody>${rows}</tbody>
          </table>
        `
        : html`<p class="note">There is none yet. Add one with <code>anchor fleet add URL</code>.</p>`}
    </section>
  `;
}

/** How many endpoints are in each state, for the top of the page. */
export function endpointPulse(fleet: FleetState, now: number): Html {
  const byLabel = Map.groupBy(fleet.endpoints.map(({ name }) => statusOf(name, fleet, now)), ({ label }) => label);
  const counts = [...byLabel].map(([label, all]) => badge(all[0]!.tone, `${all.length} ${label.toLowerCase()}`));
  return html`<a class="pulse" href="#endpoints">Endpoints ${counts.length > 0 ? counts : badge("warn", "none")}</a>`;
}

function statusOf(name: string, { lastCalls, cooldowns }: FleetState, now: number): Status {
  const last = lastCalls.find(({ endpoint }) => endpoint === name);
  const [cooldown] = cooldowns.filter(({ endpoint }) => endpoint === name).sort((a, b) => b.retry_at - a.retry_at);
  if (cooldown?.reason === "rationed" && cooldown.retry_at > now) {
    return { tone: "warn", label: "Cooling", detail: "limit resets", at: cooldown.reset_at };
  }
  if (cooldown?.reason === "down" && cooldown.retry_at > (last?.at ?? 0)) {
    return cooldown.retry_at > now
      ? { tone: "bad", label: "Down", detail: "next try", at: cooldown.retry_at }
      : { tone: "warn", label: "Was down", detail: "last tried", at: cooldown.retry_at };
  }
  if (!last) return { tone: "plain", label: "Idle", detail: "no recent call" };
  return last.status >= 500 || SET_UP_FAULTS.includes(last.status)
    ? { tone: "bad", label: "Failing", detail: `status ${last.status},`, at: last.at }
    : { tone: "good", label: "Up", detail: "answered", at: last.at };
}

// Each key's spend against its caps.
import { html } from "hono/html";
import { formatCount, formatUsd } from "../../base/format.ts";
import { formatSpend, formatTokens } from "../../rules/spend.ts";
import type { KeyView } from "../api.ts";
import type { Page } from "./frame.ts";
import { badge, type Html, percent, taskUrl } from "./parts.ts";

const PERIOD_NAMES: Record<KeyView["period"], string> = {
  day: "Today (UTC)",
  month: "This month (UTC)",
  total: "All time",
};
/** The share of a cap from which its bar warns. */
const NEARLY_SPENT = 0.8;

export function keysPage(keys: KeyView[]): Page {
  const rows = keys.toSorted((a, b) => Number(a.revoked) - Number(b.revoked)).map(row);
  const body = html`
    <h1>Keys</h1>
    <section class="card">
      ${rows.length > 0 && html`
        <table class="list keys">
          <thead>
            <tr>
              <th>Key</th>
              <th>Period</th>
              <th>Spend</th>
              <th>Tokens</th>
            </tr>
          </thead>
          <tbody>${rows}</tbody>
        </table>
      `}
      <p class="note">
        ${rows.length === 0 &&
          "There is no key yet."} <code>anchor keys create NAME --usd 5 --per day</code> makes one
        with a cap. What an agent spends on a key lent for one task counts under the lender.
      </p>
    </section>
  `;
  return { title: "Keys", body, isLive: true };
}

function row(key: KeyView): Html {
  const { name, kind, task_id, period, revoked, spent_tokens, spent_usd, cap_tokens, cap_usd } = key;
  const tokens = formatTokens(spent_tokens, cap_tokens);
  const reserved = (amount: number, format: (amount: number) => string): Html | false =>
    amount > 0 && html`<small>and ${format(amount)} reserved by running calls</small>`;
  return html`
    <tr>
      <th scope="row">
        ${name} ${revoked && badge("plain", "Revoked")}
        <small>${kind}${task_id && html`, for <a href="${taskUrl(task_id)}">${task_id}</a>`}</small>
      </th>
      <td class="muted">${PERIOD_NAMES[period]}</td>
      <td data-name="Spend">
        ${formatSpend(key, cap_usd)} ${capBar(spent_usd, cap_usd)} ${reserved(key.reserved_usd, formatUsd)}
      </td>
      <td data-name="Tokens">${tokens} ${capBar(spent_tokens, cap_tokens)} ${reserved(
        key.reserved_tokens,
        formatCount,
      )}</td>
    </tr>
  `;
}

function capBar(spent: number, cap: number | null): Html {
  if (cap === null) return html`<small>no cap</small>`;
  const share = spent < cap ? spent / cap : 1;
  const tone = share === 1 ? "bad" : share >= NEARLY_SPENT ? "warn" : "actual";
  return html`
    <svg class="meter" height="6" aria-hidden="true">
      <rect class="track" width="100%" height="6" rx="3" />
      <rect class="${tone}" width="${percent(share)}" height="6" rx="3" />
    </svg>
    <small>${Math.floor(share * 100)}% used</small>
  `;
}

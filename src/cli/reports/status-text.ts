// What "anchor status" prints.
import { formatAge, formatCount, formatTime, formatUsd } from "../../base/format.ts";
import type { TierStatus } from "../../proxy/routes/status.ts";
import { formatSpend, sumSpent } from "../../rules/spend.ts";
import { table } from "../output.ts";
import type { ProjectStatus, StatusItem, StatusList } from "./status-items.ts";

const ITEMS_SHOWN = 20;
const MAX_REASON = 300;
const COUNTS = ["attempts", "passed", "unproven", "failed", "weakened", "loops", "blocked"] as const;

export function describeStatus(status: ProjectStatus): string {
  const since = `since ${formatTime(status.since)}`;
  const canDismiss = status.needs_person.items.some(({ kind }) => kind === "task" || kind === "session");
  return [
    section("Needs a person", status.needs_person, "needs-person") ?? "Nothing needs a person.",
    canDismiss && 'Once you have dealt with a task, "anchor task reset TASK" takes it off this list.',
    section("Running", status.running, "running") ?? "Nothing is running.",
    section("Waiting for a higher tier", status.escalating, "escalating"),
    section("Waiting for review", status.review),
    section(`Passed ${since}`, status.passed),
    status.tiers.length > 0 ? `Attempts and cost ${since}\n${describeCost(status)}` : `No attempt or call ${since}.`,
  ].filter(Boolean).join("\n\n");
}

/** `filter` is the state by which "anchor task show" lists the rest. */
function section(heading: string, { items, more }: StatusList, filter?: string): string | undefined {
  const count = items.length + more;
  if (count === 0) return undefined;
  const shown = items.slice(0, ITEMS_SHOWN);
  const rest = more > 0 ? `anchor task show${filter ? ` --state ${filter}` : ""}` : "anchor status --json";
  return [
    `${heading} (${formatCount(count)})`,
    ...shown.flatMap(describeItem),
    count > shown.length && `  and ${formatCount(count - shown.length)} more: ${rest}`,
  ].filter(Boolean).join("\n");
}

function describeItem({ kind, id, title, state, reason, at, spend, next_command }: StatusItem): string[] {
  const name = kind === "session" ? id : `${kind} ${kind === "run" ? title ?? id : id}`;
  const facts = [state, spend, at !== null && formatAge(at, Date.now())].filter(Boolean).join(", ");
  const heading = `  ${name}${title && kind !== "run" ? ` "${oneLine(title, 80)}"` : ""}: ${facts}`;
  const isPlainPass = state === "passed" && kind !== "run";
  const details = [!isPlainPass && oneLine(reason, MAX_REASON), next_command && `$ ${next_command}`];
  return [heading, ...details.filter(Boolean).map((line) => `    ${line}`)];
}

function oneLine(text: string, most: number): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  return characters.length > most ? `${characters.slice(0, most).join("")}…` : characters.join("");
}

function describeCost({ tiers, cost }: ProjectStatus): string {
  const row = (name: string, parts: TierStatus[]): string[] => [
    "",
    name,
    ...COUNTS.map((field) => formatCount(parts.reduce((sum, part) => sum + part[field], 0))),
    formatCount(sumSpent(parts).spent_tokens),
    formatSpend(sumSpent(parts)),
  ];
  const rows = [
    ["", "TIER", ...COUNTS.map((name) => name.toUpperCase()), "TOKENS", "COST"],
    ...tiers.map((part) => row(oneLine(part.tier, 40), [part])),
    ...tiers.length > 1 ? [row("all", tiers)] : [],
  ];
  const { unpriced_tokens } = sumSpent(tiers);
  return [
    table(rows),
    unpriced_tokens > 0 && `  ${formatCount(unpriced_tokens)} tokens had no price. "anchor fleet price" sets one.`,
    cost && `  ${describeSaving(cost)}`,
  ].filter(Boolean).join("\n");
}

/** The attempts that failed are part of what the cheap tiers cost, so they count against the saving. */
function describeSaving(
  { verified_usd, unverified_usd, top_tier_estimate: top }: NonNullable<ProjectStatus["cost"]>,
): string {
  const spent = `Passes cost ${formatUsd(verified_usd)}, and other attempts ${formatUsd(unverified_usd)}.`;
  if (!top) return `${spent} With a price on the top tier, Anchor can estimate what was saved.`;
  const saved = top.usd - verified_usd - unverified_usd;
  const result = saved > 0 ? `about ${formatUsd(saved)} was saved` : "nothing was saved";
  return `${spent} The passes' tokens would cost ${formatUsd(top.usd)} on ${top.endpoint}, so ${result}.`;
}

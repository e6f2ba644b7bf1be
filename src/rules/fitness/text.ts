// The fitness report for people: a table's rows, the notes under it, and both as markdown.
import { counted, formatCount, formatTime, formatUsd } from "../../base/format.ts";
import type { FitnessReport, Interval, ModelFitness } from "./shape.ts";

const WITHHELD = "-";

export const NO_OUTCOMES =
  'There are no outcomes to report. "anchor verify", "anchor exec" and "anchor run" each record one.';

const COLUMNS: Record<string, (entry: ModelFitness) => string> = {
  "Model": ({ model }) => model.replace(/\s+/g, " "),
  "Tier": ({ tier }) => tier.replace(/\s+/g, " "),
  "N": ({ n }) => formatCount(n),
  "Pass": (entry) => withInterval(entry.pass_rate, entry.pass_interval),
  "First try": (entry) => withInterval(entry.first_try_pass_rate, entry.first_try_pass_interval),
  "Claims true": (entry) => withInterval(entry.claim_accuracy, entry.claim_accuracy_interval),
  "False success": (entry) => withInterval(entry.false_success_rate, entry.false_success_interval),
  "Unread": ({ unparseable }) => formatCount(unparseable),
  "Unproven": ({ unproven }) => formatCount(unproven),
  "Weakened": ({ weakened }) => formatCount(weakened),
  "Escalations": ({ escalations }) => formatCount(escalations),
  "Tokens/pass": ({ tokens_per_pass }) => known(tokens_per_pass, formatCount),
  "Cost/pass": ({ usd_per_pass }) => known(usd_per_pass, formatUsd),
  "Latency": ({ mean_call_ms }) => known(mean_call_ms, formatDuration),
};

/** The report as a table, with its header first. */
export function fitnessRows({ models }: FitnessReport): string[][] {
  const judged = models.filter(({ n }) => n > 0);
  return [Object.keys(COLUMNS), ...judged.map((entry) => Object.values(COLUMNS).map((cell) => cell(entry)))];
}

export function fitnessNotes({ models, total_records, since, min_n_for_rate, cost }: FitnessReport): string[] {
  const period = since === null ? "" : ` since ${formatTime(since)}`;
  const notes = [
    `${counted(total_records, "outcome")}${period}. Brackets hold 95% intervals. ` +
    `A rate is withheld until it rests on ${min_n_for_rate} outcomes.`,
  ];
  if (models.some(({ model }) => model === "unknown")) {
    notes.push('"unknown" is no model: those attempts made no call through Anchor.');
  }
  if (!cost) return notes;
  const unpriced = cost.unpriced_passes > 0
    ? ` That leaves out ${counted(cost.unpriced_passes, "pass", "passes")} with no price.`
    : "";
  notes.push(
    `Verified work cost ${formatUsd(cost.verified_usd)}, and attempts that did not pass ` +
      `${formatUsd(cost.unverified_usd)}.${unpriced}`,
  );
  if (cost.top_tier_estimate) {
    const { endpoint, tier, usd } = cost.top_tier_estimate;
    notes.push(`Estimate: the verified work's tokens would cost ${formatUsd(usd)} on ${endpoint} (${tier}).`);
  }
  return notes;
}

export function fitnessMarkdown(report: FitnessReport): string {
  if (report.models.length === 0) return NO_OUTCOMES;
  const [header = [], ...rows] = fitnessRows(report).map((row) => row.map(escapeMarkdown));
  const rule = header.map((_, column) => column < 2 ? "---" : "--:");
  const table = [header, rule, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
  return [table, ...fitnessNotes(report).map(escapeMarkdown)].join("\n\n");
}

/** A rate as a percentage. Only a rate that is exactly 0 or 1 reads as 0% or 100%. */
export function formatRate(rate: number): string {
  return `${rate > 0 && rate < 1 ? Math.min(99, Math.max(1, Math.round(rate * 100))) : rate * 100}%`;
}

export function formatInterval([low, high]: Interval): string {
  return `${Math.round(low * 100)}-${Math.round(high * 100)}`;
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function known(value: number | null, format: (value: number) => string): string {
  return value === null ? WITHHELD : format(value);
}

function withInterval(rate: number | null, interval: Interval | null): string {
  return rate === null || !interval ? WITHHELD : `${formatRate(rate)} (${formatInterval(interval)})`;
}

function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>|~&]/g, "\\$&");
}

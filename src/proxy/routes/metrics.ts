import { readUsageTotals, type UsageTotal } from "../../ledger/reads/activity.ts";
import { readCooldowns } from "../../ledger/cooldowns.ts";
import { readTallies } from "../../ledger/fitness.ts";
import { readRepairs, type RepairTotal } from "../../ledger/repairs.ts";
import type { ModelTally } from "../../rules/fitness/report.ts";
import { isTier } from "../../rules/tiers.ts";
import { type ApiRoute, route } from "../route.ts";
import type { Services } from "../services.ts";

/** Callers choose model names, so only the first to be seen are labels. A name then never moves to another series. */
const MODELS_LABELLED = 100;

type Sample = [labels: Record<string, string>, value: number];

export const metricsRoutes: ApiRoute[] = [
  route({
    method: "GET",
    path: "/metrics",
    summary: "The ledger's totals and the endpoints' state, in Prometheus's text format",
    access: "runner",
    async handle({ services }) {
      const [usage, repairs, tallies, endpoints] = await Promise.all([
        readUsageTotals(services.ledger),
        readRepairs(services.ledger),
        readTallies(services.ledger),
        endpointMetrics(services),
      ]);
      return new Response([...callMetrics(usage, repairs), ...outcomeMetrics(tallies), ...endpoints].join(""), {
        headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
      });
    },
  }),
];

function callMetrics(usage: UsageTotal[], repairs: RepairTotal[]): string[] {
  const each = (sample: (total: UsageTotal) => Sample[]): Sample[] =>
    usage.flatMap((total) => labelled({ endpoint: total.endpoint, tier: total.tier }, sample(total)));
  return [
    metric("calls_total", "Model calls.", each(({ verdict, calls }) => [[{ verdict }, calls]])),
    metric("call_seconds_total", "Time spent in model calls.", each(({ verdict, ms }) => [[{ verdict }, ms / 1000]])),
    metric(
      "tokens_total",
      "Tokens used. Input leaves out what was read from a cache.",
      each(({ input, cached, output }) => byLabel("kind", { input: input - cached, cached, output })),
    ),
    metric("spend_usd_total", "Cost at the registry's prices.", each(({ usd }) => [[{}, usd]])),
    metric("repairs_total", "Repairs of tool calls.", repairs.map(({ count, ...labels }) => [labels, count])),
  ];
}

function outcomeMetrics(tallies: ModelTally[]): string[] {
  const each = (sample: (tally: ModelTally) => Sample[]): Sample[] =>
    tallies.flatMap((tally, index) =>
      labelled({
        model: index < MODELS_LABELLED ? tally.model : "other",
        tier: isTier(tally.tier) ? tally.tier : "unknown",
      }, sample(tally))
    );
  return [
    metric(
      "outcomes_total",
      "Attempts, by what tooling saw.",
      each(({ n, checked, passed }) =>
        byLabel("result", { pass: passed, fail: checked - passed, unchecked: n - checked })
      ),
    ),
    metric(
      "success_claims_total",
      "Claims of success that tooling checked.",
      each(({ success_checked, false_success }) =>
        byLabel("result", { pass: success_checked - false_success, fail: false_success })
      ),
    ),
    metric(
      "escalations_total",
      "Times that a model failed a task twice.",
      each(({ escalations }) => [[{}, escalations]]),
    ),
  ];
}

async function endpointMetrics({ registry, ledger, load, now }: Services): Promise<string[]> {
  const [{ endpoints }, cooldowns] = await Promise.all([registry.current(), readCooldowns(ledger, now())]);
  const each = (value: (name: string) => number): Sample[] =>
    endpoints.map(({ name, tier }) => [{ endpoint: name, tier }, value(name)]);
  return [
    metric(
      "endpoint_cooling",
      "1 while an endpoint is rationed or down.",
      each((name) => Number(cooldowns.some(({ endpoint }) => endpoint === name))),
    ),
    metric("endpoint_in_flight", "Open calls on the instance that answered.", each((name) => load.inFlight(name))),
  ];
}

function byLabel(label: string, values: Record<string, number>): Sample[] {
  return Object.entries(values).map(([text, value]) => [{ [label]: text }, value]);
}

function labelled(shared: Record<string, string>, samples: Sample[]): Sample[] {
  return samples.map(([labels, value]) => [{ ...shared, ...labels }, value]);
}

/** Samples with the same labels are summed into one series. */
function metric(name: string, help: string, samples: Sample[]): string {
  const series = new Map<string, number>();
  for (const [labels, value] of samples) {
    const key = Object.entries(labels).map(([label, text]) => `${label}="${escapeLabel(text)}"`).join(",");
    series.set(key, (series.get(key) ?? 0) + value);
  }
  return [
    `# HELP anchor_${name} ${help}\n`,
    `# TYPE anchor_${name} ${name.endsWith("_total") ? "counter" : "gauge"}\n`,
    ...[...series].map(([labels, value]) => `anchor_${name}{${labels}} ${value}\n`),
  ].join("");
}

function escapeLabel(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
}

import { Exit } from "../../base/errors.ts";
import { checkHealth, type Health } from "../../host/probe.ts";
import { loadRegistry } from "../../host/registry-file.ts";
import type { EndpointDetail } from "../../proxy/api.ts";
import { projectRoot } from "../../system/root.ts";
import { command } from "../command.ts";
import { jsonOption, proxyOptions } from "../options.ts";
import { report, table } from "../output.ts";
import { connectHere } from "../proxy-client.ts";
import { describeCooldown, rolesOf, shortPrice } from "./endpoint-text.ts";

interface Row extends EndpointDetail {
  roles: string[];
  health: { state: Health["state"] | "unchecked"; detail: string };
}

const NO_ENDPOINTS = 'There are no endpoints. Add one with "anchor fleet add URL".';

export default command({
  options: {
    summary: { help: "Print only what a planner may see: no model names, URLs or quirks" },
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ options }) {
    const client = await connectHere(options);
    const fleet = await client.endpoints();
    if (options.summary) {
      const summary = fleet.endpoints.map(({ summary }) => summary);
      report({ summary }, options, () => summary.join("\n") || NO_ENDPOINTS);
      return Exit.done;
    }
    // A proxy elsewhere has its own network and keys, so a check from here would say nothing of its endpoints.
    const local = client.url ? [] : loadRegistry(projectRoot(), options.registry).endpoints;

    const endpoints = await Promise.all(fleet.endpoints.map(async ({ name }): Promise<Row> => {
      const endpoint = local.find((candidate) => candidate.name === name);
      const [view, health] = await Promise.all([client.endpoint(name), endpoint && checkHealth(endpoint)]);
      return {
        ...view,
        roles: rolesOf(fleet, name),
        health: { state: health?.state ?? "unchecked", detail: health?.detail ?? "" },
      };
    }));
    report({ endpoints }, options, () => describe(endpoints));
    return Exit.done;
  },
});

function describe(rows: Row[]): string {
  if (rows.length === 0) return NO_ENDPOINTS;
  return table([["NAME", "TIER", "MODEL", "CONTEXT", "PRICE", "ROLES", "HEALTH"], ...rows.map(cellsOf)]);
}

function cellsOf(row: Row): string[] {
  const { name, tier, model, quirks, price, roles } = row;
  return [
    name,
    tier,
    model,
    String(quirks.max_context ?? "-"),
    shortPrice(price),
    roles.join(",") || "-",
    healthText(row),
  ];
}

function healthText({ health: { state, detail }, cooldown }: Row): string {
  if (detail) return `${state}: ${detail}`;
  if (cooldown) return describeCooldown(cooldown);
  return state === "unchecked" ? "no fault seen" : state;
}

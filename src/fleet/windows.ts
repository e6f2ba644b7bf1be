// Choosing among endpoints by the size of their windows.
import { rankOf } from "../rules/tiers.ts";
import type { Registry } from "./registry.ts";
import { ladderOf, type Route, type Target } from "./routing.ts";

function windowOf({ endpoint }: Target): number {
  return endpoint.quirks.max_context ?? Infinity;
}

/** The groups of a route that stand on the rung which it prefers. Moving between them is no escalation. */
function groupsOfTier({ preferred, fallbacks }: Route): Target[][] {
  const rank = rankOf(preferred[0]![0]!.tier);
  return [...preferred, ...fallbacks.filter(([target]) => rankOf(target!.tier) === rank)];
}

/** The most that any endpoint of the route's tier can read. Undefined if one of them names no limit. */
export function widestWindow(route: Route): number | undefined {
  const widest = Math.max(...groupsOfTier(route).flat().map(windowOf));
  return widest === Infinity ? undefined : widest;
}

/** The route without the endpoints whose window is under `least`, unless that leaves its tier with none. */
export function withWindow(route: Route, least: number): Route {
  const roomy = (groups: Target[][]): Target[][] =>
    groups.map((group) => group.filter((target) => windowOf(target) >= least)).filter((group) => group.length > 0);
  const [first] = roomy(groupsOfTier(route));
  return first
    ? { ...route, preferred: [first], fallbacks: roomy(route.fallbacks), beyond: roomy(route.beyond) }
    : route;
}

/** A sentence that names the lowest endpoint with room for a prompt, or "" if there is none. */
export function wouldFit(registry: Registry, tokens: number): string {
  const [found] = ladderOf(registry).filter((target) => windowOf(target) >= tokens && windowOf(target) < Infinity)
    .sort((a, b) => rankOf(a.tier) - rankOf(b.tier));
  return found ? `It would fit the endpoint "${found.endpoint.name}" (tier ${found.tier}).` : "";
}

// Which endpoints may serve a call, given what the caller named and what the ledger says of the task.
import picomatch from "picomatch/posix.js";
import { escalationFloor, isStopped, nextRung, type StandingFailure } from "../rules/stop.ts";
import { rankOf, rungOf, type Tier } from "../rules/tiers.ts";
import type { ProtocolName } from "../wire/protocol.ts";
import { badRequest, finalRefusal, Refusal } from "../wire/refusal.ts";
import { ANY_MODEL, type Endpoint, type Registry, type Role, ROLES } from "./registry.ts";

/** An endpoint, and the model that it would be asked for. */
export interface Target {
  endpoint: Endpoint;
  model: string;
  tier: Tier;
}

export interface Route {
  /** Groups of equals, the most wanted first. Load is spread inside a group. */
  preferred: Target[][];
  /** The role's other tiers, for when the preferred ones cannot take the call now. */
  fallbacks: Target[][];
  /** Past the role's tiers, which may cost more or leave the network. Only a rate limit or a quota leads there. */
  beyond: Target[][];
  /** A stopped model kept the call from its usual tier. */
  escalated: boolean;
}

export interface RoutedTask {
  failures: readonly StandingFailure[];
  min_tier: Tier | null;
}

/** The route of a call that names a role. `startAt` replaces the role's own tiers. */
export function routeRole(registry: Registry, role: Role, { failures, min_tier }: RoutedTask, startAt?: Tier): Route {
  const usual = startAt ? ladderFrom(registry, rankOf(startAt)).slice(0, 1) : groupsOfRole(registry, role);
  const declaredFloor = min_tier ? rankOf(min_tier) : 0;
  const wanted = choose(registry, usual, declaredFloor, []);
  const first = wanted[0]?.[0];
  if (!first || (usual.length === 0 && !min_tier)) throw noEndpoint(registry, role, startAt ?? min_tier);

  const floor = Math.max(declaredFloor, escalationFloor(failures));
  const preferred = failures.length === 0 ? wanted : choose(registry, usual, floor, failures);
  const chosen = preferred[0]?.[0];
  if (!chosen) throw humanReportRefusal();

  // A reroute goes below the tier first chosen only where the task's min_tier allows it.
  const chosenRank = rankOf(chosen.tier);
  const lowest = min_tier ? floor : chosenRank;
  const mayServe = ({ model, tier }: Target): boolean => rankOf(tier) >= lowest && !isStopped(failures, model);
  const ladder = ladderFrom(registry, 0);
  const higher = ladder.filter(([target]) => rankOf(target!.tier) >= chosenRank);
  const lower = ladder.filter((group) => !higher.includes(group)).reverse();
  return {
    preferred: preferred.slice(0, 1),
    fallbacks: keep(preferred.slice(1), mayServe),
    beyond: keep([...higher, ...lower], mayServe),
    escalated: chosenRank > rankOf(first.tier),
  };
}

/** The role's own groups that reach the floor, or else the lowest rung that does. */
function choose(
  registry: Registry,
  usual: Target[][],
  floor: number,
  failures: readonly StandingFailure[],
): Target[][] {
  const mayServe = ({ model, tier }: Target): boolean => rankOf(tier) >= floor && !isStopped(failures, model);
  const own = keep(usual, mayServe);
  return own.length > 0 ? own : keep(ladderFrom(registry, floor), mayServe).slice(0, 1);
}

/** The route of a call that names an endpoint, a model or an alias. It is never given another model. */
export function routePinned(
  registry: Registry,
  name: string,
  protocol: ProtocolName,
  { failures }: Pick<RoutedTask, "failures">,
): Route {
  const named = findPinned(registry, name, protocol);
  const [first] = named;
  if (!first) throw unknownModel(registry, name);
  if (isStopped(failures, first.model)) throw stoppedRefusal(registry, failures);
  const sameModel = registry.endpoints.filter(({ model }) => model === first.model).map((endpoint) =>
    targetOf(endpoint)
  );
  const noHigher = sameModel.filter(({ tier }) => rankOf(tier) <= rankOf(first.tier));
  return { preferred: [named], fallbacks: [noHigher], beyond: [sameModel], escalated: false };
}

/** What a name stands for. An endpoint's name comes first, then a model, an alias, and an endpoint that takes any model. */
export function findPinned({ endpoints }: Registry, name: string, protocol?: ProtocolName): Target[] {
  const byName = endpoints.find((endpoint) => endpoint.name === name);
  if (byName) return [targetOf(byName, name)];
  const byModel = endpoints.filter(({ model }) => model === name);
  if (byModel.length > 0) return byModel.map((endpoint) => targetOf(endpoint, name));

  const takesAny = endpoints.filter(({ model }) => model === ANY_MODEL);
  const found = endpoints.find(({ aliases }) => aliases.includes(name)) ??
    endpoints.find((endpoint) => matchesAlias(endpoint, name)) ??
    takesAny.find(({ protocols }) => protocol && protocols.includes(protocol)) ??
    takesAny[0];
  return found ? [targetOf(found, name)] : [];
}

const aliasMatchers = new WeakMap<Endpoint, (name: string) => boolean>();

function matchesAlias(endpoint: Endpoint, name: string): boolean {
  // With `bash`, a star also crosses the slash in names such as `Qwen/Qwen3-32B`.
  if (!aliasMatchers.has(endpoint)) {
    aliasMatchers.set(endpoint, picomatch(endpoint.aliases, { bash: true, nonegate: true }));
  }
  return aliasMatchers.get(endpoint)!(name);
}

/** A role's endpoints, a group for each of its tiers that has any. */
export function groupsOfRole({ endpoints, roles }: Registry, role: Role): Target[][] {
  // An endpoint that takes any model would be asked for one named after the role. That suits a lone local server,
  // which ignores the name, and no provider.
  const candidates = endpoints.length === 1 ? endpoints : endpoints.filter(({ model }) => model !== ANY_MODEL);
  return nonEmpty(
    roles[role].map((tier) =>
      candidates.filter((endpoint) => isOfTier(endpoint, tier)).map((endpoint) => targetOf(endpoint, role))
    ),
  );
}

/** The names of the endpoints that serve a role, in order of preference. */
export function endpointsOfRole(registry: Registry, role: Role): string[] {
  return [...new Set(groupsOfRole(registry, role).flat().map(({ endpoint }) => endpoint.name))];
}

/**
 * Whether an endpoint is of the tier that a role names. `mid` in a role covers every tier on that rung, while an
 * endpoint that says `mid` is a plain `executor`.
 */
function isOfTier(endpoint: Endpoint, tier: Tier): boolean {
  const plainName: Partial<Record<Tier, Tier>> = { small: "swarm", mid: "executor" };
  return endpoint.tier === tier || rungOf(endpoint.tier) === tier || plainName[endpoint.tier] === tier;
}

/** The endpoints that Anchor may choose by itself. One that takes any model has none to be asked for. */
export function ladderOf({ endpoints }: Registry): Target[] {
  return endpoints.filter(({ model }) => model !== ANY_MODEL).map((endpoint) => targetOf(endpoint));
}

function ladderFrom(registry: Registry, floor: number): Target[][] {
  const rungs: Target[][] = [[], [], [], []];
  for (const target of ladderOf(registry)) rungs[rankOf(target.tier)]!.push(target);
  return nonEmpty(rungs.slice(floor));
}

function targetOf(endpoint: Endpoint, named = endpoint.model): Target {
  return { endpoint, tier: endpoint.tier, model: endpoint.model === ANY_MODEL ? named : endpoint.model };
}

function keep(groups: Target[][], test: (target: Target) => boolean): Target[][] {
  return nonEmpty(groups.map((group) => group.filter(test)));
}

function nonEmpty(groups: Target[][]): Target[][] {
  return groups.filter((group) => group.length > 0);
}

/** Every name that a caller can use as it stands. */
export function modelNames(registry: Registry): string[] {
  const roles = ROLES.filter((role) => groupsOfRole(registry, role).length > 0);
  const pinned = registry.endpoints.flatMap(({ name, model, aliases }) =>
    model === ANY_MODEL ? aliases : [name, model, ...aliases]
  );
  return [
    ...new Set([...roles, ...(roles.length > 0 ? ["auto"] : []), ...pinned.filter((name) => !name.includes("*"))]),
  ];
}

function unknownModel(registry: Registry, name: string): Refusal {
  if (registry.endpoints.length === 0) return emptyFleet();
  const known = modelNames(registry).join(", ");
  return new Refusal({
    status: 404,
    code: "model_not_found",
    message: `Anchor has no model "${name}". It knows: ${known}. To serve this name, add it to an endpoint's aliases.`,
  });
}

function noEndpoint(registry: Registry, role: Role, tier: Tier | null): Refusal {
  if (registry.endpoints.length === 0) return emptyFleet();
  const lack = tier
    ? `at the ${tier} tier or above`
    : `for the ${role} role, whose tiers are ${registry.roles[role].join(", ")}`;
  return badRequest(
    "no_endpoint",
    `Anchor has no endpoint ${lack}. Add one with "anchor fleet add", or change "roles" in the registry.`,
  );
}

function emptyFleet(): Refusal {
  return badRequest(
    "no_endpoint",
    'Anchor has no endpoint yet. Add one with "anchor fleet add URL" (for Workers, then "anchor fleet push"), or start "anchor serve --upstream URL".',
  );
}

function stoppedRefusal(registry: Registry, failures: readonly StandingFailure[]): Refusal {
  const next = nextRung(failures, ladderOf(registry));
  if (!next) return humanReportRefusal();
  const { name } = next.endpoint;
  const rung = rungOf(next.tier);
  // Three digits in a row could read as a status code, which makes OpenCode retry.
  const where = /\d{3}/.test(name) ? "" : `, with the model "${name}"`;
  return finalRefusal(
    "should-stop",
    `Anchor stopped this model: it has failed this task twice. Continue at the ${rung} tier${where}, or ask for the "executor" role and Anchor will escalate.`,
    { "x-anchor-next-tier": rung, "x-anchor-next-endpoint": name },
  );
}

function humanReportRefusal(): Refusal {
  return finalRefusal(
    "human-report",
    'Anchor stopped this task: the model has failed it twice, and no higher tier is left. A person can read the report with "anchor task show" and clear the failures with "anchor task reset".',
  );
}

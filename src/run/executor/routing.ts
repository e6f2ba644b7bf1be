// Where a task's calls go, until the ledger says otherwise.
import type { ModelRequest } from "../../host/chat.ts";
import type { EndpointList, TaskView } from "../../proxy/api.ts";
import { highestTier, rankOf, type Tier } from "../../rules/tiers.ts";
import type { RunContext } from "../context.ts";
import { Halt } from "../halt.ts";
import { endpointFor, type FleetEndpoint, type Suggestion } from "./suggest.ts";

export class TaskRouting {
  route: Pick<ModelRequest, "model" | "tier">;
  isInsisting: boolean;
  readonly #visited: FleetEndpoint[] = [];

  constructor(readonly context: RunContext, readonly fleet: EndpointList, wanted: Tier | undefined) {
    const { model = "executor" } = context.options;
    this.route = { model, tier: model === "executor" ? startingTier(context, fleet, wanted) : undefined };
    this.isInsisting = Boolean(context.options.insist);
  }

  /** Whether this endpoint has declined before, and was told to go on. */
  hasInsisted(endpoint: string): boolean {
    return this.isInsisting && this.#visited.some(({ name }) => name === endpoint);
  }

  /** Moves the task, or insists. */
  async follow(suggestion: Suggestion, from: FleetEndpoint, task: TaskView): Promise<void> {
    const { kind, line } = suggestion;
    this.#visited.push(from);
    const mayMove = !this.context.options.insist &&
      !(kind === "downgrade" && task.outcomes.some(({ standing }) => standing));
    const endpoint = mayMove ? endpointFor(suggestion, this.#visited, this.fleet.endpoints) : undefined;
    const said = `${from.name} declined the task: ${line}`;
    if (endpoint && rankOf(endpoint.tier) > rankOf(from.tier)) await holdIfAsked(this.context, from.name, said);
    if (!endpoint && mayMove && kind !== "downgrade") {
      throw new Halt("escalate", `${said}\nNo endpoint is left for it. Add one, split the task, or pass --insist.`);
    }
    this.context.emit({ type: "suggestion", line, moved_to: endpoint?.name ?? null });
    this.isInsisting = !endpoint;
    if (endpoint) this.route = { model: kind === "reroute" ? endpoint.name : "executor", tier: endpoint.tier };
  }

  /** Goes back to asking for the role, or for what the caller named. A pinned call would be refused where a role call is escalated. */
  unpin(): void {
    this.route.model = this.context.options.model ?? "executor";
  }
}

/** Stops short of an escalation if the operator, or the quirks of the endpoint that gave up, ask for that. */
export async function holdIfAsked(
  { options }: RunContext,
  endpoint: string | null | undefined,
  why: string,
): Promise<void> {
  if (options.holdOnFail) {
    throw new Halt("hold", `${why}\nHeld, not escalated. Run it without --hold-on-fail to go on.`);
  }
  const { endpoints } = await options.client.endpoints();
  const isListed = endpoint && endpoints.some(({ name }) => name === endpoint);
  if (isListed && (await options.client.endpoint(endpoint)).quirks.hold_on_fail) {
    throw new Halt("hold", `${why}\nHeld, not escalated, because ${endpoint} has the hold_on_fail quirk.`);
  }
}

export function startingTier(
  context: RunContext,
  { endpoints, roles }: EndpointList,
  wanted: Tier | undefined,
): Tier | undefined {
  const strongest = highestTier(endpoints.map(({ tier }) => tier));
  if (!wanted) return roles.executor?.length ? undefined : "small";
  if (!strongest || rankOf(strongest) >= rankOf(wanted)) return wanted;
  context.emit({ type: "notice", message: `The fleet has no ${wanted} tier, so this step goes to ${strongest}.` });
  return strongest;
}

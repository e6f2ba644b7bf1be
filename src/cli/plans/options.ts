// Who is asking, and what for.
import { AnchorError } from "../../base/errors.ts";
import type { Worker } from "../../plans/rules/fit.ts";
import { READY_LANES, type ReadyLane } from "../../plans/rules/lanes.ts";
import { TIERS } from "../../rules/tiers.ts";
import type { Invocation } from "../command.ts";
import { choiceOption } from "../options.ts";

export const workerOptions = {
  tier: { value: "TIER", help: "The agent's tier: small, mid, reasoner or frontier" },
  model: { value: "NAME", help: "Its model, as Preferred models or the preferred orchestrator would name it" },
  "agent-id": { value: "ID", help: "The name under which it holds claims (default work-$USER)" },
} as const;
type WorkerFlags = Invocation<typeof workerOptions>["options"];

export const laneOption = { to: { value: "LANE", help: "The ready lane to move it to: bugs or features" } } as const;

export function workerOf(options: Partial<WorkerFlags>): Worker {
  const agentId = options["agent-id"] ?? `work-${Deno.env.get("USER") ?? "agent"}`;
  if (!/^[^\s\p{C}].{0,79}$/u.test(agentId)) throw new AnchorError("--agent-id takes a name of 1 to 80 characters.");
  return { agentId, tier: choiceOption("tier", options.tier, TIERS) ?? "mid", model: options.model };
}

/** The worker that the flags name. Undefined for a person, who gives none of the options. */
export function namedWorker(options: WorkerFlags): Worker | undefined {
  return (options.tier ?? options.model ?? options["agent-id"]) === undefined ? undefined : workerOf(options);
}

export function readyLaneOf({ to }: { to?: string }): ReadyLane | undefined {
  return choiceOption("to", to, READY_LANES);
}

/** The one of `flags` that was given, if any. */
export function actionOf<Flag extends string>(
  options: Record<NoInfer<Flag>, unknown>,
  flags: readonly Flag[],
): Flag | undefined {
  const [action, other] = flags.filter((flag) => isGiven(options[flag]));
  if (other) throw new AnchorError(`--${action} and --${other} do not go together. Give one.`);
  return action;
}

export function requireName(name: string | undefined, command: string, flag: string): string {
  if (name !== undefined) return name;
  throw new AnchorError(`Name the plan, as in "anchor ${command} SLUG --${flag}". "anchor plans" lists them.`);
}

/** Refuses a flag that was given without one of those that it modifies, as the default action may not be meant. */
export function assertPaired<Flag extends string>(
  options: Record<Flag, unknown>,
  pairs: Partial<Record<NoInfer<Flag>, NoInfer<Flag>[]>>,
): void {
  for (const [flag, partners] of Object.entries(pairs) as [Flag, Flag[]][]) {
    if (isGiven(options[flag]) && !partners.some((partner) => isGiven(options[partner]))) {
      throw new AnchorError(`--${flag} goes with ${partners.map((partner) => `--${partner}`).join(" or ")}.`);
    }
  }
}

function isGiven(value: unknown): boolean {
  return value !== undefined && value !== false;
}

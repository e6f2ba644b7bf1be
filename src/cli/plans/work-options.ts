import { AnchorError, Exit } from "../../base/errors.ts";
import type { Claimant } from "../../plans/claims.ts";
import type { Invocation } from "../command.ts";
import { jsonOption, numberOption, proxyOptions } from "../options.ts";
import { mergeOptions } from "./merge-options.ts";
import { laneOption, workerOptions } from "./options.ts";

export const workOptions = {
  once: { help: "Claim SLUG, or the next plan that fits, and print its path (the default)" },
  ...workerOptions,
  worktree: { help: "With a claim: put the agent's own worktree on the plan's branch" },
  recover: { help: "Take over a plan whose claim has expired" },
  ttl: { value: "SECONDS", help: "How long a claim lasts without a heartbeat (default a day; with --run, 600)" },
  list: { help: "List the ready plans, and whether this agent may take each" },
  heartbeat: { help: "Renew the claim on SLUG" },
  release: { help: "Return SLUG, held or parked, to the lane that it came from" },
  ...laneOption,
  park: { value: "LANE", help: "Set SLUG aside in ambiguous or blocked" },
  note: { value: "TEXT", help: "With --park or --release: why, for the next reader of the plan" },
  finish: { help: "Run the checks of SLUG, and if they pass move it to review-needed" },
  "no-changes": { help: "With --finish: the plan needs no change, so there is nothing to merge" },
  merge: { help: 'The operator\'s answer "merge to dev now": skip review, if the scoped-merge gate passes' },
  run: { help: "Claim a plan, execute it in the agent's own worktree, and finish it" },
  watch: { help: "Keep doing that, and wait when there is no plan or no capacity" },
  interval: { value: "SECONDS", help: "With --watch: the time between looks at the queue (default 15)" },
  agent: { value: "AGENT", help: "With --run: execute with claude, codex, opencode or a command" },
  ...mergeOptions,
  ...proxyOptions,
  ...jsonOption,
} as const;

export interface WorkCall {
  root: string;
  worker: Claimant;
  name: string | undefined;
  options: Invocation<typeof workOptions>["options"];
}

export function secondsOption(flag: string, text: string | undefined): number | undefined {
  const seconds = numberOption(flag, text);
  if (seconds === undefined || (seconds > 0 && seconds <= 1e9)) return seconds;
  throw new AnchorError(`--${flag} takes a number of seconds above 0, not "${text}".`);
}

export function nothingFits({ worker, options }: WorkCall): AnchorError {
  const wanted = options.recover && !options.run ? "No expired claim" : "No ready plan";
  return new AnchorError(`${wanted} fits. "anchor work --list --tier ${worker.tier}" says why.`, Exit.failed);
}

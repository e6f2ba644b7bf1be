import { dirname, resolve } from "node:path";
import { AnchorError } from "../../base/errors.ts";
import { connect } from "../../host/client.ts";
import type { Worker } from "../../plans/rules/fit.ts";
import { placeOf } from "../../plans/rules/lanes.ts";
import { TIERS } from "../../rules/tiers.ts";
import { run } from "../../run/run.ts";
import { readOperatorsWork } from "../../run/source.ts";
import type { Proposal, RunOptions } from "../../run/types.ts";
import { realPath } from "../../system/files.ts";
import { projectRoot } from "../../system/root.ts";
import { command } from "../command.ts";
import { interruption } from "../interruption.ts";
import { choiceOption, jsonOption, proxyOptions } from "../options.ts";
import { hasTerminal, progress, report } from "../output.ts";
import { workerOf } from "../plans/options.ts";
import { checkOptions, checkSettingsOf } from "./attempt.ts";
import { describeProposal, describeRun, showEvent } from "./run-text.ts";

export default command({
  args: ["[FILE]"],
  options: {
    goal: {
      value: "TEXT",
      help: "Have the planner write the plan. Its check is the project's test command, or --verify",
    },
    verify: { value: "COMMAND", help: "A spec's check. For a plan, the last check, and that of a step with none" },
    agent: { value: "AGENT", help: "claude, codex, opencode or a command, in place of the built-in executor" },
    tier: { value: "TIER", help: "Start each step on this tier, unless its plan names a higher one" },
    "trust-plan": { help: "Run the commands that the planner writes, unseen" },
    yes: { short: "y", help: "Do not ask before running a new plan. It approves none of the planner's commands" },
    insist: { help: "Overrule SUGGEST-ESCALATE, -DOWNGRADE and -REROUTE" },
    "hold-on-fail": { help: "Stop for a person in place of escalating" },
    commit: { help: "Commit each step that passes" },
    fresh: { help: "Start over in place of resuming" },
    "agent-id": { value: "ID", help: "For a plan that you have claimed: the id that holds it (default work-$USER)" },
    timeout: checkOptions.timeout,
    "keep-env": checkOptions["keep-env"],
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ args: [file], options }) {
    if (options.verify?.trim() === "") throw new AnchorError("--verify takes a command.");
    const { timeoutSeconds, keepEnv } = checkSettingsOf(options);
    const root = projectRoot();
    const source = await sourceOf(file, options);
    using _reserved = await reserve(file, { here: root, worker: workerOf(options) });
    const result = await run({
      ...options,
      root,
      source,
      tier: choiceOption("tier", options.tier, TIERS),
      timeoutSeconds,
      keepEnv,
      client: await connect({ ...options, root }),
      trustPlan: options["trust-plan"],
      holdOnFail: options["hold-on-fail"],
      approve: hasTerminal() ? (proposal) => askOperator(proposal, options) : undefined,
      onEvent: showEvent,
      signal: interruption(),
    });
    report(result, options, describeRun);
    return result.exit_code;
  },
});

async function sourceOf(
  file: string | undefined,
  options: { goal?: string; verify?: string },
): Promise<RunOptions["source"]> {
  const goal = options.goal?.trim();
  if (file && !goal) return { work: await readOperatorsWork(file, options.verify) };
  if (goal && !file) return { goal };
  throw new AnchorError('Give either a plan or a spec, as in "anchor run task.md", or --goal "what you want".');
}

/** A plan on the board is held to the queue's rules, and kept from workers while it runs. */
async function reserve(
  file: string | undefined,
  caller: { here: string; worker: Worker },
): Promise<Disposable | undefined> {
  const path = file && realPath(resolve(file));
  if (!path || !placeOf(path)) return undefined;
  const [{ reserveForRun }, { plansRoot }] = await Promise.all([
    import("../../plans/reserve.ts"),
    import("../../plans/store.ts"),
  ]);
  return await reserveForRun(plansRoot(dirname(path)), { ...caller, name: path });
}

async function askOperator(proposal: Proposal, { yes }: { yes: boolean }): Promise<boolean> {
  const hasCommands = proposal.commands.length > 0;
  if (yes && !hasCommands) return true;
  progress(describeProposal(proposal));
  const [{ confirm }, { stderr }] = await Promise.all([import("@clack/prompts"), import("node:process")]);
  const message = hasCommands ? "Run this plan, and these commands on this machine?" : "Run this plan?";
  return await confirm({ message, initialValue: !hasCommands, output: stderr }) === true;
}

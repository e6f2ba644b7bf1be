import { basename } from "node:path";
import { hasFleet, proxyForAgents } from "../../agents/run-agent.ts";
import { titleOf } from "../../agents/session/messages.ts";
import { runSession, type SessionEnd } from "../../agents/session/run-session.ts";
import { AnchorError, Exit, type ExitCode } from "../../base/errors.ts";
import { SESSION_PREFIX } from "../../rules/session.ts";
import { TIERS } from "../../rules/tiers.ts";
import { projectRoot } from "../../system/root.ts";
import { NO_TEST_COMMAND, testCommandOf } from "../../system/test-command.ts";
import { exitOfVerification, requireCommand } from "../../task/attempt.ts";
import { requireTop } from "../../task/gate.ts";
import { projectTask } from "../../task/project-task.ts";
import { startTask } from "../../task/start.ts";
import { type Task, taskFromFile } from "../../task/task.ts";
import { command } from "../command.ts";
import { interruption } from "../interruption.ts";
import { choiceOption, jsonOption, numberOption, proxyOptions, wholeNumberOption } from "../options.ts";
import { passOn, progress, report } from "../output.ts";
import { checkOptions, checkSettingsOf, describeStart, startOptions } from "../tasks/attempt.ts";
import { rootOf, rootOption } from "../tasks/options.ts";
import { describeSession } from "./session-text.ts";

export default command({
  rest: "-- AGENT [ARGUMENTS]",
  options: {
    verify: { value: "COMMAND", help: "The check (default: the spec's, else the project's test command)" },
    usd: { value: "N", help: "The most that the session may spend, in dollars" },
    tokens: { value: "N", help: "The same, in tokens" },
    spec: { value: "FILE", help: "A task spec, which adds a scope" },
    ...rootOption,
    model: { value: "NAME", help: "The role or model that the agent asks for (default executor)" },
    ...startOptions,
    ...checkOptions,
    upstream: { value: "URL", help: "Send the agent's calls, with its own model and key, to this URL" },
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ options, rest: argv }) {
    const [program] = argv;
    if (!program) throw new AnchorError('Name the agent after "--", as in: anchor exec -- claude');
    const root = rootOf(options.root);
    const minTier = choiceOption("min-tier", options["min-tier"], TIERS);
    const caps = { cap_usd: numberOption("usd", options.usd), cap_tokens: wholeNumberOption("tokens", options.tokens) };
    const given = options.spec === undefined ? sessionTask(root) : await taskFromFile({ root, path: options.spec });
    // Found wanting only after the agent's work, a spec's missing command would waste the attempt.
    const check = given.file || options.verify !== undefined
      ? requireCommand(given.terms, options.verify)
      : testCommandOf(given.root);
    const signal = interruption();
    // Several runs of a suite would bury what Anchor and the agent say. The summary gives the last one's failures.
    const settings = { ...checkSettingsOf(options), onOutput: undefined, signal };

    await using proxy = await proxyForAgents({ ...options, root: projectRoot(root) });
    const isDirect = !await hasFleet(proxy.client);
    const needsFleet = (["usd", "tokens", "model", "min-tier"] as const).find((name) => options[name] !== undefined);
    if (isDirect && needsFleet) {
      throw new AnchorError(
        `--${needsFleet} needs the agent's calls to go through Anchor. Add a model with "anchor fleet add URL", or give --upstream URL.`,
      );
    }
    // With no spec, the session takes the baseline, beside the agent's start.
    const started = await startTask(proxy.client, given, {
      ...settings,
      command: given.file && check,
      minTier,
      fresh: options.fresh,
    });
    const { task } = started;
    await proxy.client.declareTask(task.id, {
      ...caps,
      title: task.file ? undefined : titleOf(task.root, basename(program)),
    });
    progress(
      task.file
        ? describeStart(started)
        : check
        ? `Anchor checks each turn that changes files, with: ${check}`
        : NO_TEST_COMMAND,
    );
    if (isDirect) progress("There is no fleet, so the agent keeps its own provider, and no model can take over.");

    const end = await runSession(proxy, task, {
      argv,
      cwd: options.root ? task.root : Deno.cwd(),
      signal,
      model: options.model,
      onOutput: options.json ? passOn : undefined,
      command: check,
      settings: { ...settings, report: options.report, own: [options.data] },
      onNotice: progress,
    });
    const { agent, attempts, unchecked, view: { next } } = end;
    const last = attempts.at(-1) ?? { task_id: task.id, passed: false };
    const result = { ...last, next, agent, results: attempts.map(({ result }) => result), unchecked };
    report(result, options, () => describeSession(end, { program: basename(program), hasSpec: Boolean(task.file) }));
    return exitOf(end, task);
  },
});

function sessionTask(root: string): Task {
  requireTop(root);
  return projectTask({ id: SESSION_PREFIX + crypto.randomUUID().slice(0, 8), root: Deno.realPathSync(root) });
}

function exitOf({ agent, attempts, unchecked, view }: SessionEnd, { isDirected }: Task): ExitCode {
  const last = attempts.at(-1);
  const exit = last && exitOfVerification(last);
  if (exit === Exit.scope || exit === Exit.role) return exit;
  if (view.next.action === "human-report" || (agent.stopped && agent.idle)) return Exit.needsPerson;
  const endedWell = exit === Exit.done && agent.exit === 0 && unchecked.length === 0;
  if (view.halt?.cause === "spend-cap" && !endedWell) return Exit.budget;
  if (unchecked.length > 0) return Exit.failed;
  // A conversation may need no attempt, but a spec is done only by a pass.
  return exit ?? (agent.exit === 0 && isDirected ? Exit.done : Exit.failed);
}

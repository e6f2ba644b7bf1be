import { AnchorError } from "../../base/errors.ts";
import { listed } from "../../base/format.ts";
import { shellQuote } from "../../base/shell.ts";
import { connect, type ProxyClient } from "../../host/client.ts";
import { CLAIMS } from "../../rules/claim.ts";
import { WORK_ROLES } from "../../rules/roles.ts";
import { projectRoot } from "../../system/root.ts";
import { tasksWithCalls } from "../../task/agents-task.ts";
import {
  examineAttempt,
  exitOfVerification,
  recordAttempt,
  requireCommand,
  verificationOf,
} from "../../task/attempt.ts";
import { SharedStatus } from "../../task/changes.ts";
import { projectTask } from "../../task/project-task.ts";
import { openTask, type Task } from "../../task/task.ts";
import { writeVerification } from "../../task/verification.ts";
import { command } from "../command.ts";
import { interruption } from "../interruption.ts";
import { choiceOption, jsonOption, proxyOptions } from "../options.ts";
import { progress, report } from "../output.ts";
import { checkOptions, checkSettingsOf, describeVerification } from "./attempt.ts";
import { baseOption, rootOf, rootOption } from "./options.ts";

export default command({
  rest: "[-- COMMAND]",
  options: {
    spec: { value: "FILE", help: "The task spec (default: none, and the project's test command)" },
    ...rootOption,
    ...baseOption,
    task: { value: "TASK", help: "The task that the agent's base URL names (default: found from its calls)" },
    role: { value: "ROLE", help: "Whose work this is (default executor)" },
    model: { value: "NAME", help: "The model that did the work (default: from the task's calls)" },
    claimed: { value: "CLAIM", help: "What it claimed (default: from its last footer)" },
    ...checkOptions,
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ options, rest }) {
    const settings = {
      ...checkSettingsOf(options),
      report: options.report,
      own: [options.data],
      status: new SharedStatus(),
      base: options.base,
      role: choiceOption("role", options.role, WORK_ROLES),
      model: options.model,
      claimed: choiceOption("claimed", options.claimed, CLAIMS),
    };
    const root = rootOf(options.root);
    // One word is a shell command, as in `-- "make && make test"`; several are a program and its arguments.
    const command = rest.length > 1 ? rest.map(shellQuote).join(" ") : rest[0];
    const task = options.spec === undefined
      ? await taskWithNoSpec(root, options.task ?? "project", command)
      : await openTask({ root, path: options.spec });
    const commands = command === undefined ? undefined : [requireCommand(task.terms, command)];

    // The ledger takes longer to open than all else here, so that is done while the check runs.
    let opened: Promise<ProxyClient> | undefined;
    const ledger = (): Promise<ProxyClient> =>
      opened ??= connect({ ...options, root: projectRoot(task.root) }).then(async (client) => {
        if (task.file) task.id = options.task ?? await idOfAgentsTask(client, task);
        return client;
      });
    // With no spec and no --task, this is no model's attempt.
    const isAttempt = Boolean(task.file ?? options.task);
    const findings = await examineAttempt(ledger, task, {
      ...settings,
      ...isAttempt ? { meanwhile: ledger } : { message: "" },
      commands,
      signal: interruption(),
    });
    const verification = isAttempt
      ? await recordAttempt(await ledger(), task, findings, settings)
      : verificationOf(task, findings);
    if (!isAttempt && options.report) writeVerification(options.report, task.root, verification);
    report(verification, options, describeVerification);
    return exitOfVerification(verification);
  },
});

async function taskWithNoSpec(root: string, id: string, given: string | undefined): Promise<Task> {
  const { NO_TEST_COMMAND, testCommandOf } = await import("../../system/test-command.ts");
  const command = given ?? testCommandOf(root);
  if (command === undefined) throw new AnchorError(NO_TEST_COMMAND);
  return projectTask({ id, root: Deno.realPathSync(root), command });
}

/** The outcome has to land on the task that the agent calls under, or its failures would stop nothing. */
async function idOfAgentsTask(client: ProxyClient, task: Task): Promise<string> {
  const [id = task.id, ...others] = await tasksWithCalls(client, task);
  if (others.length > 0) {
    throw new AnchorError(
      `Several tasks have calls with no outcome yet:\n${listed([id, ...others])}\n` +
        `Name the one that did this work with --task, or give --task ${task.id} if none did.`,
    );
  }
  if (id !== task.id) progress(`The calls were made under the task ${id}, so the outcome goes there.`);
  return id;
}

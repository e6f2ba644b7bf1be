// An unmodified coding agent as the executor. It edits the tree itself, so the gate judges its work afterwards.
import { headlessCommand } from "../../agents/recipes.ts";
import { proxyForAgents, runAgent } from "../../agents/run-agent.ts";
import type { TaskView } from "../../proxy/api.ts";
import { extractFooter } from "../../rules/footer.ts";
import { projectText } from "../../system/doctrine.ts";
import { judgeAttempt } from "../../task/attempt.ts";
import { archiveReply, transcriptPath } from "../archive.ts";
import type { RunContext } from "../context.ts";
import { Halt } from "../halt.ts";
import {
  type Assignment,
  type AttemptResult,
  attemptResult,
  type Executor,
  lastFailure,
  NO_FOOTER,
} from "./executor.ts";
import { FOOTER_REMINDER } from "./prompt.ts";

export class AgentExecutor implements Executor {
  changed: string[] = [];

  constructor(readonly context: RunContext, readonly assignment: Assignment & { agent: string }) {}

  /** Does nothing: an agent's edits cannot be told from the user's, so they are never undone. */
  startOver(): void {}

  async attempt(view: TaskView, number: number): Promise<AttemptResult> {
    const { options: { client, data }, checkSettings } = this.context;
    const { task } = this.assignment;
    const output = await this.#runAgent(view, number);
    // Not every agent prints its model's words, and a command that called no model has no footer to give.
    const [calls] = (await client.task(task.id)).attempt;
    const { footer } = extractFooter(`${calls?.footer ?? ""}\n\n${output}`);
    const message = footer?.text ?? output;
    const verification = await judgeAttempt(client, task, { ...checkSettings, own: [data], message });
    if (calls && !footer) verification.warnings.push(NO_FOOTER);
    this.changed = verification.gate.changed;
    return attemptResult(verification, footer);
  }

  /** Returns what it printed. */
  async #runAgent(view: TaskView, number: number): Promise<string> {
    const { root, registry, data, signal } = this.context.options;
    const { task, agent } = this.assignment;
    const failure = lastFailure(view);
    const input = [
      projectText(root, "mythos-core").trim(),
      task.terms.text.trim(),
      failure && `# The last attempt failed\n\n${failure}`,
      FOOTER_REMINDER,
    ];
    const decoder = new TextDecoder();
    let text = "";
    await using proxy = await proxyForAgents({ root, registry, data });
    const { idle, stopped, exit, next } = await runAgent(proxy, task, {
      argv: headlessCommand(agent),
      input: input.filter(Boolean).join("\n\n"),
      signal,
      onOutput: (chunk) => text += decoder.decode(chunk, { stream: true }),
    });
    text = this.context.secrets.blank(text);
    archiveReply(root, task.id, { label: `attempt ${number}`, endpoint: "agent", text });
    if (!idle) return text;
    const what = `The agent exited with ${exit}, having called no model and changed no file.`;
    if (stopped) throw new Halt("escalate", `${what}\n${next.message}`);
    throw new Halt("error", `${what} Its output is in ${transcriptPath(root, task.id)}.`);
  }
}

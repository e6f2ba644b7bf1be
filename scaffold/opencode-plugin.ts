// Anchor's hooks for OpenCode. It passes each event to the command below, in the JSON that Claude Code's hooks get.
// "anchor init --hooks --remove" takes this file out.
import { execFile, spawnSync } from "node:child_process";
import process from "node:process";

const COMMAND = "{{command}}";

interface Client {
  session: { promptAsync(request: object): Promise<unknown> };
  tui: { showToast(request: object): Promise<unknown> };
}

interface Answer {
  reason?: string;
  systemMessage?: string;
  resume?: string[];
  exit?: number;
  hookSpecificOutput?: { permissionDecisionReason?: string };
}

interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
  args?: object;
}

interface Prompt {
  message: { agent: string; model: { providerID: string; modelID: string } };
  parts: { text?: string }[];
}

interface Event {
  type: string;
  properties: { sessionID?: string; info?: { id: string; parentID?: string } };
}

export const Anchor = ({ client, directory }: { client: Client; directory: string }): Promise<object> => {
  const isHeadless = process.argv.includes("run");
  /** A subagent has a session of its own, and its work is its parent's. */
  const parents = new Map<string, string>();
  /** The turns in progress: who works on each, and what they said last. */
  const turns = new Map<string, Prompt["message"] & { text?: string }>();

  function eventOf(name: string, session: string, fields: object): string {
    while (parents.has(session)) session = parents.get(session)!;
    return JSON.stringify({ hook_event_name: name, session_id: session, cwd: directory, ...fields });
  }

  function answerOf(output: string, hasFailed: boolean): Answer {
    return hasFailed
      ? { systemMessage: `Anchor checks nothing, as this failed: ${COMMAND}` }
      : JSON.parse(output || "{}");
  }

  function ask(name: string, session: string, fields: object): Promise<Answer> {
    return new Promise((resolve) => {
      const child = execFile("/bin/sh", ["-c", COMMAND], (error, output) => resolve(answerOf(output, Boolean(error))));
      child.stdin!.on("error", () => {}).end(eventOf(name, session, fields));
    });
  }

  function show({ systemMessage: message }: Answer): void {
    if (message && isHeadless) console.error(message);
    else if (message) client.tui.showToast({ body: { message, variant: "info", duration: 15_000 } });
  }

  async function stop(id: string): Promise<void> {
    const turn = turns.get(id);
    turns.delete(id);
    if (!turn) return;
    const { agent, model, text } = turn;
    const fields = { last_assistant_message: text, model: model.modelID, can_hold: !isHeadless };
    if (isHeadless) return stopHeadless(eventOf("Stop", id, { ...fields, headless_args: process.argv.slice(2) }));
    const answer = await ask("Stop", id, fields);
    show(answer);
    if (!answer.reason) return;
    await client.session.promptAsync({
      path: { id },
      body: { agent, model, parts: [{ type: "text", text: answer.reason }] },
    });
  }

  /** "opencode run" exits without waiting for a plugin, unless the plugin never yields. So a second run takes the failure. */
  function stopHeadless(input: string): void {
    const { stdout, status } = spawnSync("/bin/sh", ["-c", COMMAND], { input, encoding: "utf8" });
    const answer = answerOf(stdout, status !== 0);
    show(answer);
    if (answer.exit) process.exitCode = answer.exit;
    if (!answer.resume) return;
    // By now --dir has moved this process, and the second run is given that option too.
    const again = spawnSync(process.execPath, answer.resume, {
      cwd: process.env.PWD,
      input: answer.reason,
      stdio: ["pipe", "inherit", "inherit"],
    });
    process.exitCode = again.status ?? 1;
  }

  const toolFields = ({ tool, callID }: ToolCall, args?: object): object => ({
    tool_name: tool,
    tool_use_id: callID,
    tool_input: args,
  });

  return Promise.resolve({
    async "chat.message"({ sessionID }: { sessionID: string }, { message, parts }: Prompt): Promise<void> {
      if (parents.has(sessionID)) return;
      turns.set(sessionID, { agent: message.agent, model: message.model });
      show(await ask("UserPromptSubmit", sessionID, { prompt: parts.map(({ text }) => text ?? "").join("\n") }));
    },
    async "tool.execute.before"(call: ToolCall, { args }: { args: object }): Promise<void> {
      const denial = (await ask("PreToolUse", call.sessionID, toolFields(call, args))).hookSpecificOutput;
      if (denial?.permissionDecisionReason) throw new Error(denial.permissionDecisionReason);
    },
    async "tool.execute.after"(call: ToolCall): Promise<void> {
      await ask("PostToolUse", call.sessionID, toolFields(call, call.args));
    },
    "experimental.text.complete"({ sessionID }: { sessionID: string }, { text }: { text: string }): void {
      const turn = turns.get(sessionID);
      if (turn) turn.text = text;
    },
    async event({ event: { type, properties: { sessionID = "", info } } }: { event: Event }): Promise<void> {
      if (type === "session.created" && info?.parentID) parents.set(info.id, info.parentID);
      // A turn that was refused or interrupted has not ended. Prompting it again would spin.
      if (type === "session.error") turns.delete(sessionID);
      if (type === "session.idle") await stop(sessionID);
    },
  });
};

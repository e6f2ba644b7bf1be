// One attempt by an unmodified agent, with its model calls going through the proxy.
import { join, resolve } from "node:path";
import { connect, type ProxyClient, remoteClient, taskPrefix } from "../host/client.ts";
import type { ProxyPlace } from "../host/local-proxy.ts";
import type { TaskView } from "../proxy/api.ts";
import { ownCommand } from "../system/own-command.ts";
import { runProgram } from "../system/program.ts";
import { findRepository } from "../system/root.ts";
import { readTree } from "../task/changes.ts";
import { workChanges, writeRules } from "../task/gate.ts";
import { type Task, whileExecuting } from "../task/task.ts";
import { agentEnvironment } from "../task/worktree/environment.ts";
import { refusalOfEdit } from "./edit-policy.ts";
import { answerEvent, type HookHandler } from "./hooks/protocol.ts";
import { serveHooks, SOCKET_VARIABLE } from "./hooks/socket.ts";
import { recipeFor } from "./recipes.ts";
import type { Connection } from "./recipes/recipe.ts";

export interface AgentProxy extends AsyncDisposable {
  client: ProxyClient;
  url: string;
  /** The operator's key, which the agent must not get. */
  hasKey: boolean;
}

/** The proxy at ANCHOR_URL, or else a private one that lasts until this is disposed of. Declare it with `await using`. */
export async function proxyForAgents(place: ProxyPlace): Promise<AgentProxy> {
  if (Deno.env.get("ANCHOR_URL")?.trim()) {
    const client = await connect(place);
    const hasKey = Boolean(Deno.env.get("ANCHOR_KEY")?.trim());
    return { client, url: client.url ?? "", hasKey, [Symbol.asyncDispose]: () => Promise.resolve() };
  }
  const { startServer } = await import("../host/server.ts");
  const { url, close } = startServer({ ...place, adminKey: "" });
  return { client: remoteClient(url, undefined), url, hasKey: false, [Symbol.asyncDispose]: close };
}

export interface AgentOptions {
  /** The program and its arguments. */
  argv: string[];
  /** A role, or a name to pin. By default `executor`, if the fleet has one. */
  model?: string;
  /** Its stdin. Without it, the agent has this process's. */
  input?: string;
  /** Takes its stdout, which is otherwise this process's. */
  onOutput?(chunk: Uint8Array): void;
  /** By default, the task's root. */
  cwd?: string;
  /** Ends the agent, and makes `runAgent` throw the signal's reason. */
  signal?: AbortSignal;
  /** Takes each hook event but for an edit that is denied. */
  onHook?: HookHandler;
  /** Called once the agent has exited, while its hooks are still answered. */
  beforeHooksEnd?(exit: number): Promise<void>;
}

export interface AgentRun {
  exit: number;
  /** What it was told to ask for. */
  model: string | undefined;
  /** The model calls that the proxy served for the task while the agent ran. */
  calls: number;
  /** It made no call and no change, and either failed or was refused. There is no attempt to verify. */
  idle: boolean;
  /** The model that failed last may not try again. */
  stopped: boolean;
  next: TaskView["next"];
}

export async function runAgent(
  proxy: AgentProxy,
  task: Task,
  options: AgentOptions,
): Promise<AgentRun> {
  const { client } = proxy;
  const [program = "", ...args] = options.argv;
  const connection = await hasFleet(client) ? await connectionFor(proxy, task, options.model) : undefined;
  const { model, key } = connection ?? {};
  const top = findRepository(task.root)?.top;
  const [before, tree] = await Promise.all([client.task(task.id), top ? readTree(top) : undefined]);

  const scratch = Deno.makeTempDirSync({ prefix: "anchor-" });
  const scratchFile = (name: string, content: string): string => {
    Deno.writeTextFileSync(join(scratch, name), content, { mode: 0o600 });
    return join(scratch, name);
  };
  let exit: number;
  try {
    const socket = join(scratch, "hooks");
    const handle = guardingEdits(task, options.onHook);
    using _hooks = serveHooks(socket, (json) => answerEvent(json, handle));
    const inherited = Object.fromEntries(
      Object.entries(agentEnvironment(task.root)).filter(([name]) => !/^ANCHOR_\w*KEY$/.test(name)),
    );
    const setting = { connection, hook: ownCommand("hook"), root: task.root, env: inherited, scratchFile };
    const launch = recipeFor(program).launch(args, setting);
    const own = {
      ANCHOR_TASK: task.id,
      ANCHOR_SPEC: task.spec && task.file?.path,
      ANCHOR_MODEL: model,
      ANCHOR_KEY: key,
      [SOCKET_VARIABLE]: socket,
    };
    const cwd = options.cwd ?? task.root;
    // OpenCode takes its folder from PWD.
    const env = { ...inherited, ...own, ...launch.env, PWD: cwd };
    exit = await whileExecuting(task, () => runProgram({ ...options, argv: [program, ...launch.args], cwd, env }));
    await options.beforeHooksEnd?.(exit);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }

  const after = await client.task(task.id);
  const calls = callsSince(before, after);
  const stopped = ["escalate-tier", "human-report"].includes(after.next.action);
  const idle = calls === 0 && (exit !== 0 || stopped) &&
    !(tree && (await workChanges(task, { base: tree })).changed.length > 0);
  return { exit, model, calls, idle, stopped, next: after.next };
}

/** With no endpoint, an agent keeps its own provider and login. */
export async function hasFleet(client: ProxyClient): Promise<boolean> {
  return (await client.endpoints()).endpoints.length > 0;
}

async function connectionFor({ client, url, hasKey }: AgentProxy, task: Task, wanted?: string): Promise<Connection> {
  const { endpoints, roles } = await client.endpoints();
  const model = wanted ?? (await hasExecutor(client, roles.executor) ? "executor" : undefined);
  const first = roles[model ?? ""]?.[0] ?? model;
  const windows = [endpoints.find(({ name }) => name === first)?.max_context, task.terms.budget.context_window];
  const window = Math.min(...windows.map((tokens) => tokens ?? Infinity));
  return {
    baseUrl: url + taskPrefix(task.id),
    key: hasKey ? await client.lendKey(task.id) : undefined,
    model,
    models: [...Object.keys(roles).filter((role) => roles[role]?.length), ...endpoints.map(({ name }) => name)],
    window: window < Infinity ? window : undefined,
  };
}

/** Denies an edit that the gate would fail. A session with no spec has no such rules. */
function guardingEdits(task: Task, next: HookHandler = () => ({})): HookHandler {
  if (task.isDirected) return next;
  const policy = { root: task.root, ...writeRules(task, "executor") };
  return (event) => {
    const files = event.kind === "tool-start" ? event.tool.files : [];
    const denial = files.map((file) => refusalOfEdit(policy, resolve(event.cwd, file))).find(Boolean);
    return denial ? { denial } : next(event);
  };
}

/**
 * Whether an agent can ask for the executor role. An endpoint that takes any model would be asked for one called
 * "executor".
 */
async function hasExecutor(client: ProxyClient, [first]: string[] = []): Promise<boolean> {
  return first !== undefined && (await client.endpoint(first)).model !== "*";
}

/**
 * Counts the calls between two views of a task. An agent that runs `anchor verify` itself moves its calls so far into
 * an outcome.
 */
function callsSince(before: TaskView, after: TaskView): number {
  const total = (rows: { calls: number }[]): number => rows.reduce((sum, { calls }) => sum + calls, 0);
  const known = new Set(before.outcomes.map(({ id }) => id));
  return total([...after.attempt, ...after.outcomes.filter(({ id }) => !known.has(id))]) - total(before.attempt);
}

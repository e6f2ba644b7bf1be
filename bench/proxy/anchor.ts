// Anchor as the benchmark runs it. Every call names a task that has a declared window and one standing failure, has its
// model's name replaced, is searched for loops, ends in a footer, and is logged and committed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { CHECKOUT } from "../../test/support/project.ts";
import { ADMIN_KEY, startProxy } from "../../test/support/proxy.ts";
import type { Relay } from "./launch.ts";
import type { Entry } from "./load.ts";
import { bodiesOf, PATHS, type Protocol, type Work } from "./work.ts";
import { startWorker } from "./workerd.ts";

const TASKS_OF_A_KIND = 32;
const TASK_KINDS = {
  plain: { context_window: 131_072 },
  capped: { context_window: 131_072, cap_usd: 1e6 },
  // So near to the conversation's size that it is counted closely.
  tight: { context_window: 80_000 },
};
const AS_ADMIN = { authorization: `Bearer ${ADMIN_KEY}` };

interface Anchor {
  origin: string;
  pids: number[];
}

export interface Variant {
  protocol?: Protocol;
  /** The one protocol that the endpoint speaks. */
  endpoint?: Protocol;
  task?: keyof typeof TASK_KINDS;
  hasTools?: boolean;
}

export async function startOnDeno(upstream: Relay): Promise<Anchor & AsyncDisposable> {
  // On loopback, Deno needs no key. Portkey checks none either.
  const proxy = await startProxy("deno", { endpoints: endpointsAt(upstream), env: { ANCHOR_ADMIN_KEY: "" } });
  proxy.child.stderr.removeAllListeners("data").resume();
  const anchor = { origin: proxy.url, pids: [proxy.child.pid] };
  await declareTasks(anchor);
  return { ...anchor, [Symbol.asyncDispose]: () => proxy[Symbol.asyncDispose]() };
}

/** The bundle of `buildWorker`, in a new isolate. `pids` are the Worker's and the stand-in's. */
export async function startOnWorkerd(d1: Relay, upstream: Relay): Promise<Anchor & Disposable> {
  const read = (path: string): string => readFileSync(join(CHECKOUT, path), "utf8");
  const config = parse(read("wrangler.toml"));
  const worker = await startWorker({
    script: read(".wrangler/bundle/worker.js"),
    date: config.compatibility_date as string,
    flags: config.compatibility_flags as string[],
    anchor: { d1, adminKey: ADMIN_KEY, registry: JSON.stringify({ endpoints: endpointsAt(upstream) }) },
  });
  return { ...worker, pids: [worker.pid, d1.pid] };
}

function endpointsAt(upstream: Relay): unknown[] {
  return ["whole", "burst", "paced", "long"].flatMap((model) =>
    ["all", ...Object.keys(PATHS)].map((kind) => ({
      name: `${kind}-${model}`,
      // Claude's calls are also marked for its cache.
      model: `${model}-${kind === "messages" ? "claude" : kind}`,
      protocols: kind === "all" ? Object.keys(PATHS) : [kind],
      base_url: `${upstream.origin}/v1`,
      price: { input: 1, output: 5 },
      quirks: { max_context: 200_000 },
    }))
  );
}

export async function declareTasks({ origin }: Anchor): Promise<void> {
  async function send(method: string, path: string, body: unknown): Promise<void> {
    const response = await fetch(origin + path, { method, headers: AS_ADMIN, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
  }
  for (const [kind, declaration] of Object.entries(TASK_KINDS)) {
    for (let index = 0; index < TASKS_OF_A_KIND; index++) {
      await send("PUT", `/tasks/${kind}-${index}`, declaration);
      await send("POST", "/outcomes", { task_id: `${kind}-${index}`, actual_verify_exit: 1, model: "all-whole" });
    }
  }
}

export function throughAnchor(
  { origin, pids }: Anchor,
  work: Work,
  { protocol = "chat", endpoint, task = "plain", hasTools = work.hasTools }: Variant = {},
): Entry {
  return {
    pids,
    headers: AS_ADMIN,
    url: (caller) => `${origin}/t/${task}-${caller % TASKS_OF_A_KIND}${PATHS[protocol]}`,
    body: bodiesOf({ ...work, hasTools }, { protocol, name: `${endpoint ?? "all"}-${work.model}` }),
  };
}

// The Workers entry: the only code that names D1 or KV.
import { messageOf } from "./base/errors.ts";
import { EMPTY_REGISTRY, parseRegistry, type Registry } from "./fleet/registry.ts";
import type { Sql, SqlValue, Statement } from "./ledger/sql.ts";
import { createApp } from "./proxy/app.ts";

import type { RegistryStore } from "./proxy/services.ts";
import { fetchTransport } from "./workers/fetch-transport.ts";
import { sharedTrips } from "./workers/shared-trips.ts";
import { warmUp } from "./workers/warm-up.ts";

/** An isolate has 128 MB for all of its requests together. */
const MAX_BODY_BYTES = 8 * 2 ** 20;
const REGISTRY_KEY = "registry";
const REGISTRY_FRESH_MS = 10_000;

interface D1 {
  prepare(sql: string): { bind(...values: SqlValue[]): unknown };
  batch(statements: unknown[]): Promise<{ results: unknown[] }[]>;
}

interface KV {
  get(key: string): Promise<string | null>;
  put(key: string, value: string): Promise<void>;
}

interface Env {
  LEDGER: D1;
  REGISTRY: KV;
  [variable: string]: unknown;
}

/**
 * The ledger's SQL port on D1. With no session every query goes to the primary, so an acknowledged failure is seen
 * from everywhere.
 */
function d1Sql(database: D1): Sql {
  async function batch(statements: Statement[]): Promise<unknown[][]> {
    const replies = await database.batch(statements.map(([sql, ...values]) => database.prepare(sql).bind(...values)));
    return replies.map(({ results }) => results);
  }
  const send = sharedTrips(batch);
  return { location: "D1", read: send, write: send };
}

function kvRegistry(store: KV): RegistryStore {
  let last: { text: string | null; registry: Registry; at: number } | undefined;
  return {
    async current(): Promise<Registry> {
      if (last && performance.now() - last.at < REGISTRY_FRESH_MS) return last.registry;
      try {
        const text = await store.get(REGISTRY_KEY);
        const registry = text === last?.text
          ? last.registry
          : text === null
          ? EMPTY_REGISTRY
          : parseRegistry(text, "the registry in KV");
        last = { text, registry, at: performance.now() };
      } catch (error) {
        if (!last) throw error;
        console.error(`Keeping the last good registry. ${messageOf(error)}`);
        last.at = performance.now();
      }
      return last.registry;
    },
    async save(text, registry): Promise<void> {
      await store.put(REGISTRY_KEY, text);
      last = { text, registry, at: performance.now() };
    },
  };
}

await warmUp();

let app: ReturnType<typeof createApp> | undefined;
let bindings: Env;

export default {
  fetch(
    request: Request,
    env: Env,
    context: { waitUntil(work: Promise<unknown>): void },
  ): Response | Promise<Response> {
    // An isolate can outlive a change of secrets, and a replaced admin key must stop working.
    if (env.ANCHOR_ADMIN_KEY !== bindings?.ANCHOR_ADMIN_KEY) app = undefined;
    bindings = env;
    app ??= createApp({
      sql: d1Sql(env.LEDGER),
      registry: kvRegistry(env.REGISTRY),
      transport: fetchTransport,
      now: () => Date.now(),
      env: (name) => typeof bindings[name] === "string" ? bindings[name] : undefined,
      log: (line) => console.log(line),
      reach: "network",
      maxBodyBytes: MAX_BODY_BYTES,
    });
    return app.fetch(request, { defer: (work) => context.waitUntil(work) });
  },
};

// What the app is given by its runtime, and what its routes share.
import type { IsApproved } from "../fleet/approval.ts";
import type { Load } from "../fleet/load.ts";
import type { Registry } from "../fleet/registry.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Sql } from "../ledger/sql.ts";
import type { RecentRequests } from "./recent-requests.ts";
import type { Transport } from "./transport.ts";

export interface RegistryStore {
  /** The file that it follows, if it is one. */
  readonly file?: string;
  /** The last good registry. */
  current(): Registry | Promise<Registry>;
  /** Absent where the registry is a file, which its owner edits. */
  save?(text: string, registry: Registry): Promise<void>;
}

export interface Runtime {
  sql: Sql;
  registry: RegistryStore;
  transport: Transport;
  /** Milliseconds since the epoch. This clock can be set, so durations are taken with `performance.now`. */
  now(): number;
  env(name: string): string | undefined;
  /** Absent where only the admin can change the registry, which then is the approval. */
  isApproved?: IsApproved;
  log(line: string): void;
  /** Who can reach the app: only its own process, only this machine, or anyone. */
  reach: "process" | "loopback" | "network";
  maxBodyBytes: number;
}

export interface Services extends Omit<Runtime, "sql"> {
  ledger: Ledger;
  load: Load;
  recent: RecentRequests;
  adminKeyHash: string | undefined;
}

/** Passed with each request. */
export interface RequestScope {
  /** Keeps the runtime alive for work that may outlast the response. */
  defer(work: Promise<unknown>): void;
}

export interface AppEnv {
  Bindings: RequestScope;
}

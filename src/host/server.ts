import { AnchorError, messageOf } from "../base/errors.ts";
import { isLoopbackHost } from "../base/loopback.ts";
import { localProxy, type ProxyPlace } from "./local-proxy.ts";
import { undiciTransport } from "./undici-transport.ts";

interface ServerOptions extends ProxyPlace {
  host?: string;
  /** By default, any free port. */
  port?: number;
  /** By default, ANCHOR_ADMIN_KEY. */
  adminKey?: string;
  /** Its callers bring their own keys. Otherwise it serves this command, whose ANCHOR_KEY pays for every call. */
  isShared?: boolean;
  log?(line: string): void;
}

export interface RunningProxy {
  url: string;
  /** It can be reached from a network and has no admin key, so it answers only /healthz. */
  isClosed: boolean;
  /** Stops listening, and resolves when the calls in flight have ended and are in the ledger. */
  close(): Promise<void>;
}

export function startServer(
  { host = "127.0.0.1", port = 0, adminKey = Deno.env.get("ANCHOR_ADMIN_KEY"), log = () => {}, isShared, ...place }:
    ServerOptions,
): RunningProxy {
  const urlHost = host.includes(":") ? `[${host}]` : host;
  const reach = isLoopbackHost(urlHost) ? "loopback" : "network";
  const variables = new Map(Object.entries({ ...Deno.env.toObject(), ANCHOR_ADMIN_KEY: adminKey }));
  const env = (name: string): string | undefined => variables.get(name);
  const proxy = localProxy(place, { transport: undiciTransport(), reach, log, env, isShared });
  try {
    const server = Deno.serve({ hostname: host, port, onListen() {} }, proxy.fetch);
    return {
      url: `http://${urlHost}:${server.addr.port}`,
      isClosed: reach === "network" && !adminKey?.trim(),
      close: () => server.shutdown().then(proxy.close),
    };
  } catch (error) {
    const cause = error instanceof Deno.errors.AddrInUse
      ? "the port is in use. Stop what holds it, or choose another with --port"
      : messageOf(error);
    throw new AnchorError(`Cannot listen on ${urlHost}:${port}: ${cause}.`);
  }
}

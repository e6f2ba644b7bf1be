// The CLI's only way to models and the ledger. It is a client of the proxy's app even in-process, so each rule is
// enforced in one place.
import { AnchorError, Exit, type ExitCode, messageOf } from "../base/errors.ts";
import { asObject, asString, parseJson } from "../base/json.ts";
import type {
  EndpointDetail,
  EndpointList,
  OutcomeReceipt,
  OutcomeReport,
  TaskDeclaration,
  TaskView,
} from "../proxy/api.ts";
import type { Transport } from "../proxy/transport.ts";
import type { CallVerdict } from "../wire/refusal.ts";
import { directFetch } from "./direct-fetch.ts";
import type { ProxyPlace } from "./local-proxy.ts";

const EXIT_OF_VERDICT: Partial<Record<CallVerdict, ExitCode>> = {
  "failed-budget": Exit.budget,
  "spend-cap": Exit.budget,
  "should-stop": Exit.needsPerson,
  "human-report": Exit.needsPerson,
};

/** For the ledger's routes. A model call has the proxy's own time limits. */
const API_TIMEOUT_MS = 30_000;

/** The proxy refused, or (with status 0) could not be reached. */
export class ProxyError extends AnchorError {
  readonly status: number;
  readonly code: string;
  readonly verdict: CallVerdict | undefined;
  readonly headers: Headers;

  constructor(
    message: string,
    { status, code, headers = new Headers() }: { status: number; code: string; headers?: Headers },
  ) {
    const verdict = headers.get("x-anchor-verdict") as CallVerdict | null ?? undefined;
    super(
      message,
      (verdict && EXIT_OF_VERDICT[verdict]) ?? (status >= 400 && status < 429 ? Exit.badInput : Exit.failed),
    );
    this.status = status;
    this.code = code;
    this.verdict = verdict;
    this.headers = headers;
  }
}

export class ProxyClient {
  constructor(
    /** ANCHOR_URL, or nothing when the app runs in this process. */
    readonly url: string | undefined,
    readonly send: (path: string, init: RequestInit) => Promise<Response>,
    /** Resolves once this client's calls are all in the ledger. */
    readonly settled: () => Promise<void> = () => Promise.resolve(),
  ) {}

  /** The response if it is a success, and otherwise a `ProxyError`. */
  async fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const response = await this.send(path, init);
    if (response.ok) return response;
    const { status, headers } = response;
    const error = asObject(asObject(parseJson(await response.text())).error);
    const message = asString(error.message) || `${this.url ?? "The endpoint"} answered ${status} to ${path}.`;
    const hint = status === 401 && !headers.has("x-anchor-endpoint") ? " The CLI takes its key from ANCHOR_KEY." : "";
    await this.settled();
    throw new ProxyError(message + hint, { status, code: asString(error.code), headers });
  }

  async json<Result>(method: string, path: string, body?: unknown): Promise<Result> {
    const response = await this.fetch(path, {
      method,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(API_TIMEOUT_MS),
    });
    const result = parseJson(await response.text());
    if (result === undefined) {
      throw new ProxyError(`${this.url} did not answer ${path} with JSON. Is ANCHOR_URL an Anchor proxy?`, {
        status: 0,
        code: "unreachable",
      });
    }
    return result as Result;
  }

  declareTask(task: string, declaration: TaskDeclaration): Promise<TaskView> {
    return this.json("PUT", taskPath(task), declaration);
  }

  task(task: string): Promise<TaskView> {
    return this.json("GET", taskPath(task));
  }

  /** Gives the models that have no tier above them another try. */
  liftStop(task: string): Promise<TaskView> {
    return this.json("POST", `${taskPath(task)}/lift`);
  }

  /** Says that nothing runs for the task any more. With `unchanged`, its last verdict still holds. */
  endWork(task: string, { unchanged = false } = {}): Promise<TaskView> {
    return this.json("POST", `${taskPath(task)}/end`, { unchanged });
  }

  postOutcome(outcome: OutcomeReport): Promise<OutcomeReceipt> {
    return this.json("POST", "/outcomes", outcome);
  }

  /** A key with which an agent can call models for this task, and do nothing else. */
  async lendKey(task: string): Promise<string> {
    return (await this.json<{ key: string }>("POST", `${taskPath(task)}/key`)).key;
  }

  endpoints(): Promise<EndpointList> {
    return this.json("GET", "/endpoints");
  }

  endpoint(name: string): Promise<EndpointDetail> {
    return this.json("GET", `/endpoints/${pathSegment(name)}`);
  }
}

/** Escapes a name for a path. A URL reads dots as steps between folders, however they are escaped. */
export function pathSegment(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new AnchorError(`"${name}" cannot name a task, an endpoint or a key.`);
  return encodeURIComponent(name);
}

export function taskPath(task: string): string {
  return `/tasks/${pathSegment(task)}`;
}

/** What goes after the proxy's URL to make a task's base URL. A colon stays readable, as task ids hold one. */
export function taskPrefix(task: string): string {
  return `/t/${pathSegment(task).replaceAll("%3A", ":")}`;
}

/** Connects to the proxy: over HTTP when ANCHOR_URL is set, and otherwise in this process, on the project's ledger. */
export async function connect(place: ProxyPlace): Promise<ProxyClient> {
  const url = Deno.env.get("ANCHOR_URL")?.trim();
  if (url) return remoteClient(url, Deno.env.get("ANCHOR_KEY")?.trim());
  return await connectInProcess(place);
}

export async function connectInProcess(place: ProxyPlace): Promise<ProxyClient> {
  const { localProxy } = await import("./local-proxy.ts");
  let transport: Transport | undefined;
  const proxy = localProxy(place, {
    transport: (request) => transport!(request),
    reach: "process",
    log() {},
    env: (name) => Deno.env.get(name),
  });
  async function send(path: string, init: RequestInit): Promise<Response> {
    // Most commands call no model, and the transport is slow to load.
    if (path.includes("/v1/")) transport ??= (await import("./undici-transport.ts")).undiciTransport();
    return await proxy.fetch(new Request(`http://localhost${path}`, init));
  }
  return new ProxyClient(undefined, send, proxy.settled);
}

export function remoteClient(address: string, key: string | undefined): ProxyClient {
  const parsed = URL.parse(address);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new AnchorError("ANCHOR_URL must be an http or https URL, such as http://127.0.0.1:8787.");
  }
  const url = parsed.origin + parsed.pathname.replace(/(\/v1)?\/*$/, "");
  return new ProxyClient(url, async (path, init) => {
    const headers = new Headers(init.headers);
    if (key) headers.set("x-anchor-key", key);
    try {
      return await directFetch(url + path, { ...init, headers, redirect: "manual" });
    } catch (error) {
      if (error instanceof DOMException && error.name === "AbortError") throw error;
      const cause = messageOf((error as Error).cause ?? error).split(": ").at(-1);
      throw new ProxyError(
        `Cannot reach the proxy at ${url} (${cause}). Start it, or unset ANCHOR_URL and ANCHOR_KEY to use this project's own ledger.`,
        { status: 0, code: "unreachable" },
      );
    }
  });
}

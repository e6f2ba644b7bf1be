// The upstream transport on Deno. undici hands over all the events of one socket read in the same turn, so a burst
// is parsed and written once, where `fetch` takes a trip through the event loop for each.
import type { Readable, Transform } from "node:stream";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { joinBytes } from "../base/bytes.ts";
import { AnchorError } from "../base/errors.ts";
import type { Exchange, Transport, UpstreamHead } from "../proxy/transport.ts";
import { WakeBatches } from "./wake-batches.ts";

/** A reply up to this size is taken as fast as it comes. */
const SHORT_REPLY = 128 * 1024;
/** Unread bytes past which a longer one is made to wait. With more, fast streams fill the old heap with garbage. */
const MAX_UNREAD = 16 * 1024;
/** A part of a request that costs more to copy than to write by itself. */
const LARGE_PART = 128 * 1024;
/** A stream's last event often comes just before the end of its body. To hang up then would cost the next call a handshake. */
const LINGER_MS = 1000;

export function undiciTransport(): Transport {
  // The app has its own time limits, by endpoint.
  const timeouts = { headersTimeout: 0, bodyTimeout: 0 };
  const direct = new Agent(timeouts);
  // Only hosted models go through HTTPS_PROXY. A plain-HTTP server is on this machine or its network.
  const httpsProxy = Deno.env.get("HTTPS_PROXY") || Deno.env.get("https_proxy");
  const hosted = httpsProxy
    ? new EnvHttpProxyAgent({ ...timeouts, httpProxy: "", httpsProxy: proxyUrl(httpsProxy) })
    : direct;
  const batches = new WakeBatches();

  return ({ origin, path, headers, body }) => {
    const exchange = new UndiciExchange(batches);
    headers["accept-encoding"] = "identity";
    const method = body ? "POST" : "GET";
    if (body) headers["content-length"] = String(body.reduce((length, part) => length + part.length, 0));
    // undici documents an iterable body, which its types leave out.
    const bytes = body?.some(isLarge) ? writesOf(body) as unknown as Readable : body && joinBytes(body);
    (origin.startsWith("https:") ? hosted : direct).dispatch({ origin, path, method, headers, body: bytes }, exchange);
    return exchange;
  };
}

function isLarge(part: Uint8Array): boolean {
  return part.length > LARGE_PART;
}

/** Each large part, and the others joined between them. It empties the list, which undici keeps until the reply ends. */
function* writesOf(parts: Uint8Array[]): Generator<Uint8Array> {
  while (parts.length > 0) {
    const next = parts.findIndex(isLarge);
    yield next === 0 ? parts.shift()! : joinBytes(parts.splice(0, next < 0 ? parts.length : next));
  }
}

/**
 * Reads HTTPS_PROXY. As for curl, the scheme may be left out. The error does not quote the address, which may hold a
 * password.
 */
function proxyUrl(address: string): string {
  const url = address.includes("://") ? address : `http://${address}`;
  if (URL.canParse(url)) return url;
  throw new AnchorError("HTTPS_PROXY is not a URL such as http://proxy.example:3128. Correct it or unset it.");
}

class UndiciExchange implements Exchange, Dispatcher.DispatchHandler {
  readonly #head = Promise.withResolvers<UpstreamHead>();
  readonly head = this.#head.promise;
  #controller: Dispatcher.DispatchController | undefined;
  #decompressor: Transform | undefined;
  #unread: Uint8Array[] = [];
  #unreadBytes = 0;
  #receivedBytes = 0;
  #isComplete = false;
  #error: Error | undefined;
  #wake: (() => void) | undefined;

  constructor(readonly batches: WakeBatches) {}

  /** undici starts a request only once it has a connection. */
  wasSent(): boolean {
    return this.#controller !== undefined;
  }

  read = async (): Promise<Uint8Array | undefined> => {
    while (this.#unread.length === 0) {
      if (this.#error) throw this.#error;
      if (this.#isComplete) return undefined;
      await new Promise<void>((resolve) => this.#wake = resolve);
    }
    const chunks = this.#unread;
    const wasPaused = this.#isAhead;
    this.#unread = [];
    this.#unreadBytes = 0;
    if (wasPaused) this.#flow("resume");
    return chunks.length === 1 ? chunks[0] : joinBytes(chunks);
  };

  cancel(): void {
    if (!this.#isComplete && !this.#error) this.#fail(new Error("cancelled"));
  }

  release(): void {
    if (!this.#isComplete) setTimeout(() => this.cancel(), LINGER_MS);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#error) controller.abort(this.#error);
  }

  onResponseStart(_: unknown, status: number, received: Record<string, string | string[] | undefined>): void {
    if (status < 200) return;
    const headers: Record<string, string> = {};
    for (const name in received) headers[name] = String(received[name]);
    // Some servers compress although they were asked not to.
    const encoding = headers["content-encoding"];
    if (encoding && encoding !== "identity") {
      const zlib = process.getBuiltinModule("node:zlib");
      this.#decompressor = (encoding === "br" ? zlib.createBrotliDecompress() : zlib.createUnzip())
        .on("data", (chunk) => this.#receive(chunk))
        .on("end", () => this.#complete())
        .on("error", (error) => this.#fail(error));
    }
    this.#head.resolve({ status, headers });
  }

  onResponseData(_: unknown, chunk: Uint8Array): void {
    if (this.#decompressor) this.#decompressor.write(chunk);
    else this.#receive(chunk);
  }

  onResponseEnd(): void {
    if (this.#decompressor) this.#decompressor.end();
    else this.#complete();
  }

  onResponseError(_: unknown, error: Error): void {
    // A name with several addresses, such as localhost, fails with one error for each and no message of its own.
    this.#fail(error instanceof AggregateError ? error.errors[0] : error);
  }

  #receive(chunk: Uint8Array): void {
    this.#unread.push(chunk);
    this.#unreadBytes += chunk.length;
    this.#receivedBytes += chunk.length;
    if (this.#isAhead) {
      this.#flow("pause");
      this.#notify();
    } else if (this.#wake) this.batches.soon(this.#notify);
  }

  get #isAhead(): boolean {
    return this.#receivedBytes > SHORT_REPLY && this.#unreadBytes > MAX_UNREAD;
  }

  #flow(change: "pause" | "resume"): void {
    this.#decompressor?.[change]();
    this.#controller?.[change]();
  }

  #complete(): void {
    this.#isComplete = true;
    this.#notify();
  }

  #fail(error: Error): void {
    if (this.#error) return;
    this.#error = error;
    this.#head.reject(error);
    this.#controller?.abort(error);
    this.#decompressor?.destroy();
    this.#notify();
  }

  readonly #notify = (): void => {
    this.#wake?.();
    this.#wake = undefined;
  };
}

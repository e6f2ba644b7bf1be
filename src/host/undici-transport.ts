// The upstream transport on Deno. undici hands over all the events of one socket read in the same turn, so a burst
// is parsed and written once, where `fetch` takes a trip through the event loop for each.
import type { Readable, Transform } from "node:stream";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { free } from "../base/bytes.ts";
import { AnchorError } from "../base/errors.ts";
import { type Exchange, joinBytes, type Transport, type UpstreamHead } from "../proxy/transport.ts";

/** Unread bytes past which the upstream is made to wait. */
const MAX_UNREAD = 128 * 1024;
/** Above what a socket takes without asking its writer to wait. */
const LARGE_BODY = 128 * 1024;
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

  return ({ origin, path, headers, body }) => {
    const exchange = new UndiciExchange();
    headers["accept-encoding"] = "identity";
    const method = body ? "POST" : "GET";
    const options: Dispatcher.DispatchOptions = { origin, path, method, headers, body };
    if (body && body.length > LARGE_BODY) {
      // undici documents an iterable body, which its types leave out.
      options.body = freedOnceSent(body) as unknown as Readable;
      headers["content-length"] = String(body.length);
    }
    (origin.startsWith("https:") ? hosted : direct).dispatch(options, exchange);
    return exchange;
  };
}

/** undici would keep the body until the reply ends. It asks an iterator for more only once the socket has drained. */
function* freedOnceSent(body: Uint8Array<ArrayBuffer>): Generator<Uint8Array> {
  yield body;
  free(body);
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
  #isComplete = false;
  #error: Error | undefined;
  #wake: (() => void) | undefined;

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
    const wasPaused = this.#unreadBytes > MAX_UNREAD;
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
    if (this.#unreadBytes > MAX_UNREAD) this.#flow("pause");
    this.#notify();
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

  #notify(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}

// The upstream transport on Workers.
import { joinBytes } from "../base/bytes.ts";
import type { Exchange, Transport } from "../proxy/transport.ts";
import { batchedReads } from "./batched-reads.ts";

const REACH_TIMEOUT_MS = 2000;

export const fetchTransport: Transport = ({ origin, path, headers, body: parts }) => {
  const body = parts && joinBytes(parts);
  const abort = new AbortController();
  let read: Exchange["read"] | undefined;
  const method = body ? "POST" : "GET";
  return {
    head: fetch(origin + path, { method, headers, body, redirect: "manual", signal: abort.signal }).then(
      ({ status, headers, body }) => {
        const isStream = headers.get("content-type")?.includes("event-stream");
        if (body) read = isStream ? batchedReads(body) : plainReads(body);
        return { status, headers: Object.fromEntries(headers) };
      },
    ),
    // `fetch` fails in the same words for a connection that was refused and one that was reset.
    wasSent: () => read !== undefined || abort.signal.aborted || isReachable(origin),
    read: async () => await read?.(),
    cancel: () => abort.abort(),
    // The runtime closes what a request leaves open.
    release() {},
  };
};

function isReachable(origin: string): Promise<boolean> {
  const request = { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(REACH_TIMEOUT_MS) } as const;
  return fetch(origin, request).then(() => true, () => false);
}

function plainReads(body: ReadableStream<Uint8Array>): Exchange["read"] {
  const reader = body.getReader();
  return async () => (await reader.read()).value;
}

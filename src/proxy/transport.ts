// How the app reaches model servers. It is an argument because `fetch` costs a promise and a copy for every event
// of a stream, which is most of a proxy's work; on Deno a faster one is passed in.
import { joinBytes } from "../base/bytes.ts";

export interface UpstreamRequest {
  origin: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  /** In parts, which the transport may take out of the list. With none, the request is a GET. */
  body: Uint8Array[] | undefined;
}

export interface UpstreamHead {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
}

/** One request. Redirects are not followed: they would carry the key to another host. */
export interface Exchange {
  head: Promise<UpstreamHead>;
  /** Whether a request that has failed may have reached the server. */
  wasSent(): boolean | Promise<boolean>;
  /** All that has arrived since the last read, decompressed, or `undefined` at the end. Not reading slows the upstream. */
  read(): Promise<Uint8Array | undefined>;
  /** Closes the connection unless the reply is complete. A pending `head` or `read` rejects. */
  cancel(): void;
  /** Nothing more is wanted of a reply that is about to end. Its connection may be kept for another call. */
  release(): void;
}

export type Transport = (request: UpstreamRequest) => Exchange;

/** All that `read` gives, or `undefined` as soon as that is more than `limit` bytes. */
export async function readAll(read: Exchange["read"], limit: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (let chunk = await read(); chunk; chunk = await read()) {
    if ((length += chunk.length) > limit) return undefined;
    chunks.push(chunk);
  }
  return chunks.length === 1 ? chunks[0] as Uint8Array<ArrayBuffer> : joinBytes(chunks);
}

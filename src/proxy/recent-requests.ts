// An agent sends its whole conversation again with each call. Its last request stays in memory, so that only what the
// next one adds has to be parsed.
import { RequestBody } from "../wire/request-body.ts";

/** A shorter request costs less to parse than to keep. */
const MIN_BYTES = 16 * 1024;
/** For all callers together. What was parsed from them takes about twice as much again. */
const MAX_BYTES = 8 * 2 ** 20;

export class RecentRequests {
  /** By caller, the oldest first. */
  readonly #bodies = new Map<string, RequestBody>();
  #bytes = 0;

  read(caller: string, bytes: Uint8Array<ArrayBuffer>): RequestBody {
    return new RequestBody(bytes, bytes.length >= MIN_BYTES ? this.#bodies.get(caller) : undefined);
  }

  /** Takes over a body that its call has done with. */
  keep(caller: string, body: RequestBody): void {
    if (!body.hasList || body.length < MIN_BYTES || body.length > MAX_BYTES / 2) return body.free();
    this.#drop(caller);
    this.#bodies.set(caller, body);
    this.#bytes += body.length;
    while (this.#bytes > MAX_BYTES) this.#drop(this.#bodies.keys().next().value!);
  }

  #drop(caller: string): void {
    const body = this.#bodies.get(caller);
    this.#bodies.delete(caller);
    this.#bytes -= body?.length ?? 0;
    body?.free();
  }
}

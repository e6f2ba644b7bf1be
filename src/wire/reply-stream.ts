import { createParser, type EventSourceMessage } from "eventsource-parser";
import { isObject, type JsonObject } from "../base/json.ts";
import type { StreamAdapter, Usage } from "./adapter.ts";
import { isUsageChunk } from "./chat.ts";
import { EventParser } from "./event-parser.ts";
import type { Meter } from "./meter.ts";
import type { Protocol } from "./protocol.ts";

/** Above any real event, images included. */
const MAX_EVENT_CHARACTERS = 16 * 2 ** 20;
/** A 128,000-token reply takes about 40 MB of events. */
const MAX_STREAM_BYTES = 256 * 2 ** 20;
/** Opening events are held back so that another endpoint can still take the call, but not without end. */
const MAX_HELD_CHARACTERS = 2 ** 20;

interface StreamSetup {
  upstream: Protocol;
  caller: Protocol;
  meter: Meter;
  adapter: StreamAdapter | undefined;
  /** The proxy asked for a usage chunk that the caller did not, and may not expect. */
  hideUsage: boolean;
}

/** How a stream ended: properly, with the upstream's own error event, or with something that is neither. */
export type StreamEnd =
  | { kind: "complete" }
  | { kind: "error"; event: JsonObject }
  | { kind: "broken"; reason: string };

export function frame(protocol: Protocol, event: JsonObject): string {
  const data = `data: ${JSON.stringify(event)}\n\n`;
  return protocol.name === "chat" ? data : `event: ${event.type}\n${data}`;
}

/** Turns an upstream's bytes into whole frames for the caller, metering as it goes. It does no I/O. */
export class ReplyStream {
  /** Counts events of real output. While it is 0, nothing has been given out. */
  outputs = 0;
  end: StreamEnd | undefined;
  readonly #setup: StreamSetup;
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({ onEvent: (message) => this.#read(message) });
  readonly #events = new EventParser();
  #ready = "";
  #last = "";
  #bytes = 0;
  #sinceEvent = 0;

  constructor(setup: StreamSetup) {
    this.#setup = setup;
  }

  /** Takes the next bytes, or `undefined` when the upstream has closed. */
  feed(chunk: Uint8Array | undefined): void {
    if (!chunk) {
      // Some servers leave out the last blank line, or Chat's `[DONE]`.
      this.#parser.feed("\n\n");
      this.end ??= this.#setup.meter.finished
        ? { kind: "complete" }
        : { kind: "broken", reason: "closed the stream before the reply was finished" };
      return;
    }
    this.#bytes += chunk.length;
    this.#sinceEvent += chunk.length;
    this.#parser.feed(this.#decoder.decode(chunk, { stream: true }));
    if (this.#sinceEvent > MAX_EVENT_CHARACTERS || this.#bytes > MAX_STREAM_BYTES) {
      this.end ??= { kind: "broken", reason: "sent more than any reply holds" };
    }
    if (this.outputs === 0 && this.#ready.length > MAX_HELD_CHARACTERS) this.outputs++;
  }

  /** The frames that are ready. The ones that end the stream wait for `closing`. */
  take(): string {
    const ready = this.#ready;
    this.#ready = "";
    return ready;
  }

  /** The frames that end a complete stream. */
  closing(usage: Usage): string {
    const { caller, adapter } = this.#setup;
    return this.#frames(adapter?.end(usage) ?? []) + this.#last + caller.trailer;
  }

  #read({ event: name, data, id }: EventSourceMessage): void {
    this.#sinceEvent = 0;
    if (this.end || data === "") return;
    const { upstream, meter, adapter, hideUsage } = this.#setup;
    if (data === "[DONE]") {
      const isWhole = upstream.name === "chat" && this.outputs > 0;
      this.end = isWhole
        ? { kind: "complete" }
        : { kind: "broken", reason: "ended the stream before the reply was finished" };
      return;
    }
    const event = this.#events.parse(data);
    if (!isObject(event)) {
      this.end = { kind: "broken", reason: "sent an event that is not a JSON object" };
      return;
    }
    const kind = name === "error" ? "error" : upstream.readEvent(event, meter);
    if (kind === "error") {
      this.end = { kind: "error", event };
      return;
    }
    if (meter.breakdown) {
      this.end = { kind: "broken", reason: meter.breakdown };
      return;
    }
    if (kind !== "quiet") this.outputs++;
    if (hideUsage && isUsageChunk(event)) return;

    const adapted = adapter?.push(event);
    const isUntouched = !adapted || (adapted.length === 1 && adapted[0] === event);
    const frames = isUntouched ? asSent(name, id, data) : this.#frames(adapted);
    if (kind === "last") {
      this.#last = frames;
      this.end = { kind: "complete" };
      meter.finished = true;
    } else this.#ready += frames;
  }

  #frames(events: JsonObject[]): string {
    return events.reduce((text, event) => text + frame(this.#setup.caller, event), "");
  }
}

function asSent(name: string | undefined, id: string | undefined, data: string): string {
  const lines = data.includes("\n") ? data.replaceAll("\n", "\ndata: ") : data;
  return `${name ? `event: ${name}\n` : ""}${id ? `id: ${id}\n` : ""}data: ${lines}\n\n`;
}

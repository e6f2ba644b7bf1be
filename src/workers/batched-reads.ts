// Reads an event stream several events at a time. A plain reader gives one, and on Workers each trip between the runtime
// and JavaScript costs ten times as much as metering the event.
import type { Exchange } from "../proxy/transport.ts";

/** The longest that an event waits for others. A stream's start and its end do not wait. */
const BATCH_MS = 50;
/** How far the upstream may run ahead of its reader. */
const BATCH_BYTES = 64 * 1024;

// These two are workerd's own, and pass bytes on without running JavaScript.
declare const IdentityTransformStream: new () => TransformStream<Uint8Array, Uint8Array>;
interface FillingReader extends ReadableStreamBYOBReader {
  readAtLeast(bytes: number, buffer: Uint8Array): Promise<unknown>;
}

/**
 * The body is split in two. The runtime reads one branch ahead, only to throw it away, and meanwhile keeps the same
 * bytes for the other branch, which one read then empties.
 */
export function batchedReads(body: ReadableStream<Uint8Array>): Exchange["read"] {
  const [ahead, behind] = body.tee();
  const aheadReader = ahead.pipeThrough(new IdentityTransformStream()).getReader({ mode: "byob" }) as FillingReader;
  const reader = behind.getReader({ mode: "byob" });
  let buffer = new ArrayBuffer(BATCH_BYTES);
  let isReadingAhead = false;
  let endWait: (() => void) | undefined;
  let isFirst = true;

  function readAhead(): void {
    isReadingAhead = true;
    // It ends with a full batch, the stream's end, or an error that the other branch gets too.
    aheadReader.readAtLeast(BATCH_BYTES, new Uint8Array(BATCH_BYTES)).catch(() => {}).then(() => {
      isReadingAhead = false;
      endWait?.();
    });
  }

  async function waitForBatch(): Promise<void> {
    if (!isReadingAhead) readAhead();
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(endWait = resolve, BATCH_MS);
    await promise;
    clearTimeout(timer);
  }

  return async () => {
    if (!isFirst) await waitForBatch();
    isFirst = false;
    const { value, done } = await reader.read(new Uint8Array(buffer));
    if (done) return undefined;
    // A read takes the buffer away, and gives it back as another object.
    buffer = value.buffer;
    return value.slice();
  };
}

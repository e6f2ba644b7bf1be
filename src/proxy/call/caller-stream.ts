export const PING_EVERY_MS = 10_000;

/** How much may wait for a slow reader before its upstream has to wait too. */
const BUFFERED_BYTES = 16 * 1024;

const encoder = new TextEncoder();

/** The caller's end of a stream. It is given only whole frames, so a ping fits between any two writes. */
export class CallerStream {
  readonly body: ReadableStream<Uint8Array>;
  #controller!: ReadableStreamDefaultController<Uint8Array>;
  #isOpen = true;
  #isSilent = true;
  #wake: (() => void) | undefined;
  readonly #pings = setInterval(() => {
    if (this.#isSilent && !this.isFull) this.ping();
    this.#isSilent = true;
  }, PING_EVERY_MS);

  constructor(onCancel: () => void) {
    this.body = new ReadableStream({
      start: (controller) => void (this.#controller = controller),
      pull: () => this.wake(),
      cancel: () => {
        this.#shut();
        onCancel();
      },
    }, { highWaterMark: BUFFERED_BYTES, size: (chunk) => chunk.length });
  }

  get isFull(): boolean {
    return this.#isOpen && this.#controller.desiredSize! <= 0;
  }

  drained(): Promise<void> {
    return new Promise((resolve) => this.#wake = resolve);
  }

  /** Ends the wait for `drained`. */
  wake(): void {
    this.#wake?.();
  }

  write(frames: string): void {
    if (!frames || !this.#isOpen) return;
    this.#controller.enqueue(encoder.encode(frames));
    this.#isSilent = false;
  }

  ping(): void {
    this.write(": ping\n\n");
  }

  end(frames: string): void {
    this.write(frames);
    if (this.#isOpen) this.#controller.close();
    this.#shut();
  }

  #shut(): void {
    this.#isOpen = false;
    clearInterval(this.#pings);
    this.wake();
  }
}

// Passing on one event of a stream costs about as much as passing on ten. So a busy proxy lets events gather for a
// moment, and a quiet one holds none back.

/** The longest that an event waits. */
const BATCH_MS = 50;
/** Wakes in that time past which the proxy is busy: 50 streams, at 50 events a second. */
const BUSY = 125;

export class WakeBatches {
  readonly #due = new Set<() => void>();
  #wakes = 0;
  #since = 0;

  /** Calls `wake` now, or once with the next batch. */
  soon(wake: () => void): void {
    if (this.#due.size === 0) {
      if (!this.#countIsBusy()) return wake();
      setTimeout(() => this.#flush(), BATCH_MS);
    }
    this.#due.add(wake);
  }

  #countIsBusy(): boolean {
    const now = performance.now();
    if (now - this.#since > BATCH_MS) [this.#since, this.#wakes] = [now, 0];
    return ++this.#wakes > BUSY;
  }

  #flush(): void {
    [this.#since, this.#wakes] = [performance.now(), this.#due.size];
    for (const wake of this.#due) wake();
    this.#due.clear();
  }
}

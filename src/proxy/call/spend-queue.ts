// How a call waits while others have reserved what is left of its spend cap.
import { type Held, readOthers } from "../../ledger/reservations.ts";
import { NOTHING } from "../../rules/spend.ts";
import { Refusal } from "../../wire/refusal.ts";
import type { Call } from "./call.ts";

/** Long enough for most replies to end. A client that is refused after it tries again. */
const PATIENCE_MS = 120_000;
/** Each one polls the ledger, so there is a limit, for one cap in one process. */
const MAX_WAITING = 32;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

export class SpendQueue {
  /** What others held when the call last looked. A first try assumes that it is alone. */
  held: Held = { task: NOTHING, key: NOTHING };
  #deadline: number | undefined;

  constructor(readonly call: Call) {}

  /** Returns once another try is worth making. `latest` is what was in the way of the last. */
  async wait(latest: Held): Promise<void> {
    const { waiting } = this.call.services.load;
    const owner = latest.task.tokens > 0 ? `task ${this.call.task}` : `key ${this.call.account}`;
    const ahead = waiting.get(owner) ?? 0;
    if (ahead >= MAX_WAITING) throw reservedByOthers();
    waiting.set(owner, ahead + 1);
    try {
      await this.#awaitChange(latest);
    } finally {
      const left = waiting.get(owner)! - 1;
      if (left > 0) waiting.set(owner, left);
      else waiting.delete(owner);
    }
  }

  async #awaitChange(latest: Held): Promise<void> {
    const { call } = this;
    const { ledger, now } = call.services;
    this.#deadline ??= call.now() + PATIENCE_MS;
    const isAsBefore = (): boolean =>
      latest.key.tokens === this.held.key.tokens &&
      latest.task.tokens === this.held.task.tokens;

    for (let pause = FIRST_PAUSE_MS; isAsBefore(); pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      call.throwIfLeft();
      // With nothing held, it was settled spend that had grown since the call read it.
      if (call.now() >= this.#deadline || latest.key.tokens + latest.task.tokens === 0) break;
      ({ held: latest } = await readOthers(ledger, call.identity(), now()));
    }
    if (call.now() >= this.#deadline) throw reservedByOthers();
    this.held = latest;
  }
}

function reservedByOthers(): Refusal {
  return new Refusal({
    status: 429,
    code: "spend_reserved",
    verdict: "capacity",
    message: "Other calls in flight have reserved what is left of the spend cap. Try again when they have ended.",
    headers: { "retry-after": "2" },
  });
}

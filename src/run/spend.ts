// What a run cost, from the ledger's own figures.
import type { TaskView } from "../proxy/api.ts";

export interface TierSpend {
  tier: string;
  calls: number;
  tokens: number;
  /** Null when none of its endpoints has a price. */
  usd: number | null;
}

export class Spend {
  readonly #tiers = new Map<string, TierSpend>();

  /** Adds what a task spent between two looks at it. */
  add(before: TaskView, after: TaskView): void {
    const known = new Set(before.outcomes.map(({ id }) => id));
    const ended = after.outcomes.filter(({ id }) => !known.has(id)).flatMap((outcome) => outcome.shares ?? [outcome]);
    for (const work of [...ended, ...after.attempt]) this.#count(work, 1);
    for (const work of before.attempt) this.#count(work, -1);
  }

  get byTier(): TierSpend[] {
    return [...this.#tiers.values()].filter(({ calls }) => calls > 0);
  }

  #count({ tier, calls, tokens, usd }: TierSpend, sign: 1 | -1): void {
    const sum = this.#tiers.get(tier) ?? { tier, calls: 0, tokens: 0, usd: null };
    sum.calls += sign * calls;
    sum.tokens += sign * tokens;
    if (usd !== null) sum.usd = (sum.usd ?? 0) + sign * usd;
    this.#tiers.set(tier, sum);
  }
}

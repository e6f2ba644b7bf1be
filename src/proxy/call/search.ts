// One call's search for an endpoint: what it has met so far, and what to do next. It does no I/O.
import { rateLimitHeaders } from "../../fleet/faults.ts";
import type { Route, Target } from "../../fleet/routing.ts";
import type { Admission } from "../../ledger/admission.ts";
import type { Cooldown } from "../../ledger/cooldowns.ts";
import { rankOf } from "../../rules/tiers.ts";
import { Refusal } from "../../wire/refusal.ts";
import { type Credentials, hashKey } from "../access.ts";
import type { Setback } from "./ask.ts";
import type { Call } from "./call.ts";
import { named, rankTargets } from "./ranking.ts";

/** A call waits this long, in all, for a reset or a free place. */
const PATIENCE_MS = 10_000;
/** The pauses before the second and third try after a transient error. */
const RETRY_AFTER_MS = [200, 800];
const DOWN_FOR_MS = 15_000;
/** However far off a reset is, look again this soon: the account may have been topped up. */
const LONGEST_COOLDOWN_MS = 900_000;
const BUSY_FOR_MS = 5000;

type Step =
  | { kind: "try"; target: Target; rerouted: boolean }
  | { kind: "wait"; isOver(): boolean }
  | { kind: "refuse"; refusal: Refusal };

/** Why an endpoint was not asked: it can never take this call. */
export type Obstacle = { kind: "unfit"; refusal: Refusal };

interface Shortage {
  resetAt: number;
  reason: string;
  headers: Record<string, string>;
}

/** Why a target cannot be tried now. */
type Block =
  /** It can never take this call, or it kept failing. */
  | { kind: "unfit" | "failed"; refusal: Refusal }
  /** `retryAt` is Infinity when this call has given up on it. `isLimit` is false for a timeout or an outage. */
  | { kind: "rationed"; retryAt: number; isLimit: boolean } & Shortage
  | { kind: "full" };

export class Search {
  /** By endpoint name, as are the blocks. */
  readonly #tries = new Map<string, number>();
  readonly #blocks = new Map<string, Block>();
  /** The endpoint that the call wanted at the outset. */
  #first: string | undefined;
  #retry: { endpoint: string; at: number } | undefined;
  #waitsUntil: number | undefined;

  constructor(readonly call: Call, readonly credentials: Credentials) {}

  next(route: Route, { task, cooldowns }: Admission): Step {
    const { now } = this.call;
    const retry = this.#retry;
    if (retry && now() < retry.at) return { kind: "wait", isOver: () => now() >= retry.at };

    const { wanted, spare, beyond } = rankTargets(this.call, route, task);
    this.#first ??= wanted[0]!.endpoint.name;
    const blockOf = (target: Target): Block | undefined => this.#blockOf(target, this.#cooldownOf(target, cooldowns));
    // A prompt that fits nowhere in its tier is refused, not sent to another.
    const isOfTier = ({ tier }: Target): boolean => rankOf(tier) === rankOf(wanted[0]!.tier);
    const fitsNowhere = wanted.every((target) => blockOf(target)?.kind === "unfit");
    const targets = [...wanted, ...fitsNowhere ? spare.filter(isOfTier) : spare];
    if (targets.map(blockOf).some((block) => block?.kind === "rationed" && block.isLimit)) targets.push(...beyond);

    const free = targets.filter((target) => !blockOf(target));
    // A free endpoint that has a cooldown was lately down, so it comes last.
    const target = named(free, retry?.endpoint) ??
      free.find((target) => !this.#cooldownOf(target, cooldowns)) ?? free[0];
    if (!target) return this.#waitOrRefuse(targets.map((target) => ({ target, block: blockOf(target)! })));
    const isPreferred = route.preferred.some((group) => group.includes(target));
    return { kind: "try", target, rerouted: !isPreferred || target.endpoint.name !== this.#first };
  }

  /** Takes in how a try ended. Throws if that settles the call, and returns a cooldown if others should know of it. */
  note(target: Target, result: Setback | Obstacle): Cooldown | undefined {
    this.#retry = undefined;
    if (result.kind === "setback") return this.#noteSetback(target, result);
    this.#blocks.set(target.endpoint.name, result);
  }

  #noteSetback(target: Target, { fault, refusal }: Setback): Cooldown | undefined {
    const endpoint = target.endpoint.name;
    const earlierTries = this.#tries.get(endpoint) ?? 0;
    this.#tries.set(endpoint, earlierTries + 1);
    const pause = RETRY_AFTER_MS[earlierTries];
    const now = this.call.now();
    const headers = rateLimitHeaders(refusal.headers);
    const shortage = { kind: "rationed", reason: refusal.message, headers } as const;
    const place = { endpoint, model: target.model, credential: this.#credentialAt(target), headers };

    switch (fault.kind) {
      case "overflow":
      case "rejected":
        throw refusal;
      case "busy":
        this.#blocks.set(endpoint, {
          ...shortage,
          retryAt: Infinity,
          resetAt: now + BUSY_FOR_MS,
          isLimit: Boolean(fault.isRateLimit),
        });
        return;
      case "rationed": {
        const { resetAt, isOutage } = fault;
        const retryAt = Math.max(resetAt, now + (pause ?? Infinity));
        this.#blocks.set(endpoint, { ...shortage, retryAt, resetAt, isLimit: !isOutage });
        const retry_at = Math.min(resetAt, now + LONGEST_COOLDOWN_MS);
        return { ...place, reason: isOutage ? "down" : "rationed", retry_at, reset_at: resetAt };
      }
      case "transient":
        if (pause !== undefined) {
          this.#retry = { endpoint, at: now + pause };
          return;
        }
        this.#blocks.set(endpoint, { kind: "failed", refusal });
        return { ...place, reason: "down", retry_at: now + DOWN_FOR_MS, reset_at: now + DOWN_FOR_MS };
    }
  }

  #blockOf(target: Target, cooldown: Cooldown | undefined): Block | undefined {
    const { services: { load }, now } = this.call;
    const block = this.#blocks.get(target.endpoint.name);
    if (block && (block.kind !== "rationed" || block.retryAt > now())) return block;
    if (cooldown?.reason === "rationed") {
      const { endpoint, retry_at: retryAt, reset_at: resetAt, headers } = cooldown;
      const reason = `Endpoint "${endpoint}" has reached its rate limit or quota.`;
      return { kind: "rationed", retryAt, resetAt, reason, headers, isLimit: true };
    }
    return load.isFull(target) ? { kind: "full" } : undefined;
  }

  #waitOrRefuse(blocked: { target: Target; block: Block }[]): Step {
    const { services: { load }, now } = this.call;
    const deadline = this.#waitsUntil ??= now() + PATIENCE_MS;
    const full = blocked.filter(({ block }) => block.kind === "full").map(({ target }) => target);
    const rationed = blocked.flatMap(({ block }) => block.kind === "rationed" ? [block] : []).sort((a, b) =>
      a.resetAt - b.resetAt
    );
    const retryAt = Math.min(...rationed.map((block) => block.retryAt));

    if (now() < deadline && (full.length > 0 || retryAt <= deadline)) {
      return {
        kind: "wait",
        isOver: () => now() >= Math.min(retryAt, deadline) || full.some((target) => !load.isFull(target)),
      };
    }
    if (full[0]) {
      const reason = `Endpoint "${full[0].endpoint.name}" already has its max_in_flight calls.`;
      return { kind: "refuse", refusal: outOfCapacity({ reason, resetAt: now() + BUSY_FOR_MS, headers: {} }, now()) };
    }
    if (rationed[0]) return { kind: "refuse", refusal: outOfCapacity(rationed[0], now()) };
    const ended = blocked.flatMap(({ block }) => "refusal" in block ? [block] : []);
    return { kind: "refuse", refusal: (ended.find(({ kind }) => kind === "failed") ?? ended[0]!).refusal };
  }

  #cooldownOf(target: Target, cooldowns: Cooldown[]): Cooldown | undefined {
    return cooldowns.find(({ endpoint, model, credential }) =>
      endpoint === target.endpoint.name && model === target.model && credential === this.#credentialAt(target)
    );
  }

  #credentialAt({ endpoint }: Target): string {
    return endpoint.auth === "passthrough" ? hashKey(Object.values(this.credentials.provider).join()).slice(0, 12) : "";
  }
}

function outOfCapacity({ reason, resetAt, headers }: Shortage, now: number): Refusal {
  return new Refusal({
    status: 429,
    code: "capacity",
    verdict: "capacity",
    message: `No endpoint that may serve this call has capacity until ${new Date(resetAt).toISOString()}. ${reason}`,
    headers: { ...headers, "retry-after": String(Math.max(1, Math.ceil((resetAt - now) / 1000))) },
  });
}

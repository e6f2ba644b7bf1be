// What a call holds while it runs: a part of its spend caps, and a place at an endpoint that has `max_in_flight`.
import { messageOf } from "../../base/errors.ts";
import type { Endpoint } from "../../fleet/registry.ts";
import type { CallIdentity } from "../../ledger/calls.ts";
import { type Expiry, forfeit, type Others, release, renew, reserve } from "../../ledger/reservations.ts";
import { billOf } from "../../rules/price.ts";
import { type Amount, type Charge, NOTHING, type ReservationRequest, worstCharge } from "../../rules/spend.ts";
import type { Meter } from "../../wire/meter.ts";
import { Refusal } from "../../wire/refusal.ts";
import type { Services } from "../services.ts";

const RENEW_EVERY = 20_000;
const EXPIRES_AFTER = 3 * RENEW_EVERY;
/** A stream whose end nobody saw is charged as if its model had written at this rate, for one renewal longer than it ran. */
const LOST_TOKENS_PER_SECOND = 500;

const NO_CHARGE: Charge = { input: 0, output: 0, usd: null };

interface Terms {
  endpoint: Endpoint;
  /** Absent when no spend cap applies. */
  claim: ReservationRequest | undefined;
  /** The provider finishes the reply, and bills for it, although the connection has closed. */
  runsOn: boolean;
}

/** A reservation in the ledger, renewed for as long as its call lives. */
export class Reservation {
  readonly #start: { wall: number; steady: number };
  #renewal: ReturnType<typeof setInterval> | undefined;

  constructor(readonly services: Services, readonly call: CallIdentity, readonly terms: Terms) {
    this.#start = { wall: services.now(), steady: performance.now() };
  }

  /** With no room, it gives what is in the way. `stopCall` is for a call that has lost its reservation. */
  async take(stopCall: (refusal: Refusal) => void): Promise<true | Others> {
    const { services: { ledger, now }, call, terms: { claim, endpoint } } = this;
    const expiry = this.#expiry();
    const result = await reserve(ledger, call, {
      amount: this.#amountFor(claim?.cap),
      needs: this.#amountFor(claim?.needs),
      maxInFlight: endpoint.max_in_flight,
      expiry,
      now: now(),
    });
    if (result === true) this.#keepRenewed(expiry, stopCall);
    return result;
  }

  /**
   * A live call's reservation expires too if the clock jumps ahead. Its charge then covers the call up to this renewal,
   * and the rest of the cap is free for others, so the call may not go on unless it has been charged in full.
   */
  #keepRenewed({ lost }: Expiry, stopCall: (refusal: Refusal) => void): void {
    const { services: { ledger, log }, call, terms: { claim } } = this;
    this.#renewal = setInterval(async () => {
      try {
        const expiry = this.#expiry();
        if (await renew(ledger, call, expiry)) lost = expiry.lost;
        else if (lost.input + lost.output < this.#amountFor(claim?.cap).tokens) stopCall(expired());
      } catch (error) {
        log(`reservation not renewed: ${messageOf(error)}`);
      }
    }, RENEW_EVERY);
  }

  /** Stops the renewals. Recording the call ends the reservation itself. */
  stopRenewing(): void {
    clearInterval(this.#renewal);
  }

  /** Gives all of it back. */
  release(): Promise<void> {
    return release(this.services.ledger, this.call);
  }

  /** Charges for a reply that was not served, or not to its end: what the provider reported, else what it could bill. */
  forfeit(meter: Meter): Promise<void> {
    const { claim, endpoint: { price }, runsOn } = this.terms;
    const { input, output } = meter.reported;
    const seen = meter.usage(0);
    let charge = this.#mostSoFar(runsOn ? Infinity : meter.hostedCalls + 1, seen.output);
    const isWhole = meter.breakdown !== undefined && input !== undefined && output !== undefined;
    // Anthropic counts the prompt as a stream opens, and most of an agent's is cached.
    if (isWhole || (seen.input > 0 && claim?.exposure.passes === 1 && claim.exposure.hostedCalls === 0)) {
      const pass = { ...seen, output: isWhole ? output : charge.output };
      const usd = billOf({ passes: [pass], searches: 0, serviceTier: claim?.exposure.serviceTier }, price);
      charge = { ...pass, usd };
    }
    return forfeit(this.services.ledger, this.call, charge);
  }

  #amountFor(outputCap: number | undefined): Amount {
    const { claim, endpoint } = this.terms;
    if (!claim || outputCap === undefined) return NOTHING;
    const { input, output, usd } = worstCharge(claim.exposure, outputCap, endpoint.price);
    return { tokens: input + output, usd: usd ?? 0 };
  }

  #expiry(): Expiry {
    return { lost: this.#mostSoFar(), expiresAt: this.services.now() + EXPIRES_AFTER };
  }

  /** The most that the provider could bill if the connection closed now. */
  #mostSoFar(hostedCalls = Infinity, seenOutput = 0): Charge {
    const { claim, endpoint, runsOn } = this.terms;
    if (!claim) return NO_CHARGE;
    // The wall clock can be set back, and the steady one stands still while the machine sleeps.
    const elapsed = Math.max(this.services.now() - this.#start.wall, performance.now() - this.#start.steady);
    const seconds = (elapsed + RENEW_EVERY) / 1000;
    const written = runsOn ? Infinity : Math.max(seenOutput, Math.floor(seconds) * LOST_TOKENS_PER_SECOND);
    const exposure = { ...claim.exposure, hostedCalls: Math.min(hostedCalls, claim.exposure.hostedCalls) };
    return worstCharge(exposure, Math.min(claim.cap, written), endpoint.price);
  }
}

function expired(): Refusal {
  return new Refusal({
    status: 503,
    code: "reservation_expired",
    message:
      "Anchor stopped this call, because its part of the spend cap expired while it ran. The clock jumped ahead, " +
      "or the ledger took no writes for a minute. Send it again.",
  });
}

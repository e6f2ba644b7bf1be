import { EMPTY_REGISTRY } from "../../fleet/registry.ts";
import type { Target } from "../../fleet/routing.ts";
import { billOf, type Price, totalOf } from "../../rules/price.ts";
import type { Charge } from "../../rules/spend.ts";
import { Meter } from "../../wire/meter.ts";
import type { Refusal } from "../../wire/refusal.ts";
import type { Services } from "../services.ts";
import type { Exchange, UpstreamRequest } from "../transport.ts";
import type { Reservation } from "./reservation.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

export type Bill = Charge & { cached: number; estimated: boolean };

/** A call to one endpoint, with what it takes up meanwhile: one of the endpoint's slots, a reservation and a connection. */
export class UpstreamCall {
  readonly meter = new Meter();
  reservation: Reservation | undefined;
  /** The limit that ran out, in seconds, if one did. */
  timedOutAfter: number | undefined;
  /** Why Anchor itself ended the call, if it did. */
  stoppedFor: Refusal | undefined;
  isCancelled = false;
  /** The endpoint ended the call itself, with a reply or an error, and so has stopped working on it. */
  hasAnswered = false;
  onCancel: (() => void) | undefined;
  readonly #leaveEndpoint: () => void;
  #exchange: Exchange | undefined;
  #promptTokens = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #lastOutputAt: number | undefined;

  constructor(readonly services: Services, readonly target: Target, task: string | undefined) {
    this.#leaveEndpoint = services.load.enter(target.endpoint.name, task);
  }

  get isReserved(): boolean {
    return this.reservation !== undefined;
  }

  send(request: UpstreamRequest, { promptTokens, streaming }: { promptTokens: number; streaming: boolean }): Exchange {
    const { timeout = DEFAULT_TIMEOUT_SECONDS, first_token_timeout = timeout } = this.target.endpoint.quirks;
    this.#promptTokens = promptTokens;
    // A reply that is not streamed shows nothing until it is whole.
    this.#watch(streaming ? first_token_timeout : timeout, timeout);
    return this.#exchange = this.services.transport(request);
  }

  /** Starts the silence limit again. It only notes the time, as it is called for every event. */
  sawOutput(): void {
    this.#lastOutputAt = performance.now();
  }

  #watch(seconds: number, silenceLimit: number): void {
    this.#timer = setTimeout(() => {
      const left = this.#lastOutputAt === undefined
        ? 0
        : silenceLimit - (performance.now() - this.#lastOutputAt) / 1000;
      if (left > 0) return this.#watch(left, silenceLimit);
      this.timedOutAfter = this.#lastOutputAt === undefined ? seconds : silenceLimit;
      this.cancel();
    }, Math.min(seconds * 1000, 2 ** 31 - 1));
  }

  /** The tokens that the call used, once it has been sent. */
  usage(): ReturnType<Meter["usage"]> | undefined {
    return this.#exchange ? this.meter.usage(this.#promptTokens) : undefined;
  }

  /** All that the call is billed for, once it has been sent. That can be more than the conversation's own tokens. */
  async bill(): Promise<Bill | undefined> {
    const usage = this.usage();
    if (!usage) return undefined;
    const { passes = [usage], searches, serviceTier, usd } = this.meter;
    const { endpoints } = this.meter.passes ? await this.services.registry.current() : EMPTY_REGISTRY;
    const priceOf = (name: string): Price | undefined => endpoints.find(({ model }) => model === name)?.price;
    const cost = billOf({ passes, searches, serviceTier, usd }, this.target.endpoint.price, priceOf);
    return { ...totalOf(passes), estimated: usage.estimated, usd: cost };
  }

  /**
   * Ends a try that did not serve its caller to the end. If the endpoint may bill for more than it reported, the spend
   * caps are charged for that, and the result is true.
   */
  async forfeitIfOwed(): Promise<boolean> {
    const { reservation, meter } = this;
    if (!reservation?.terms.claim || !this.#exchange) return false;
    const isOwed = this.hasAnswered ? meter.breakdown !== undefined : await this.#exchange.wasSent();
    if (isOwed) await reservation.forfeit(meter);
    return isOwed;
  }

  stop(refusal: Refusal): void {
    this.stoppedFor = refusal;
    this.cancel();
  }

  cancel(): void {
    this.isCancelled = true;
    this.#exchange?.cancel();
    this.onCancel?.();
  }

  close(): void {
    clearTimeout(this.#timer);
    this.reservation?.stopRenewing();
    if (this.meter.finished) this.#exchange?.release();
    else this.cancel();
    this.#leaveEndpoint();
  }
}

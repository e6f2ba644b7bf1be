import { messageOf } from "../../base/errors.ts";
import type { Target } from "../../fleet/routing.ts";
import { type CallIdentity, type CallRecord, recordCall, type Said } from "../../ledger/calls.ts";
import { claimOf, claimOfMessage } from "../../rules/claim.ts";
import { extractFooter } from "../../rules/footer.ts";
import { haltAfter } from "../../rules/task-state.ts";
import type { Meter } from "../../wire/meter.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { type CallVerdict, Refusal } from "../../wire/refusal.ts";
import type { Repairs } from "../../wire/repair/index.ts";
import { asRefusal } from "../errors.ts";
import type { RequestScope, Services } from "../services.ts";
import type { Bill, UpstreamCall } from "./upstream-call.ts";

const NOTHING_USED = { input: 0, cached: 0, output: 0, estimated: false };

/** One model call, from its arrival to its one ledger row and one log line. */
export class Call {
  readonly at: number;
  readonly id = Math.floor(Math.random() * 2 ** 48);
  task: string | undefined;
  /** The task is only an agent's session. */
  isSession = false;
  isSubagent = false;
  /** The key whose caps apply. */
  account: string | undefined;
  /** Past the access check. Anyone else is logged, but cannot make the ledger grow. */
  isAdmitted = false;
  requested = "";
  /** The endpoint last chosen, and why it was that one. */
  target: Target | undefined;
  verdict: CallVerdict = "ok";
  /** What translation could not carry and the caller can do without, each safe in a header. */
  dropped: string[] = [];
  /** Of the tool calls in the reply. */
  repairs: Partial<Repairs> = {};
  /** The stay at an endpoint that is still open. */
  upstream: UpstreamCall | undefined;
  /** The request's history ends in a loop that is new. */
  looped = false;
  hasLeft = false;
  stopHeartbeat: (() => void) | undefined;
  readonly #start = performance.now();
  #ended: (() => void) | undefined;

  constructor(readonly services: Services, readonly protocol: Protocol, readonly scope: RequestScope) {
    this.at = services.now();
  }

  /** The time by a clock that is not set again while the call lasts, so that its waits and its duration stay true. */
  now = (): number => this.at + Math.round(performance.now() - this.#start);

  /** Ties the call to its caller's connection. It is still recorded if they go. */
  watch(signal: AbortSignal): void {
    this.scope.defer(new Promise<void>((resolve) => this.#ended = resolve));
    signal.addEventListener("abort", () => this.leave());
  }

  leave(): void {
    this.hasLeft = true;
    this.upstream?.cancel();
  }

  throwIfLeft(): void {
    if (this.hasLeft) throw callerLeft();
  }

  identity(): CallIdentity {
    const { at, id, task, account, requested, target } = this;
    const place = { endpoint: target?.endpoint.name ?? "", model: target?.model ?? "", tier: target?.tier ?? "" };
    return { at, id, task_id: task ?? null, key_id: account ?? null, requested, ...place };
  }

  placeHeaders(): Record<string, string> {
    const headers: Record<string, string> = this.target
      ? { "x-anchor-endpoint": this.target.endpoint.name, "x-anchor-tier": this.target.tier }
      : {};
    if (this.dropped.length > 0) headers["x-anchor-dropped"] = this.dropped.join(", ");
    return headers;
  }

  /** Records a served call. Throws if the ledger must have it and cannot take it. */
  finish(): Promise<void> {
    return this.#end(200, this.verdict);
  }

  /** Records a call that ended any other way, and gives what to tell the caller. */
  async fail(error: unknown): Promise<Refusal> {
    const refusal = this.hasLeft ? callerLeft() : asRefusal(error, this.services.log);
    const verdict = refusal.verdict ?? (this.hasLeft ? "cancelled" : "error");
    // The refusal matters more to the caller than a ledger fault, which `#end` has logged.
    await this.#end(refusal.status, verdict, refusal).catch(() => {});
    return refusal;
  }

  /** What the call's own row is charged. A forfeit has another, which the ledger keeps for later if it must. */
  async #bill(isServed: boolean): Promise<Bill> {
    const { upstream, target } = this;
    const isForfeit = !isServed && await upstream?.forfeitIfOwed().catch(() => true);
    return (isForfeit ? undefined : await upstream?.bill()) ??
      { ...NOTHING_USED, usd: target?.endpoint.price ? 0 : null };
  }

  async #end(status: number, verdict: string, refusal?: Refusal): Promise<void> {
    const ended = this.#ended;
    if (!ended) return;
    this.#ended = undefined;
    this.stopHeartbeat?.();
    const { services, upstream, task } = this;
    const record: CallRecord = Object.assign(this.identity(), await this.#bill(status === 200), {
      verdict,
      status,
      ms: this.now() - this.at,
    });
    services.log(logLine(this, record, refusal?.code));
    if (!this.isAdmitted) return ended();

    const recorded = recordCall(services.ledger, record, {
      said: task && upstream ? claimIn(upstream.meter, this) : undefined,
      isReserved: upstream?.isReserved,
      repairs: this.repairs,
      refusal: refusal && { code: refusal.code, halt: haltAfter(refusal, this.target?.endpoint.name) },
      looped: this.looped,
    });
    recorded.catch((error) => services.log(`call not recorded yet: ${messageOf(error)}`)).then(ended);
    try {
      // Nothing is enforced on a call with no task and no key, so it need not wait for the commit.
      if (task || this.account) await recorded;
    } finally {
      upstream?.close();
    }
  }
}

/** A footer counts wherever it stands. Other words count only in a reply that ends the turn. */
function claimIn({ text, finished, calledTool }: Meter, { isSubagent, repairs }: Call): Said | undefined {
  const { footer } = extractFooter(text);
  if (footer) return { claimed: claimOf(footer), footer: footer.text };
  const endsTurn = finished && !calledTool && !repairs.written_call;
  return endsTurn && !isSubagent ? { claimed: claimOfMessage(text), footer: null } : undefined;
}

function callerLeft(): Refusal {
  return new Refusal({ status: 499, code: "cancelled", message: "The caller closed the connection." });
}

/**
 * The call's line in the log. Metadata only. Text that a caller chose is quoted, so that it cannot forge a field or a
 * line.
 */
function logLine({ protocol, dropped, repairs }: Call, record: CallRecord, code: string | undefined): string {
  const { at, status, verdict, task_id, key_id, requested, endpoint, input, output, estimated, usd, ms } = record;
  let line = `${new Date(at).toISOString()} ${protocol.name} ${status} ${verdict} model=${JSON.stringify(requested)}`;
  if (endpoint) line += ` endpoint=${endpoint}`;
  if (task_id) line += ` task=${JSON.stringify(task_id)}`;
  if (key_id) line += ` key=${key_id}`;
  if (code) line += ` code=${code}`;
  if (input > 0) line += ` in=${input} out=${output}${estimated ? " estimated" : ""}`;
  if (usd) line += ` usd=${usd.toFixed(6)}`;
  if (dropped.length > 0) line += ` dropped=${JSON.stringify(dropped.join(",").slice(0, 200))}`;
  const repaired = Object.values(repairs).reduce((sum, count) => sum + count, 0);
  if (repaired > 0) line += ` repairs=${repaired}`;
  return `${line} ms=${ms}`;
}

import type { Route, Target } from "./routing.ts";

/** How long an endpoint that other processes have filled is left alone before the ledger is asked again. */
const FULL_FOR_MS = 250;

/** Calls in flight in this process, for spreading load. The ledger has the last word on `max_in_flight`. */
export class Load {
  readonly #inFlight = new Map<string, number>();
  readonly #lastUsed = new Map<string, number>();
  readonly #tasks = new Map<string, { endpoint: string; calls: number }>();
  readonly #fullUntil = new Map<string, number>();
  /** Calls that wait for room under a spend cap, by the key or task that has the cap. */
  readonly waiting = new Map<string, number>();
  #turn = 0;

  inFlight(endpoint: string): number {
    return this.#inFlight.get(endpoint) ?? 0;
  }

  isFull({ endpoint }: Target): boolean {
    const { name, max_in_flight } = endpoint;
    if (max_in_flight === undefined) return false;
    return this.inFlight(name) >= max_in_flight || performance.now() < (this.#fullUntil.get(name) ?? 0);
  }

  noteFull(endpoint: string): void {
    this.#fullUntil.set(endpoint, performance.now() + FULL_FOR_MS);
  }

  /** Where the task's open calls are. The ledger learns that only when one of them ends. */
  endpointOf(task: string): string | undefined {
    return this.#tasks.get(task)?.endpoint;
  }

  /** The route's targets, each once, with the least busy first inside each group. */
  order(groups: Route["preferred"]): Target[] {
    const lastUsed = ({ endpoint }: Target): number => this.#lastUsed.get(endpoint.name) ?? 0;
    const byLoad = (a: Target, b: Target): number =>
      this.inFlight(a.endpoint.name) - this.inFlight(b.endpoint.name) || lastUsed(a) - lastUsed(b);
    const ordered: Target[] = [];
    for (const group of groups) {
      for (const target of group.length > 1 ? group.toSorted(byLoad) : group) {
        if (!ordered.some(({ endpoint }) => endpoint === target.endpoint)) ordered.push(target);
      }
    }
    return ordered;
  }

  /** Takes a place on the endpoint, and returns the function that gives it back. */
  enter(endpoint: string, task: string | undefined): () => void {
    this.#inFlight.set(endpoint, this.inFlight(endpoint) + 1);
    this.#lastUsed.set(endpoint, ++this.#turn);
    if (task) this.#tasks.set(task, { endpoint, calls: (this.#tasks.get(task)?.calls ?? 0) + 1 });
    return () => {
      this.#inFlight.set(endpoint, this.inFlight(endpoint) - 1);
      if (task && --this.#tasks.get(task)!.calls === 0) this.#tasks.delete(task);
    };
  }
}

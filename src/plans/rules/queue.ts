// The order in which plans are taken, and what keeps one from being taken.
import { type Headers, VALUES } from "./headers.ts";
import { branchNameOf, LANES, namesOf, pathOf, type PlanPlace } from "./lanes.ts";

export interface QueuedPlan extends PlanPlace {
  headers: Headers;
  modifiedAt: number;
}

export function inQueueOrder(a: QueuedPlan, b: QueuedPlan): number {
  return LANES.indexOf(a.lane) - LANES.indexOf(b.lane) ||
    a.headers.priority - b.headers.priority ||
    VALUES.indexOf(a.headers.value) - VALUES.indexOf(b.headers.value) ||
    a.modifiedAt - b.modifiedAt ||
    (a.file.toLowerCase() < b.file.toLowerCase() ? -1 : 1);
}

/** What the plans of one board mean for each other. */
export class Queue {
  readonly #named: Map<string, PlanPlace[]>;
  readonly #onBranch: Map<string, PlanPlace[]>;
  readonly #cycles: Map<string, string[]>;

  /**
   * `onceCompleted` holds the names of plans that were completed and have since been deleted. `canBuildOn` tells the
   * open plans whose work has been handed in.
   */
  constructor(
    places: PlanPlace[],
    plans: QueuedPlan[],
    private readonly onceCompleted: Set<string>,
    private readonly canBuildOn: (place: PlanPlace) => boolean = () => false,
  ) {
    this.#named = new Map();
    for (const place of places) {
      for (const name of new Set(namesOf(place))) this.#named.set(name, [...this.#named.get(name) ?? [], place]);
    }
    this.#onBranch = Map.groupBy(places, branchKeyOf);
    this.#cycles = cyclesIn(new Map(plans.map(({ slug, headers }) => [slug.toLowerCase(), headers.dependsOn])));
  }

  /** Why no agent may take the plan now. */
  obstacles(plan: QueuedPlan): string[] {
    const { assignee } = plan.headers;
    const waits = this.openDependencies(plan).filter((place) => !this.canBuildOn(place)).map(waitsFor);
    return [...assignee ? [`is assigned to ${assignee}`] : [], ...this.faults(plan), ...waits];
  }

  /** The dependencies that are not completed. An open plan of that name outranks a completed one. */
  openDependencies({ headers }: QueuedPlan): PlanPlace[] {
    return headers.dependsOn.flatMap((name) => this.#named.get(name)?.find(({ lane }) => lane !== "completed") ?? []);
  }

  /** The obstacles that no amount of work on other plans would clear. */
  faults(plan: QueuedPlan): string[] {
    const cycle = this.#cycles.get(plan.slug.toLowerCase());
    // Approving either of two plans on one branch would merge the work of both.
    const twins = (this.#onBranch.get(branchKeyOf(plan)) ?? []).filter((other) => pathOf(other) !== pathOf(plan));
    return [
      ...twins.map(({ lane, file, slug }) =>
        `shares its ${slug === plan.slug ? "slug" : "branch"} with ${lane}/${file}`
      ),
      ...cycle ? [`is in a dependency cycle (${cycle.join(" → ")})`] : [],
      ...plan.headers.dependsOn.filter((needed) => !this.#named.has(needed) && !this.onceCompleted.has(needed))
        .map((needed) => `depends on "${needed}", which is no plan's slug`),
    ];
  }
}

export function waitsFor({ slug, lane }: PlanPlace): string {
  return `waits for ${slug} (${lane})`;
}

function branchKeyOf(place: PlanPlace): string {
  return branchNameOf(place).toLowerCase();
}

const MAX_CYCLE_SHOWN = 10;

/**
 * Finds dependency cycles. It keeps its own stack, because a chain of thousands of plans would overflow the call
 * stack.
 */
function cyclesIn(needs: Map<string, string[]>): Map<string, string[]> {
  const cycles = new Map<string, string[]>();
  const unexplored = new Map([...needs].map(([name, needed]) => [name, [...needed]]));
  for (const start of needs.keys()) {
    const path = [start];
    const onPath = new Set(path);
    for (let name = path.at(-1); name !== undefined; name = path.at(-1)) {
      const next = unexplored.get(name)?.pop();
      if (next === undefined) {
        path.pop();
        onPath.delete(name);
      } else if (!onPath.has(next)) {
        path.push(next);
        onPath.add(next);
      } else if (!cycles.has(name)) {
        const members = path.slice(path.lastIndexOf(next));
        const shown = members.length > MAX_CYCLE_SHOWN ? [...members.slice(0, MAX_CYCLE_SHOWN), "…"] : members;
        for (const member of members) cycles.set(member, [...shown, next]);
      }
    }
  }
  return cycles;
}

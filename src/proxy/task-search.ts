// Tasks by state, text, model and date. Each group of tasks gets its state from the same rule as a single task.
import type { Registry } from "../fleet/registry.ts";
import { ladderOf } from "../fleet/routing.ts";
import { DAY } from "../ledger/calls.ts";
import {
  countTasks,
  findTasks,
  readGroups,
  type Slice,
  type TaskSelection,
  type TaskTotals,
  totalTasks,
} from "../ledger/reads/task-search.ts";
import { isStopped } from "../rules/stop.ts";
import { NEEDS_PERSON, RUNNING_FOR_MS, stateOf, type TaskStateName } from "../rules/task-state.ts";
import type { TaskFilter, TaskSummary } from "./api.ts";
import type { Services } from "./services.ts";
import { summarizeTask } from "./task-views.ts";

export interface TaskQuery {
  states?: readonly TaskStateName[];
  /** Only tasks on which a model has failed twice. */
  stopped?: boolean;
  text?: string;
  model?: string;
  /** Of the task's last activity, in milliseconds. */
  from?: number;
  to?: number;
}

export type StateTotals = TaskTotals & { state: TaskStateName };

interface StateSlice extends Slice {
  state: TaskStateName;
  hasStoppedModel: boolean;
}

/** The filter of a page's form, or of the API. */
export function queryOf({ q, state, model, from, to }: TaskFilter): TaskQuery {
  return {
    states: state === "needs-person" ? NEEDS_PERSON : state && [state],
    text: q,
    model,
    from: from ? Date.parse(from) : undefined,
    to: to ? Date.parse(to) + DAY : undefined,
  };
}

/** The ledger's tasks as they stand at one moment. */
export class TaskSearch {
  private constructor(
    readonly services: Services,
    readonly registry: Registry,
    readonly now: number,
    readonly slices: StateSlice[],
  ) {}

  static async open(services: Services): Promise<TaskSearch> {
    const [registry, groups] = await Promise.all([services.registry.current(), readGroups(services.ledger)]);
    const now = services.now();
    const ladder = ladderOf(registry);
    const slices = groups.flatMap(({ key, ...facts }) => {
      const hasStoppedModel = facts.failures.some(({ model }) => isStopped(facts.failures, model));
      const [older, recent] = [false, true].map((isRecent) => stateOf({ ...facts, isRecent }, ladder).state);
      const whole = { key, hasStoppedModel, state: older!, from: 0, to: Number.MAX_SAFE_INTEGER };
      if (older === recent) return [whole];
      return [{ ...whole, to: now - RUNNING_FOR_MS }, { ...whole, state: recent!, from: now - RUNNING_FOR_MS }];
    });
    return new TaskSearch(services, registry, now, slices);
  }

  /** The most recently active first. */
  find(query: TaskQuery, page: { limit: number; offset?: number }): Promise<TaskSummary[]> {
    return this.#page(this.#search(query), page);
  }

  async count(query: TaskQuery): Promise<number> {
    const search = this.#search(query);
    if (search.slices.length === 0) return 0;
    return (await countTasks(this.services.ledger, search)).reduce((sum, count) => sum + count, 0);
  }

  /** A page, and the totals of all that match, in parts that each have one state. */
  async findWithTotals(
    query: TaskQuery,
    page: { limit: number; offset: number },
  ): Promise<{ tasks: TaskSummary[]; totals: StateTotals[] }> {
    const search = this.#search(query);
    const parts = (await totalTasks(this.services.ledger, search))
      .map(({ totals, found }, index) => ({ totals: { ...totals, state: search.slices[index]!.state }, found }))
      .filter(({ totals }) => totals.tasks > 0);
    const tasks = await this.#page({ ...search, slices: parts.map(({ found }) => found) }, page);
    return { tasks, totals: parts.map(({ totals }) => totals) };
  }

  async #page(search: TaskSelection, page: { limit: number; offset?: number }): Promise<TaskSummary[]> {
    const rows = await findTasks(this.services.ledger, search, page);
    return rows.map((row) => summarizeTask(row, this.registry, this.now));
  }

  #search(
    { states, stopped, text, model, from = 0, to = Infinity }: TaskQuery,
  ): Omit<TaskSelection, "slices"> & { slices: StateSlice[] } {
    const slices = this.slices
      .filter(({ state, hasStoppedModel }) => (!states || states.includes(state)) && (!stopped || hasStoppedModel))
      .map((slice) => ({ ...slice, from: Math.max(slice.from, from), to: Math.min(slice.to, to) }));
    return { slices, text, model };
  }
}

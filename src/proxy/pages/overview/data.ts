import { DAY } from "../../../ledger/calls.ts";
import { readCooldowns } from "../../../ledger/cooldowns.ts";
import { type DayUsage, readDailyUsage, readLastCalls } from "../../../ledger/reads/activity.ts";
import type { FitnessReport } from "../../../rules/fitness/shape.ts";
import type { TaskSummary } from "../../api.ts";
import { readFitness } from "../../routes/fitness.ts";
import { type Present, readPresent } from "../../routes/status.ts";
import type { Services } from "../../services.ts";
import { TaskSearch } from "../../task-search.ts";
import type { FleetState } from "./endpoints.ts";

export const PERIOD_DAYS = [7, 30, 90];
const RECENT_TASKS = 8;
const MODELS_CHARTED = 5;

export interface Overview extends Present {
  now: number;
  /** The period, in days of 24 hours that end now, as `anchor fitness --since` counts them. Absent for all time. */
  days: number | undefined;
  fitness: FitnessReport;
  usage: DayUsage[];
  fleet: FleetState;
  recent: TaskSummary[];
  /** Calls that this instance is serving now, with a task or not. */
  inFlight: { endpoint: string; calls: number }[];
  registryFile: string | undefined;
  /** The registry is `--upstream`, to which nothing can be added. */
  isFleetFixed: boolean;
}

export async function readOverview(services: Services, period: string | undefined): Promise<Overview> {
  const { ledger, load, registry: store } = services;
  const search = await TaskSearch.open(services);
  const { now, registry: { endpoints } } = search;
  const days = PERIOD_DAYS.find((days) => String(days) === period);
  const since = days && now - days * DAY;

  const [present, recent, fitness, usage, lastCalls, cooldowns] = await Promise.all([
    readPresent(search),
    search.find({}, { limit: RECENT_TASKS }),
    readFitness(services, { since }),
    readDailyUsage(ledger, { since: since ?? 0, now }, MODELS_CHARTED),
    readLastCalls(ledger),
    // Those that have run out too: an endpoint that was down is not up again until it has answered.
    readCooldowns(ledger, 0),
  ]);
  return {
    ...present,
    now,
    days,
    fitness,
    usage,
    fleet: { endpoints, lastCalls, cooldowns },
    recent,
    inFlight: endpoints.map(({ name }) => ({ endpoint: name, calls: load.inFlight(name) })).filter(({ calls }) =>
      calls
    ),
    registryFile: store.file,
    isFleetFixed: !store.file && !store.save,
  };
}

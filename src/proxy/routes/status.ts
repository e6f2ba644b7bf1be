import * as z from "zod";
import { readLastOutcomes } from "../../ledger/outcomes.ts";
import { readTierUsage } from "../../ledger/reads/activity.ts";
import { type FitnessReport, fitnessShape, type ModelFitness } from "../../rules/fitness/shape.ts";
import { parseSince } from "../../rules/fitness/since.ts";
import { type Spent, sumSpent } from "../../rules/spend.ts";
import { NEEDS_PERSON, PASSING } from "../../rules/task-state.ts";
import { isTier, rankOf, RUNGS } from "../../rules/tiers.ts";
import { outcomeView, taskSummary } from "../api.ts";
import { type ApiRoute, route } from "../route.ts";
import { type TaskQuery, TaskSearch } from "../task-search.ts";
import { viewOutcomes } from "../task-views.ts";
import { readFitness } from "./fitness.ts";

const TASKS_LISTED = 10;

const taskSection = z.object({
  count: z.int(),
  tasks: z.array(taskSummary.extend({ last_outcome: outcomeView.nullable() })).describe(`The latest ${TASKS_LISTED}`),
});

const tierStatus = z.object({
  tier: z.string(),
  attempts: z.int(),
  passed: z.int(),
  unproven: z.int().describe("Of those that passed"),
  failed: z.int(),
  weakened: z.int().describe("Of those that failed"),
  loops: z.int().describe("Of those that failed"),
  blocked: z.int(),
  spent_tokens: z.int().describe("Of every call, in an attempt or not"),
  spent_usd: z.number(),
  unpriced_tokens: z.int(),
});

const ledgerStatus = z.object({
  since: z.number().describe("Seconds since the epoch. It limits `passed`, `tiers` and `cost`"),
  needs_person: taskSection,
  running: taskSection,
  escalating: taskSection,
  passed: taskSection,
  tiers: z.array(tierStatus).describe("The weakest first"),
  cost: fitnessShape.shape.cost,
});

export type TaskSection = z.output<typeof taskSection>;
export type TierStatus = z.output<typeof tierStatus>;
export type LedgerStatus = z.output<typeof ledgerStatus>;

export const statusRoutes: ApiRoute[] = [
  route({
    method: "GET",
    path: "/status",
    summary: "What needs a person, what is running, what passed, and what it cost",
    access: "runner",
    query: z.strictObject({ since: z.string().default("24h").describe("As for /fitness-report") }),
    response: ledgerStatus,
    async handle({ services, query }) {
      const search = await TaskSearch.open(services);
      const since = parseSince(query.since, search.now);
      const [present, passed, fitness, usage] = await Promise.all([
        readPresent(search),
        readSection(search, { states: PASSING, from: since }),
        readFitness(services, { since }),
        readTierUsage(services.ledger, { since, now: search.now }),
      ]);
      return { since: since / 1000, ...present, passed, tiers: byTier(fitness, usage), cost: fitness.cost };
    },
  }),
];

export type Present = Pick<LedgerStatus, "needs_person" | "running" | "escalating">;

/** The part of the status that no period limits. */
export async function readPresent(search: TaskSearch): Promise<Present> {
  const [needs_person, running, escalating] = await Promise.all([
    readSection(search, { states: NEEDS_PERSON }),
    readSection(search, { states: ["running"] }),
    readSection(search, { states: ["escalating"] }),
  ]);
  return { needs_person, running, escalating };
}

async function readSection(search: TaskSearch, query: TaskQuery): Promise<TaskSection> {
  const [count, tasks] = await Promise.all([search.count(query), search.find(query, { limit: TASKS_LISTED })]);
  if (tasks.length === 0) return { count, tasks: [] };
  const rows = await readLastOutcomes(search.services.ledger, tasks.map(({ task_id }) => task_id));
  const last = new Map((await viewOutcomes(rows)).map((outcome, index) => [rows[index]!.task_id, outcome]));
  return { count, tasks: tasks.map((task) => ({ ...task, last_outcome: last.get(task.task_id) ?? null })) };
}

function byTier({ models }: FitnessReport, usage: (Spent & { tier: string })[]): TierStatus[] {
  const height = (tier: string): number => isTier(tier) ? rankOf(tier) : RUNGS.length;
  const tiers = [...new Set([...models, ...usage].map(({ tier }) => tier))].sort((a, b) => height(a) - height(b));
  return tiers.map((tier) => {
    const own = models.filter((entry) => entry.tier === tier);
    const sum = (field: keyof ModelFitness): number => own.reduce((total, entry) => total + Number(entry[field]), 0);
    return {
      tier,
      attempts: sum("n"),
      passed: sum("passed"),
      unproven: sum("unproven"),
      failed: sum("checked") - sum("passed"),
      weakened: sum("weakened"),
      loops: sum("loops"),
      blocked: sum("blocked"),
      ...sumSpent(usage.filter((used) => used.tier === tier)),
    };
  });
}

// Sorts the ledger's tasks, the runs' records and the plans into what "anchor status" lists.
import { relative } from "node:path";
import { shellQuote } from "../../base/shell.ts";
import { placeOf } from "../../plans/rules/lanes.ts";
import type { BoardView } from "../../plans/view.ts";
import type { LedgerStatus, TaskSection } from "../../proxy/routes/status.ts";
import { SESSION_PREFIX } from "../../rules/session.ts";
import { formatSpend } from "../../rules/spend.ts";
import { NEEDS_PERSON } from "../../rules/task-state.ts";
import type { EndedRun } from "./recent-runs.ts";
import { statOf } from "../../system/files.ts";

export interface StatusItem {
  kind: "session" | "task" | "run" | "plan";
  id: string;
  title: string | null;
  /** A task's state, a run's cause or status, or a plan's lane. */
  state: string;
  reason: string;
  /** Seconds since the epoch. */
  at: number | null;
  spend: string | null;
  next_command: string | null;
}

export interface StatusList {
  items: StatusItem[];
  /** How many older tasks are left out. */
  more: number;
}

export interface ProjectStatus extends Pick<LedgerStatus, "since" | "tiers" | "cost"> {
  needs_person: StatusList;
  running: StatusList;
  escalating: StatusList;
  review: StatusList;
  passed: StatusList;
}

type Task = TaskSection["tasks"][number];
type Plan = BoardView["plans"][number];

export function gatherStatus(
  { ledger, plans: board, runs }: { ledger: LedgerStatus; plans: BoardView | undefined; runs: EndedRun[] },
): ProjectStatus {
  const plans = board?.plans ?? [];
  const isHeld = ({ claim }: Plan): boolean => Boolean(claim && !claim.expired);
  const inReview = plans.filter(({ lane }) => lane === "review-needed");
  const stuck = plans.filter((plan) => plan.lane !== "review-needed" && !isHeld(plan));

  const told = new Set([...ledger.needs_person.tasks, ...ledger.running.tasks].map(({ task_id }) => task_id));
  // A plan that a worker took has moved since, and its lane says how its run ended.
  const ownRuns = runs.filter(({ file }) => !file || (statOf(file) && placeOf(file)?.lane !== "in-progress"));
  const passedRuns = ownRuns.filter(({ status }) => status === "passed");
  const haltedRuns = ownRuns.filter(({ status, tasks }) => status !== "passed" && !tasks.some((id) => told.has(id)));
  const stepsOfPassed = new Set(runs.flatMap(({ status, tasks }) => status === "passed" ? tasks : []));
  const passed = listOf(ledger.passed);
  // A parked plan carries its model's question. A stop is still listed, as it needs a reset of its own.
  const isParkedQuestion = ({ id, state }: StatusItem): boolean =>
    state === "blocked" && stuck.some(({ slug, lane }) => lane !== "in-progress" && id.startsWith(`${slug}:`));
  const waiting = listOf(ledger.needs_person, [
    ...haltedRuns.map(runItem),
    ...stuck.map(planItem),
    ...board?.unreadable.map(unreadableItem) ?? [],
  ]);

  return {
    needs_person: { ...waiting, items: waiting.items.filter((item) => !isParkedQuestion(item)) },
    running: listOf(ledger.running, plans.filter(isHeld).map(planItem)),
    escalating: listOf(ledger.escalating),
    review: { items: inReview.map(planItem), more: 0 },
    passed: {
      ...passed,
      items: [...passedRuns.map(runItem), ...passed.items.filter(({ id }) => !stepsOfPassed.has(id))],
    },
    since: ledger.since,
    tiers: ledger.tiers,
    cost: ledger.cost,
  };
}

function listOf({ count, tasks }: TaskSection, others: StatusItem[] = []): StatusList {
  return { items: [...tasks.map(taskItem), ...others], more: Math.max(0, count - tasks.length) };
}

function taskItem(task: Task): StatusItem {
  const { task_id: id, title, state, updated_at: at } = task;
  return {
    kind: id.startsWith(SESSION_PREFIX) ? "session" : "task",
    id,
    title,
    state,
    reason: [task.reason, detailOf(task)].filter(Boolean).join(" "),
    at,
    spend: task.spent_tokens > 0 ? formatSpend(task, task.cap_usd) : null,
    next_command: commandFor(task),
  };
}

/** What the last outcome adds: the failure, a blocked model's question, or why the check cannot run. */
function detailOf({ state, last_outcome: last }: Task): string | null | undefined {
  if (state === "stopped") return last?.failure && `Last failure: ${last.failure}.`;
  return state === "blocked" || state === "cannot-check" ? last?.evidence : undefined;
}

function commandFor({ task_id, state, halt, cap_tokens, cap_usd }: Task): string | null {
  if (state === "halted" && (halt?.cause === "credentials" || halt?.cause === "endpoint")) return "anchor doctor";
  if (halt?.cause === "spend-cap" && cap_tokens === null && cap_usd === null) return "anchor keys list";
  return NEEDS_PERSON.includes(state) || state === "escalating" ? `anchor task show ${shellQuote(task_id)}` : null;
}

function runItem({ name, status, cause, message, file, record, ended_at }: EndedRun): StatusItem {
  const here = (path: string): string => relative(Deno.cwd(), path);
  // A draft that the planner wrote runs only by its goal, which the record does not keep.
  const again = file && placeOf(file)?.lane !== "drafts" ? `anchor run ${shellQuote(here(file))}` : undefined;
  return {
    kind: "run",
    id: name,
    title: file && here(file),
    state: cause ?? status,
    reason: message,
    at: ended_at,
    spend: null,
    next_command: status === "passed" ? null : again ?? `less ${shellQuote(here(record))}`,
  };
}

function planItem({ slug, title, lane, reason, claim }: Plan): StatusItem {
  const item = { kind: "plan", id: slug, title, state: lane, at: null, spend: null } as const;
  const name = shellQuote(slug);
  if (lane === "review-needed") {
    return { ...item, reason: reason ?? "Its checks passed.", next_command: `anchor review ${name}` };
  }
  if (lane !== "in-progress") {
    return {
      ...item,
      reason: reason ?? "It was set aside with no note.",
      next_command: `anchor work ${name} --release`,
    };
  }
  if (claim && !claim.expired) return { ...item, reason: `${claim.agent_id} holds it.`, next_command: null };
  const why = claim ? `${claim.agent_id}'s claim has expired.` : "Nobody holds it.";
  return { ...item, reason: why, next_command: `anchor work ${name} --recover` };
}

function unreadableItem({ path, error }: BoardView["unreadable"][number]): StatusItem {
  const next_command = "anchor plans check";
  return {
    kind: "plan",
    id: path,
    title: null,
    state: "unreadable",
    reason: error,
    at: null,
    spend: null,
    next_command,
  };
}

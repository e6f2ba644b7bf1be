// The plans of a project as they stand, read once. Git is called at most once, however many there are.
import { AnchorError, messageOf } from "../base/errors.ts";
import { preferredOrchestrator } from "../system/conventions.ts";
import { statOf } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { handedInHead } from "./record.ts";
import { misfit, type Worker } from "./rules/fit.ts";
import { headersOf } from "./rules/headers.ts";
import { type Lane, namesOf, pathOf, placeOf, type PlanPlace } from "./rules/lanes.ts";
import type { Plan } from "./rules/plan.ts";
import { inQueueOrder, Queue, type QueuedPlan } from "./rules/queue.ts";
import { fileOf, listPlans, loadPlan, locked } from "./store.ts";

export interface BoardPlan extends QueuedPlan {
  title: string | undefined;
}

export interface Board {
  places: PlanPlace[];
  /** The plans that were read, in the order of the queue. */
  plans: BoardPlan[];
  unreadable: (PlanPlace & { error: string })[];
  queue: Queue;
  orchestrator: string | undefined;
}

/** Lists every plan, and reads those that `toRead` picks. Only `onRead` sees more than their headers. */
export async function readBoard(
  root: string,
  toRead: (places: PlanPlace[]) => PlanPlace[],
  onRead?: (place: BoardPlan, plan: Plan) => void,
): Promise<Board> {
  const places = await locked(root, () => listPlans(root));
  const plans: BoardPlan[] = [];
  const unreadable: Board["unreadable"] = [];
  const known = new Set(places.flatMap(namesOf));
  let history: Promise<string[]> | undefined;
  for (const place of toRead(places)) {
    try {
      const info = Deno.statSync(fileOf(root, place));
      const plan = loadPlan(root, place, info);
      const read = { ...place, title: plan.title, headers: headersOf(plan), modifiedAt: info.mtime?.getTime() ?? 0 };
      onRead?.(read, plan);
      plans.push(read);
      // Git searches while the rest are read.
      if (read.headers.dependsOn.some((name) => !known.has(name))) history ??= onceCompleted(root);
    } catch (error) {
      if (error instanceof Deno.errors.NotFound && !isLink(fileOf(root, place))) continue;
      const cause = messageOf(error);
      unreadable.push({ ...place, error: error instanceof AnchorError ? cause : `${pathOf(place)}: ${cause}` });
    }
  }
  plans.sort(inQueueOrder);
  const queue = new Queue(places, plans, new Set(await history), (place) => Boolean(handedInHead(root, place)));
  return { places, plans, unreadable, queue, orchestrator: preferredOrchestrator(root) };
}

export function inLanes(lanes: readonly Lane[]): (places: PlanPlace[]) => PlanPlace[] {
  return (places) => places.filter(({ lane }) => lanes.includes(lane));
}

/** Why a worker, or with none given any agent, would pass over a plan. Empty when it is eligible. */
export function reasonsAgainst({ queue, orchestrator }: Board, plan: BoardPlan, worker: Worker | undefined): string[] {
  const unfit = worker && misfit(worker, plan.headers.preferredModels, orchestrator);
  return [...queue.obstacles(plan), ...unfit ? [unfit] : []];
}

/**
 * Whether the path is a symbolic link. A file that is gone was moved by another worker. A link that leads nowhere is a
 * fault.
 */
function isLink(path: string): boolean {
  return statOf(path, Deno.lstatSync)?.isSymlink ?? false;
}

/**
 * The names of the plans that git's history has ever had in completed/. Outside a repository there is no history, and
 * git prints nothing.
 */
async function onceCompleted(root: string): Promise<string[]> {
  const log = ["log", "--all", "-z", "--no-renames", "--diff-filter=A", "--name-only", "--format="];
  const { stdout } = await tryGit(root, [...log, "--", ".plans/completed"]);
  return stdout.split("\0").flatMap((path) => placeOf(path) ?? []).flatMap(namesOf);
}

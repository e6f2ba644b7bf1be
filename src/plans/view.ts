// The board as `anchor plans` and the MCP server report it.
import { formatTime } from "../base/format.ts";
import { type Board, type BoardPlan, inLanes, readBoard, reasonsAgainst } from "./board.ts";
import { claimIn, hasExpired, type PlanClaim, readRecord } from "./record.ts";
import type { Worker } from "./rules/fit.ts";
import { isReady, type Lane, OPEN_LANES, pathOf, type PlanPlace } from "./rules/lanes.ts";
import { whyParked } from "./rules/notes.ts";
import { waitsFor } from "./rules/queue.ts";

interface PlanView {
  slug: string;
  lane: Lane;
  path: string;
  title: string | null;
  private: boolean;
  priority: string;
  value: string;
  preferred_models: string[];
  assignee: string | null;
  depends_on: string[];
  /** Like `reasons`, only in a ready lane. */
  eligible?: boolean;
  reasons?: string[];
  /** Why it is parked, what stands against merging it, or why the last claim of it fell through. */
  reason: string | null;
  /** Only in progress, where it is null if nobody holds the plan. */
  claim?: PlanClaim & { expired: boolean } | null;
}

export interface BoardView {
  root: string;
  plans: PlanView[];
  unreadable: { path: string; error: string }[];
  completed: number;
}

export async function viewBoard(
  root: string,
  { worker, lanes = OPEN_LANES }: { worker?: Worker; lanes?: readonly Lane[] },
): Promise<BoardView> {
  const parked = new Map<PlanPlace, string | undefined>();
  const board = await readBoard(root, inLanes(lanes), (place, plan) => {
    if (place.lane === "ambiguous" || place.lane === "blocked") parked.set(place, whyParked(plan));
  });
  const plans = board.plans.map((plan): PlanView => {
    const { slug, lane, headers } = plan;
    const reasons = isReady(lane) ? reasonsAgainst(board, plan, worker) : undefined;
    const claim = lane === "in-progress" ? claimIn(readRecord(root, plan)) ?? null : undefined;
    return {
      slug,
      lane,
      path: pathOf(plan),
      title: plan.title ?? null,
      private: plan.isPrivate,
      priority: `P${headers.priority}`,
      value: headers.value,
      preferred_models: headers.preferredModels,
      assignee: headers.assignee ?? null,
      depends_on: headers.dependsOn,
      ...reasons && { eligible: reasons.length === 0, reasons },
      reason: parked.get(plan) ?? whyHeldUp(root, board, plan) ?? null,
      claim: claim && { ...claim, expired: hasExpired(claim) },
    };
  });
  return {
    root,
    plans,
    unreadable: board.unreadable.map((plan) => ({ path: pathOf(plan), error: plan.error })),
    completed: inLanes(["completed"])(board.places).length,
  };
}

function whyHeldUp(root: string, { queue }: Board, plan: BoardPlan): string | undefined {
  if (isReady(plan.lane)) return readRecord(root, plan).passed_over;
  if (plan.lane !== "review-needed") return undefined;
  const { merge_failures, verification } = readRecord(root, plan);
  const { verdict, findings } = verification?.critic ?? {};
  const objection = verdict === "REVISE" || verdict === "ESCALATE" ? [`the critic says ${verdict}: ${findings}`] : [];
  const failure = merge_failures?.[0]?.evidence ?? [];
  return [queue.openDependencies(plan).map(waitsFor), failure, objection].flat().join("; ") || undefined;
}

/** Whether a plan can be taken, who has it, or what holds it up, on one line. With none of these, its title. */
export function availabilityOf({ slug, title, reasons, reason, claim }: PlanView): string {
  const brief = reason?.replace(/\s+/g, " ").replace(/(?<=^.{200}).+/u, "…");
  if (reasons?.length) return `not eligible: ${reasons.join("; ")}`;
  if (reasons) return brief ? `last passed over: ${brief}` : "eligible";
  if (claim === undefined) return brief ?? title ?? "";
  const recover = `take it over with "anchor work ${slug} --recover"`;
  if (!claim) return `nobody holds it; ${recover}`;
  const time = formatTime(claim.expires_at);
  return claim.expired ? `${claim.agent_id}'s claim expired ${time}; ${recover}` : `${claim.agent_id} until ${time}`;
}

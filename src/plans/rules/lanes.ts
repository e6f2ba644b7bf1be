// A plan's folder is its only state. Every command that moves one asks the table here.
import { AnchorError } from "../../base/errors.ts";

export const LANES = [
  "drafts",
  "bugs",
  "features",
  "in-progress",
  "ambiguous",
  "blocked",
  "review-needed",
  "completed",
] as const;
export type Lane = (typeof LANES)[number];

export const OPEN_LANES: Lane[] = LANES.filter((lane) => lane !== "completed");

/** In the order that work is taken. */
export const READY_LANES = ["bugs", "features"] as const;
export type ReadyLane = (typeof READY_LANES)[number];

export const PARKED_LANES = ["ambiguous", "blocked"] as const;
export type ParkedLane = (typeof PARKED_LANES)[number];

export function isReady(lane: Lane): lane is ReadyLane {
  return READY_LANES.some((ready) => ready === lane);
}

export function mayExecute(lane: Lane): boolean {
  return isReady(lane) || lane === "in-progress";
}

/** A `holder` is the worker that has the plan's claim. An `operator` is a person, or passes on a person's answer. */
export type Actor = "worker" | "holder" | "operator";

const MOVES: { from: readonly Lane[]; to: readonly Lane[]; by: readonly Actor[] }[] = [
  { from: ["drafts"], to: READY_LANES, by: ["operator"] },
  { from: READY_LANES, to: ["in-progress", ...PARKED_LANES], by: ["worker"] },
  { from: ["in-progress"], to: [...READY_LANES, ...PARKED_LANES, "review-needed"], by: ["holder"] },
  { from: PARKED_LANES, to: READY_LANES, by: ["worker"] },
  { from: ["review-needed"], to: [...READY_LANES, "completed"], by: ["operator"] },
];

const ACTOR_NAMES: Record<Actor, string> = { worker: "a worker", holder: "its holder", operator: "the operator" };

export function assertMove(slug: string, { from, to, by }: { from: Lane; to: Lane; by: Actor }): void {
  const moves = MOVES.filter((move) => move.from.includes(from));
  const actors = moves.find((move) => move.to.includes(to))?.by;
  if (actors?.includes(by)) return;
  const onward = moves.flatMap((move) => move.to).map((lane) => `${lane}/`).join(", ");
  const reason = actors
    ? `only ${actors.map((actor) => ACTOR_NAMES[actor]).join(" or ")} may`
    : `from there a plan goes ${onward ? `only to ${onward}` : "nowhere"}`;
  throw new AnchorError(`Cannot move "${slug}" from ${from}/ to ${to}/: ${reason}.`);
}

export interface PlanPlace {
  lane: Lane;
  /** The file's name, which no move changes. */
  file: string;
  slug: string;
  /** Whether it is a `.local.md` file, which git ignores. */
  isPrivate: boolean;
}

/** The place of a file in a lane. Undefined for a file that is not a plan. */
export function placeIn(lane: Lane, file: string): PlanPlace | undefined {
  const [, name, local] = /^([^.].*?)(\.local)?\.md$/is.exec(file) ?? [];
  if (!name || name.toLowerCase() === "readme") return undefined;
  return { lane, file, slug: name, isPrivate: local !== undefined };
}

/** The place that a path names. Undefined for a path that is not a plan in a lane of `.plans/`. */
export function placeOf(path: string): PlanPlace | undefined {
  const [plans, folder, file = ""] = path.split(/[/\\]/).slice(-3);
  const lane = LANES.find((name) => name === folder);
  return plans === ".plans" && lane ? placeIn(lane, file) : undefined;
}

/** A plan's path from the project's root. */
export function pathOf({ lane, file }: Pick<PlanPlace, "lane" | "file">): string {
  return `.plans/${lane}/${file}`;
}

/** The lower-case names by which other plans may depend on this one. A completed plan may have a date in front. */
export function namesOf({ lane, slug }: PlanPlace): string[] {
  const name = slug.toLowerCase();
  return lane === "completed" ? [name, name.replace(/^\d{4}-\d\d-\d\d-/, "")] : [name];
}

export function branchNameOf({ slug }: PlanPlace): string {
  return `feature/${safeName(slug)}`;
}

/** The text as a name that is fit for a ref and for a folder. */
export function safeName(text: string): string {
  const name = text.replace(/[^\p{L}\p{M}\p{N}._-]+|\.{2,}|\.(?=lock$)/gu, "-").slice(0, 80);
  return name.replace(/^[.-]+|[.-]+$/g, "") || "agent";
}

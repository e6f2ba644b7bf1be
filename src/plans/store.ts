// The `.plans/` tree on disk. There is one for a repository, in its main checkout, whichever worktree asks.
import { dirname, join } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { fenced } from "../base/fenced.ts";
import { formatCount } from "../base/format.ts";
import { didYouMean } from "../base/nearest.ts";
import { slugOf } from "../base/slugs.ts";
import { lineEndOf, marked } from "../base/text.ts";
import { statOf } from "../system/files.ts";
import { noteOwnWrites } from "../system/own-writes.ts";
import { mainCheckout } from "../system/root.ts";
import { type PlanRecord, removeRecord, writeRecord } from "./record.ts";
import { type Actor, assertMove, type Lane, LANES, pathOf, placeIn, placeOf, type PlanPlace } from "./rules/lanes.ts";
import { type Note, NOTE_TITLES } from "./rules/notes.ts";
import { MAX_PLAN_BYTES, type Plan, readPlan } from "./rules/plan.ts";
import { hasSpares, withSpares } from "./spares.ts";
import { assertAttended } from "./unattended.ts";
import { settleWorktrees } from "./worktrees/home.ts";

const MAX_NOTE = 50_000;

/** The root whose `.plans/` holds the plans. The other functions of this folder take it as `root`. */
export function plansRoot(folder = "."): string {
  const root = mainCheckout(folder);
  // A clean takes the whole folder if git tracks nothing in it.
  if (!statOf(join(root, ".plans"), Deno.lstatSync) && hasSpares(root)) {
    Deno.mkdirSync(join(root, ".plans"), { recursive: true });
  }
  if (!statOf(join(root, ".plans"))?.isDirectory) {
    throw new AnchorError(`There is no .plans/ folder in ${root}. Run "anchor init" there to create it.`);
  }
  // Every way to a plan's branch starts here, and git's answers about it are wrong until this is done.
  settleWorktrees(root, tellOnStderr);
  return root;
}

/** For what a person must hear of, whichever command it is that comes upon it. */
export function tellOnStderr(note: string): void {
  console.error("%s", marked(note));
}

/** Runs `change` under the lock on `.plans/`. The lock is the kernel's, so a process that dies cannot leave it held. */
export async function locked<Result>(root: string, change: () => Result | Promise<Result>): Promise<Result> {
  using folder = Deno.openSync(join(root, ".plans"));
  await folder.lock(true);
  return await withSpares(root, change, tellOnStderr);
}

/**
 * Lists the plans in these lanes. Call it under the lock, or a plan on the move could be listed twice or not at all.
 */
export function listPlans(root: string, lanes: readonly Lane[] = LANES): PlanPlace[] {
  return lanes.flatMap((lane) => {
    const folder = join(root, ".plans", lane);
    if (!statOf(folder)?.isDirectory) return [];
    return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
      isDirectory ? [] : placeIn(lane, name) ?? []
    );
  });
}

/** The plans that a slug, a file's name or a path could mean. Only a path that is still right tells twins apart. */
export function plansNamed(places: PlanPlace[], name: string): PlanPlace[] {
  const slug = slugOf(name).toLowerCase();
  const named = places.filter((place) => place.slug.toLowerCase() === slug);
  const given = placeOf(name);
  const exact = named.filter(({ lane, file }) => lane === given?.lane && file === given.file);
  return exact.length > 0 ? exact : named;
}

/** The plan that a name means. Among twins, the one in the first of the `likely` lanes. */
export function findPlan(places: PlanPlace[], name: string, likely: readonly Lane[]): PlanPlace {
  const named = plansNamed(places, name);
  const [place, twin] = likely.map((lane) => named.filter((plan) => plan.lane === lane)).find(([first]) => first) ??
    named;
  if (place && twin) {
    throw new AnchorError(`"${name}" could be ${pathOf(place)} or ${pathOf(twin)}. Rename one, or give its path.`);
  }
  if (place) return place;
  const hint = places.length > 0 ? ` ${didYouMean(slugOf(name), places.map(({ slug }) => slug))}` : "";
  throw new AnchorError(`There is no plan "${name}".${hint} Run "anchor plans" for the list.`);
}

/** Runs `change` under the lock, on the plan that `name` means. */
export function withPlan<Result>(
  root: string,
  { name, likely }: { name: string; likely: readonly Lane[] },
  change: (place: PlanPlace) => Result | Promise<Result>,
): Promise<Result> {
  return locked(root, () => change(findPlan(listPlans(root), name, likely)));
}

export function fileOf(root: string, place: PlanPlace): string {
  return join(root, pathOf(place));
}

export function loadPlan(root: string, place: PlanPlace, info = Deno.statSync(fileOf(root, place))): Plan {
  if (!info.isFile || info.size > MAX_PLAN_BYTES) throw new AnchorError(`${pathOf(place)} is not a file under 1 MB.`);
  return readPlan(Deno.readTextFileSync(fileOf(root, place)), pathOf(place));
}

export interface Move {
  to: Lane;
  by: Actor;
  /** What is kept beside the plan in its new lane. */
  record?: PlanRecord;
  notes?: Note[];
}

export function assertMovable(root: string, place: PlanPlace, { to, by }: Move): void {
  assertMove(place.slug, { from: place.lane, to, by });
  if (by === "operator") assertAttended();
  const target = { ...place, lane: to };
  if (statOf(fileOf(root, target), Deno.lstatSync)) {
    throw new AnchorError(`Cannot move "${place.slug}": ${pathOf(target)} exists. Rename or remove that file.`);
  }
}

/**
 * The rename is the move, and a record counts only while its plan is in the lane that it names. So wherever the
 * process dies, the plan is in one lane, with that lane's record.
 */
export function movePlan(root: string, place: PlanPlace, move: Move): PlanPlace {
  assertMovable(root, place, move);
  const target = { ...place, lane: move.to };
  for (const note of move.notes ?? []) appendNote(root, place, note);
  if (move.record) writeRecord(root, target, move.record);
  Deno.mkdirSync(dirname(fileOf(root, target)), { recursive: true });
  Deno.renameSync(fileOf(root, place), fileOf(root, target));
  removeRecord(root, place);
  noteOwnWrites(root, [pathOf(place), pathOf(target)]);
  return target;
}

/** Adds a note to a plan, fenced so that nothing in it is read as a header or a step. */
export function appendNote(root: string, place: PlanPlace, { name, text }: Note): void {
  if (text.length > MAX_NOTE) {
    throw new AnchorError(`A note takes up to ${formatCount(MAX_NOTE)} characters. Shorten it.`);
  }
  const path = fileOf(root, place);
  const source = Deno.readTextFileSync(path);
  const note = `${source.endsWith("\n") ? "" : "\n"}\n## ${NOTE_TITLES[name][0]}\n\n${fenced(marked(text).trim())}\n`;
  Deno.writeTextFileSync(path, note.replace(/\r?\n/g, lineEndOf(source)), { append: true });
}

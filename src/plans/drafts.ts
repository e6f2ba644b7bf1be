// Writing a draft, and making it ready.
import { join } from "node:path";
import { AnchorError, Exit } from "../base/errors.ts";
import { slugFrom, slugOf } from "../base/slugs.ts";
import { projectText } from "../system/doctrine.ts";
import { readIfPresent, replaceFile } from "../system/files.ts";
import { noteOwnWrites } from "../system/own-writes.ts";
import { appendPart, PRIVATE_PLANS_RULE } from "../system/placement.ts";
import { pathOf, placeIn, type PlanPlace, type ReadyLane } from "./rules/lanes.ts";
import { errorsOf } from "./rules/lint.ts";
import { type Plan, readPlan, textOf } from "./rules/plan.ts";
import { fileOf, listPlans, loadPlan, locked, movePlan, plansNamed, withPlan } from "./store.ts";

export interface DraftRequest {
  /** A slug, or a title to make one from. */
  name: string;
  shared?: boolean;
  /** The whole plan, in place of the template. */
  text?: string;
  /** Lets `text` take the place of a draft that exists. Git has no copy of a private one. */
  replace?: boolean;
  /** Called before anything is written. It throws if the caller may not plan. */
  authorize?(): void;
}

const MAX_SLUG = 60;
/** "Fix the crash on login", "flaky upload" */
const BUG_WORDS =
  /\b(?:bugs?|(?:hot|bug)?fix(?:es)?|broken|crash(?:es)?|regression|leaks?|flaky|fails|incorrect(?:ly)?)\b/i;

/** The draft of that name, created if there is none. */
export function openDraft(root: string, request: DraftRequest): Promise<{ place: PlanPlace; created: boolean }> {
  const { name, text, replace, authorize } = request;
  return locked(root, () => {
    const { place, exists } = draftNamed(root, request);
    if (exists && text === undefined) return { place, created: false };
    if (exists && !replace) {
      throw new AnchorError(`${pathOf(place)} exists. Choose another slug, or read it and then ask to replace it.`);
    }
    authorize?.();
    if (text !== undefined) readPlan(text);
    if (place.isPrivate) keepPrivatePlansOutOfGit(root);
    const title = name === place.slug ? name.replaceAll("-", " ") : name.replace(/\s+/g, " ");
    const content = text ?? projectText(root, "plan").replace("<title>", () => title);
    replaceFile(fileOf(root, place), content);
    noteOwnWrites(root, [pathOf(place)]);
    return { place, created: !exists };
  });
}

/** Where a new draft of that name would go. Throws if any plan has the name. */
export async function assertNewDraft(root: string, request: DraftRequest): Promise<PlanPlace> {
  const { place, exists } = await locked(root, () => draftNamed(root, request));
  if (exists) throw new AnchorError(`${pathOf(place)} exists. Choose another name, or remove that draft.`);
  return place;
}

function draftNamed(root: string, { name, shared = false }: DraftRequest): { place: PlanPlace; exists: boolean } {
  const places = listPlans(root);
  const slug = slugFrom(/\.md$/i.test(name) ? slugOf(name) : name, MAX_SLUG);
  const named = [...plansNamed(places, name), ...plansNamed(places, slug)];
  const existing = named.find(({ lane }) => lane === "drafts");
  if (!existing && named[0]) {
    throw new AnchorError(`"${slug}" is taken by ${pathOf(named[0])}. Edit that plan, or choose another name.`);
  }
  if (existing?.isPrivate && shared) {
    throw new AnchorError(`${pathOf(existing)} is private. To share it, rename it without ".local".`);
  }
  const place = existing ?? placeIn("drafts", `${slug}${shared ? "" : ".local"}.md`);
  if (!place) throw new AnchorError(`"${name}" cannot name a plan. Give a slug, such as fix-login.`);
  return { place, exists: existing !== undefined };
}

/** Moves a draft to a ready lane. Only an operator calls this: from here on, workers run the plan's commands. */
export function promoteDraft(root: string, name: string, lane: ReadyLane | undefined): Promise<PlanPlace> {
  return withPlan(root, { name, likely: ["drafts"] }, (place) => {
    if (place.lane !== "drafts") throw new AnchorError(`"${place.slug}" is not a draft: it is in ${place.lane}/.`);
    const plan = loadPlan(root, place);
    const errors = errorsOf(plan);
    if (errors.length > 0) {
      throw new AnchorError(`"${place.slug}" is not ready to promote.\n${errors.join("\n")}`, Exit.failed);
    }
    return movePlan(root, place, { to: lane ?? laneFor(place, plan), by: "operator" });
  });
}

function laneFor({ slug }: PlanPlace, plan: Plan): ReadyLane {
  const [firstSentence] = textOf(plan, "goal").split(/\.\s/);
  return BUG_WORDS.test(`${slug} ${plan.title ?? ""} ${firstSentence}`) ? "bugs" : "features";
}

/**
 * Adds the ignore rule for private plans, if it is missing. A tree that was not scaffolded may lack the rule. One that
 * covers only drafts/ would not follow the plan.
 */
function keepPrivatePlansOutOfGit(root: string): void {
  const path = join(root, ".plans/.gitignore");
  const rules = readIfPresent(path) ?? "";
  if (PRIVATE_PLANS_RULE.locate(rules)) return;
  replaceFile(path, appendPart(rules, PRIVATE_PLANS_RULE, "*.local.md"));
  noteOwnWrites(root, [path]);
}

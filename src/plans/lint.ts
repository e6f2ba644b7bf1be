// `anchor plans check`: faults in the plans, between them, and in docs that lean on them.
import { join } from "node:path";
import { slugOf } from "../base/slugs.ts";
import { tryGit } from "../system/git.ts";
import { findRepository } from "../system/root.ts";
import { inLanes, readBoard } from "./board.ts";
import { LANES, mayExecute, OPEN_LANES, pathOf, placeIn, type PlanPlace } from "./rules/lanes.ts";
import { lintBody, type LintFinding, lintHeaders, lintUnchecked } from "./rules/lint.ts";

const DOCS = ["*.md", "*.mdx", "*.rst", "*.adoc", "README*", "CHANGELOG*"];
/** Hidden folders hold the plans themselves, the doctrine and agents' skills. */
const NOT_DOCS = [":(exclude,glob).*/**"];
const CITATION = String.raw`\.plans/(${LANES.join("|")})/[^][:space:]"'\`<>()*]+\.md`;

export async function lintPlans(root: string): Promise<LintFinding[]> {
  const ofText = new Map<PlanPlace, LintFinding[]>();
  const { places, plans, unreadable, queue } = await readBoard(root, inLanes(OPEN_LANES), (place, plan) => {
    const isToRun = mayExecute(place.lane) || place.lane === "drafts";
    const body = isToRun ? [...weighed(place, lintBody(plan)), ...lintUnchecked(plan)] : [];
    ofText.set(place, [...lintHeaders(plan), ...body]);
  });
  const ofPlans = plans.flatMap((place) => {
    const faults = queue.faults(place).map((fault) => asError(`${pathOf(place)}: It ${fault}.`));
    return [...ofText.get(place) ?? [], ...weighed(place, faults)];
  });
  const [tracked, citations] = await Promise.all([trackedPrivatePlans(root, places), citingDocs(root, places)]);
  const errors = [...unreadable.map(({ error }) => error), ...tracked, ...citations];
  return [...errors.map(asError), ...ofPlans, ...strayPlans(root).map(asWarning)];
}

/**
 * Lowers errors to warnings outside the ready lanes. A draft is expected to be unfinished, so what would stop a ready
 * plan is only a warning in other lanes.
 */
function weighed({ lane }: PlanPlace, findings: LintFinding[]): LintFinding[] {
  return mayExecute(lane) ? findings : findings.map(({ message }) => asWarning(message));
}

function asError(message: string): LintFinding {
  return { level: "error", message };
}

function asWarning(message: string): LintFinding {
  return { level: "warning", message };
}

/**
 * Finds the docs that cite a plan. A path that names no plan is an example of how the workflow works, which docs may
 * give.
 */
async function citingDocs(root: string, places: PlanPlace[]): Promise<string[]> {
  const slugs = new Set(places.map(({ slug }) => slug.toLowerCase()));
  const search = findRepository(root) ? "--untracked" : "--no-index";
  const grep = ["grep", search, "--no-color", "--no-column", "-IEonz", CITATION];
  const { stdout } = await tryGit(root, [...grep, "--", ...DOCS, ...NOT_DOCS]);
  const messages = stdout.split("\n").flatMap((match) => {
    const [file, line, path = ""] = match.split("\0");
    if (!slugs.has(slugOf(path).toLowerCase())) return [];
    return [`${file}:${line}: It cites ${path}. Docs describe what has shipped, never a plan.`];
  });
  return [...new Set(messages)];
}

async function trackedPrivatePlans(root: string, places: PlanPlace[]): Promise<string[]> {
  const { stdout } = await tryGit(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ".plans"]);
  const seenByGit = new Set(stdout.split("\0"));
  return places.filter((place) => place.isPrivate && seenByGit.has(pathOf(place))).map((place) =>
    `${pathOf(place)}: It is private, but git does not ignore it. List *.local.md in .plans/.gitignore, and untrack it.`
  );
}

function strayPlans(root: string): string[] {
  return [...Deno.readDirSync(join(root, ".plans"))]
    .filter(({ name, isDirectory }) => isDirectory ? !LANES.some((lane) => lane === name) : placeIn("drafts", name))
    .filter(({ name }) => !name.startsWith("."))
    .map(({ name }) => `.plans/${name}: It is outside the lanes, so no command sees it. Move its plans into one.`);
}

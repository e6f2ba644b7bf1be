// Gets a run its work: from the operator's file, or from the planner with the operator's approval.
import { join, resolve } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { fenced } from "../base/fenced.ts";
import { shortHash } from "../base/hash.ts";
import { shellQuote } from "../base/shell.ts";
import { slugFrom, slugOf } from "../base/slugs.ts";
import { marked, normalizeText } from "../base/text.ts";
import { mayExecute, placeOf } from "../plans/rules/lanes.ts";
import { readPlan } from "../plans/rules/plan.ts";
import type { EndpointList } from "../proxy/api.ts";
import { readIfPresent, realPath, statOf } from "../system/files.ts";
import { firstTopOf } from "../system/worktree/first-top.ts";
import { rebased } from "../system/paths.ts";
import { findRepository, mainCheckout } from "../system/root.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { RunContext } from "./context.ts";
import { Halt } from "./halt.ts";
import { planWork, readWork, type Work } from "./jobs.ts";
import { writePlan } from "./planner.ts";
import type { RunOptions } from "./types.ts";

const MAX_SLUG = 40;

/** The name that the same command gets again, also after its plan has changed lanes or its project has moved. */
export async function runName({ root, source }: Pick<RunOptions, "root" | "source">): Promise<string> {
  const repository = findRepository(root)!;
  const asAtFirst = (path: string): string => rebased(path, { from: repository.top, to: firstTopOf(repository) });
  const nameOf = async (title: string, key: string): Promise<string> =>
    `${slugFor(title)}-${(await shortHash(asAtFirst(root) + key)).slice(0, 6)}`;
  if ("goal" in source) return await nameOf(source.goal, source.goal.trim());
  const path = resolve(source.work.path);
  return await nameOf(slugOf(path), placeOf(path)?.slug ?? asAtFirst(realPath(path)));
}

function slugFor(text: string): string {
  return slugFrom(text, MAX_SLUG) || "plan";
}

export async function readOperatorsWork(file: string, verify: string | undefined): Promise<Work> {
  if (!statOf(file) || statOf(file)?.isDirectory) {
    throw new AnchorError(`There is no plan or spec at ${file}. To start from a sentence, use --goal.`);
  }
  const place = placeOf(realPath(resolve(file)));
  if (place && !mayExecute(place.lane)) {
    const next = place.lane === "drafts" ? ` Read it, then "anchor draft --promote ${place.slug}".` : "";
    throw new AnchorError(`Cannot run ${file}: a plan in ${place.lane}/ is never executed.${next}`);
  }
  const text = Deno.readTextFileSync(file);
  try {
    return await readWork(file, text, verify);
  } catch (error) {
    if (!(error instanceof AnchorError) || place || /files in scope/i.test(text)) throw error;
    const convert = `If it is a plan in another format, "anchor draft NAME --from ${shellQuote(file)}" converts it.`;
    throw new AnchorError(`${error.message}\n${convert}`, error.exitCode);
  }
}

/** The draft that this run wrote before, unless a step of it went back to the planner and nobody has edited it since. */
export async function plannersWork(
  context: RunContext,
  { goal, fleet, checkpoint }: { goal: string; fleet: EndpointList; checkpoint: Checkpoint },
): Promise<Work> {
  const { progress } = checkpoint;
  // The draft moves with its project.
  const [, inPlans] = /^.*\/(\.plans\/.*)$/.exec(progress.draft ?? "") ?? [];
  if (inPlans) checkpoint.update({ draft: join(mainCheckout(context.options.root), inPlans) });
  const earlier = progress.draft && readIfPresent(progress.draft);
  if (!earlier || normalizeText(earlier) === progress.setback?.draftText) {
    const passed = Object.values(progress.passed).map(({ title }) => `- ${title}`).join("\n");
    const history = progress.setback && [
      `A step came back: ${progress.setback.message}`,
      passed && `These steps are done, so leave them out:\n${passed}`,
      `The plan was:\n${fenced(progress.setback.draftText)}`,
    ].filter(Boolean).join("\n\n");
    checkpoint.update({ draft: await writePlan(context, { goal, slug: slugFor(goal), fleet, history }) });
  }
  checkpoint.update({ setback: undefined });
  const work = await planWork(readPlan(Deno.readTextFileSync(progress.draft!), progress.draft), context.options.verify);
  context.emit({ type: "plan", path: work.path, steps: work.jobs.length });
  return work;
}

/** Throws unless the operator has given, or seen and approved, every command in the planner's work. */
export async function requireApproval({ options }: RunContext, work: Work, checkpoint: Checkpoint): Promise<void> {
  const { trustPlan, verify, approve } = options;
  if (trustPlan) return;
  const { approved } = checkpoint.progress;
  const commands = [...new Set([...work.jobs.map(({ command }) => command), ...work.finalChecks])]
    .filter((command) => command && command !== verify && !approved.includes(command));
  const steps = work.jobs.map(({ title, scope, command }) => ({ title, scope: scope.entries, command }));
  if (approve ? await approve({ path: work.path, steps, commands }) : commands.length === 0) {
    return checkpoint.update({ approved: [...approved, ...commands] });
  }
  throw new Halt(
    "unapproved",
    approve ? "The plan was not approved, and nothing was run. Edit it, then run the same command." : [
      "The planner wrote commands that nobody has approved:",
      ...commands.map((command) => `  ${visible(command)}`),
      "Nothing was run. Run the same command in a terminal to approve them, or add --trust-plan.",
    ].join("\n"),
  );
}

/** A command on one line, with nothing in it that a terminal would hide or reorder. */
export function visible(command: string): string {
  return marked(command.replaceAll("\n", "⏎"));
}

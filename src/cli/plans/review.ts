import { AnchorError, Exit, type ExitCode } from "../../base/errors.ts";
import { shellQuote } from "../../base/shell.ts";
import { inLanes, readBoard } from "../../plans/board.ts";
import { approve, sendBack } from "../../plans/decisions.ts";
import { pathOf } from "../../plans/rules/lanes.ts";
import { plansRoot } from "../../plans/store.ts";
import { viewBoard } from "../../plans/view.ts";
import { command, type Invocation } from "../command.ts";
import { jsonOption, proxyOptions } from "../options.ts";
import { hasTerminal, progress, report } from "../output.ts";
import { askChoice, askText } from "./ask.ts";
import { mergeOptions, mergeOptionsOf } from "./merge-options.ts";
import { actionOf, assertPaired, laneOption, readyLaneOf, requireName } from "./options.ts";
import { describeBoard, describeCompletion, reportPlace } from "./output.ts";
import { offerPromotion } from "./review-promote.ts";

const reviewOptions = {
  approve: { help: "The operator's answer: merge the branch of SLUG into dev, and complete it" },
  "needs-work": { value: "NOTES", help: "The operator's answer: return SLUG to the queue with these notes" },
  ...laneOption,
  promote: { help: "The operator's answer: merge dev into main" },
  head: { value: "COMMIT", help: "With --approve or --promote: the commit that was shown; any other is refused" },
  "no-changes": { help: "With --approve: complete a plan that has nothing to merge" },
  ...mergeOptions,
  list: { help: "List the plans that await review" },
  "no-critic": { help: "Ask no model for a verdict" },
  ...proxyOptions,
  ...jsonOption,
} as const;
type Options = Invocation<typeof reviewOptions>["options"];

export default command({
  args: ["[SLUG]"],
  options: reviewOptions,
  async run({ options, args: [name] }) {
    const root = plansRoot();
    const action = actionOf(options, ["approve", "needs-work", "promote", "list"]);
    assertPaired(options, { "despite-checks": ["approve", "promote"], "no-changes": ["approve"] });
    if (options.head !== undefined && !/^[\da-f]{7,}$/.test(options.head)) {
      throw new AnchorError(`--head takes a commit's hash, not "${options.head}".`);
    }
    if (action === "list") {
      const board = await viewBoard(root, { lanes: ["review-needed"] });
      report(board, options, () => describeBoard(board, "No plan awaits review."));
      return Exit.done;
    }
    if (action === "promote" && name !== undefined) {
      throw new AnchorError(
        `--promote merges dev into main, and takes no plan. Did you mean "anchor draft --promote ${name}"?`,
      );
    }
    if (action === "promote") return await offerPromotion(root, options);
    if (action) return await decide(root, requireName(name, "review", action), options);
    const next = name ?? await nextInQueue(root);
    return next === undefined ? await offerPromotion(root, options) : await showAndAsk(root, next, options);
  },
});

/** The first plan in review that waits for no other. */
async function nextInQueue(root: string): Promise<string | undefined> {
  const { plans, queue, unreadable } = await readBoard(root, inLanes(["review-needed"]));
  for (const { error } of unreadable) progress(`Skipped: ${error}`);
  const next = plans.find((plan) => queue.openDependencies(plan).length === 0) ?? plans[0];
  return next && pathOf(next);
}

async function showAndAsk(root: string, name: string, options: Options): Promise<ExitCode> {
  const { showEvidence } = await import("./review-show.ts");
  const { place: { slug }, branch, diff, prospect: { obstacle } } = await showEvidence(root, name, options);
  if (!hasTerminal() || options.json) {
    const review = `anchor review ${shellQuote(slug)}`;
    const head = branch ? ` --head ${branch.head.slice(0, 12)}` : "";
    progress("\nThe operator decides.");
    if (!obstacle) progress(`  Approve:     ${review} --approve${head}${diff ? "" : " --no-changes"}`);
    progress(`  Needs Work:  ${review} --needs-work "NOTES"`);
    return Exit.needsPerson;
  }
  const approval = obstacle ? {} : { approve: diff ? "Approve" : "Approve, with nothing to merge" };
  const labels = { later: "Decide later", ...approval, needsWork: "Needs Work" };
  const answer = await askChoice<string>(`Your decision on ${slug}?`, labels as Record<string, string>);
  if (answer === "later") return Exit.needsPerson;
  const notes = answer === "needsWork" ? await askText("What must change?") : undefined;
  return await decide(root, name, { ...options, "needs-work": notes, head: branch?.head, "no-changes": !diff });
}

async function decide(root: string, name: string, options: Options): Promise<ExitCode> {
  const notes = options["needs-work"];
  if (notes === undefined) {
    const completion = await approve(root, name, {
      ...mergeOptionsOf(options),
      head: options.head,
      noChanges: options["no-changes"],
    });
    progress(describeCompletion(completion));
    reportPlace(root, completion.place, options, { merged_into: completion.dev ?? null });
  } else {
    const { place, dependents } = await sendBack(root, name, { notes, to: readyLaneOf(options) });
    progress(`Returned ${place.slug} to ${place.lane}/ with your notes.`);
    for (const { slug, lane } of dependents) progress(`${slug} is built on it, and waits for it in ${lane}/.`);
    reportPlace(root, place, options, { dependents: dependents.map(({ slug }) => slug) });
  }
  return Exit.done;
}

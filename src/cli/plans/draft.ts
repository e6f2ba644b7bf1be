import { AnchorError, Exit } from "../../base/errors.ts";
import { shellQuote } from "../../base/shell.ts";
import { openDraft, promoteDraft } from "../../plans/drafts.ts";
import { coordinate } from "../../plans/rules/fit.ts";
import { loadPlan, plansRoot } from "../../plans/store.ts";
import { viewBoard } from "../../plans/view.ts";
import { preferredOrchestrator } from "../../system/conventions.ts";
import { command } from "../command.ts";
import { jsonOption, proxyOptions } from "../options.ts";
import { progress, report } from "../output.ts";
import { actionOf, assertPaired, laneOption, namedWorker, readyLaneOf, requireName, workerOptions } from "./options.ts";
import { describeBoard, reportPlace, warnOfUnseenTests } from "./output.ts";

export default command({
  args: ["[SLUG]"],
  options: {
    shared: { help: "Create it for git to track (default: private, as SLUG.local.md)" },
    goal: { value: "TEXT", help: "Have the planner write it" },
    from: { value: "FILE", help: "Have the planner convert a plan in another format, and check that no task is lost" },
    list: { help: "List the drafts" },
    load: { help: "Print the draft's text; create nothing" },
    promote: { help: "Make the draft ready: a fix goes to bugs/, anything else to features/" },
    ...laneOption,
    ...workerOptions,
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ options, args: [name] }) {
    const root = plansRoot();
    assertPaired(options, { to: ["promote"] });
    const action = actionOf(options, ["shared", "list", "load", "promote"]);
    const worker = namedWorker(options);

    const { goal, from, shared } = options;
    if (goal !== undefined || from !== undefined) {
      const flag = from === undefined ? "goal" : "from";
      if (action && action !== "shared") {
        throw new AnchorError(`--${flag} and --${action} do not go together. Give one.`);
      }
      if (goal?.trim() === "") throw new AnchorError("--goal takes a sentence that says what you want.");
      const request = { name: requireName(name, "draft", `${flag} …`), goal, from, shared };
      return await (await import("./draft-planned.ts")).havePlannerDraft(root, request, options);
    }
    if (action === "list" || (!action && name === undefined)) {
      const drafts = await viewBoard(root, { lanes: ["drafts"] });
      report(drafts, options, () => describeBoard(drafts, 'There is no draft. "anchor draft SLUG" starts one.'));
      return Exit.done;
    }
    const slug = requireName(name, "draft", action ?? "");
    if (action === "promote") {
      if (worker) throw new AnchorError("Workers never promote a draft. Ask the operator to.", Exit.role);
      const place = await promoteDraft(root, slug, readyLaneOf(options));
      progress(`Promoted ${place.slug} to ${place.lane}/. Workers may now take it, and run its commands.`);
      await warnOfUnseenTests(root, place);
      reportPlace(root, place, options);
      return Exit.done;
    }

    const authorize = (): void => {
      if (action === "load") throw new AnchorError(`There is no draft "${slug}". "anchor draft --list" lists them.`);
      const standIn = worker && coordinate(worker, preferredOrchestrator(root));
      if (standIn) progress(standIn);
    };
    const { place, created } = await openDraft(root, { name: slug, shared, authorize });
    const { text } = loadPlan(root, place);
    if (action === "load" && !options.json) {
      report(text, options, () => text.trimEnd());
      return Exit.done;
    }
    const kind = place.isPrivate ? "private draft" : "draft";
    const state = created ? `Created a ${kind}` : `This ${kind} exists`;
    progress(`${state}. When it is filled in, run "anchor draft --promote ${shellQuote(place.slug)}".`);
    reportPlace(root, place, options, { created, text });
    return Exit.done;
  },
});

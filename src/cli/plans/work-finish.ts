// `anchor work --finish` and `--merge`.
import { Exit, type ExitCode } from "../../base/errors.ts";
import { mergeNow } from "../../plans/decisions.ts";
import { finishPlan, remarksOn } from "../../plans/finish.ts";
import { projectRoot } from "../../system/root.ts";
import { exitOfVerification } from "../../task/attempt.ts";
import { hasTerminal, progress } from "../output.ts";
import { connectHere } from "../proxy-client.ts";
import { askChoice } from "./ask.ts";
import { mergeOptionsOf } from "./merge-options.ts";
import { describeCompletion, reportPlace } from "./output.ts";
import type { WorkCall } from "./work-options.ts";

export async function handIn({ root, worker, name, options }: WorkCall & { name: string }): Promise<ExitCode> {
  let details = {};
  const settings = mergeOptionsOf(options);
  if (options.finish) {
    const request = { name, worker, here: projectRoot(), noChanges: options["no-changes"] };
    const finish = await finishPlan(root, { ...settings, ...request, client: await connectHere(options) });
    const { passed, result, reason, warnings, checks } = finish.verification;
    details = { passed, result, reason, warnings, checks, outside_touches: finish.outsideTouches };
    remarksOn(finish).forEach((line) => progress(line));
    const toOffer = hasTerminal() && !options.json ? finish.branch : undefined;
    if (!passed || !(options.merge || (toOffer && await wantsMerge(toOffer.name)))) {
      reportPlace(root, finish.place, options, details);
      // However often it fails, the plan can be finished again.
      return exitOfVerification({ ...finish.verification, next: null });
    }
  }
  const completion = await mergeNow(root, name, settings);
  progress(describeCompletion(completion));
  reportPlace(root, completion.place, options, { ...details, merged_into: completion.dev });
  return Exit.done;
}

async function wantsMerge(branch: string): Promise<boolean> {
  const labels = { review: "Leave it for review", merge: "Merge to dev now" };
  return await askChoice(`What next for ${branch}?`, labels) === "merge";
}

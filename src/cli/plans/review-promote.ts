import { AnchorError, Exit, type ExitCode } from "../../base/errors.ts";
import { pendingPromotion } from "../../plans/evidence.ts";
import { describePromotionConflict, promoteDev } from "../../plans/merge/integrate.ts";
import { hasTerminal, progress, report } from "../output.ts";
import { askChoice } from "./ask.ts";
import { type MergeFlags, mergeOptionsOf } from "./merge-options.ts";

export async function offerPromotion(
  root: string,
  options: MergeFlags & { promote: boolean; head: string | undefined; json: boolean },
): Promise<ExitCode> {
  const promotion = await pendingPromotion(root);
  if (!promotion) {
    const queue = options.promote ? "" : "No plan awaits review. ";
    throw new AnchorError(`${queue}There is nothing on dev to promote.`, Exit.failed);
  }
  const { dev, main, commits, conflicts } = promotion;
  if (!dev.head.startsWith(options.head ?? "")) {
    throw new AnchorError(`${dev.name} has changed since it was shown. Look again with "anchor review".`, Exit.failed);
  }
  if (!options.promote) {
    report(
      { ...promotion, promoted: false },
      options,
      () => [`No plan awaits review. ${dev.name} is ahead of ${main.name}:`, ...commits].join("\n  "),
    );
    if (conflicts.length > 0) throw new AnchorError(describePromotionConflict(promotion, conflicts), Exit.failed);
    if (!hasTerminal() || options.json) {
      progress(`\nThe operator decides.\n  Promote:  anchor review --promote --head ${dev.head.slice(0, 12)}`);
      return Exit.needsPerson;
    }
    const answer = await askChoice(`Promote ${dev.name} to ${main.name}?`, { later: "Not now", promote: "Promote" });
    if (answer === "later") return Exit.done;
  }
  const result = { ...promotion, ...await promoteDev(root, promotion, mergeOptionsOf(options)), promoted: true };
  result.remarks.forEach((line) => progress(line));
  report(result, options, () => `Merged ${dev.name} into ${main.name}. Nothing was pushed.`);
  return Exit.done;
}

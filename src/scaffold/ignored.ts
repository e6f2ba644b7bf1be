import { counted } from "../base/format.ts";
import { tryGit } from "../system/git.ts";
import type { ScaffoldChange } from "./changes.ts";

/** A note for each rule by which git ignores files that init writes. */
export async function ignoredNotes(root: string, changes: ScaffoldChange[]): Promise<string[]> {
  const paths = changes.filter(({ content }) => content !== undefined).map(({ target }) => target);
  if (paths.length === 0) return [];
  const { stdout } = await tryGit(root, ["-c", "core.quotePath=false", "check-ignore", "--verbose", "--", ...paths]);
  // ".gitignore:3:.claude/", a tab, and the path. A rule that starts with "!" is one that keeps it.
  const ignored = [...stdout.matchAll(/^(.+?:\d+):([^!].*)\t(.*)$/gm)];
  return [...Map.groupBy(ignored, ([, place, rule]) => `"${rule}" at ${place}`)].map(([rule, matches]) => {
    const more = matches.length > 1 ? ` and ${counted(matches.length - 1, "more file")}` : "";
    return `Git ignores ${matches[0]![3]}${more}, by ${rule}. What it ignores reaches no clone and no worktree.`;
  });
}

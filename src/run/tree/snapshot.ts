// What a run has changed since its snapshot.
import { PREFIXES } from "../../rules/secrets/diff.ts";
import { git } from "../../system/git.ts";
import { writeTree } from "../../system/snapshot.ts";

/** How these paths have changed since `tree`. */
export async function diffSince(root: string, tree: string, paths: string[]): Promise<string> {
  if (paths.length === 0) return "";
  const flags = ["--no-color", "--no-ext-diff", "--no-textconv", "--relative", ...PREFIXES];
  const env = { GIT_LITERAL_PATHSPECS: "1" };
  const now = await writeTree(root, (path) => paths.includes(path));
  return await git(root, ["diff", ...flags, tree, now.tree, "--", ...paths], { env });
}

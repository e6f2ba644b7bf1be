// A merge is worked out in git's object store, so a conflict touches no branch and no file. Nothing is pushed.
import { AnchorError, Exit } from "../../base/errors.ts";
import { git, gitRecords, tryGit } from "../../system/git.ts";
import { noteOwnWrites } from "../../system/own-writes.ts";
import { type Branch, checkoutOf } from "../branches.ts";

/** The commit that the target would move to, or else the paths in conflict. */
export type Merged = { head: string; conflicts?: undefined } | { head?: undefined; conflicts: string[] };

export async function tryMerge(root: string, source: Branch, target: Branch): Promise<Merged> {
  if (await contains(root, target, source.head)) return { head: target.head };
  if (await contains(root, source, target.head)) return { head: source.head };
  const message = `Merge branch '${source.name}' into ${target.name}`;
  return await commitMerge(root, [target.head, source.head], { parents: [target.head, source.head], message });
}

/** What `branch` changed since `fork`, as one commit on `base`. Nothing else of its history comes along. */
export async function tryReplay(root: string, branch: Branch, fork: string, base: Branch): Promise<Merged> {
  // Before 2.40, git takes no merge base but the one that it finds, so `base` is recast as a child of the fork.
  const recast = await git(root, ["commit-tree", "-p", fork, "-m", base.name, `${base.head}^{tree}`]);
  const own = await git(root, ["commit-tree", "-p", fork, "-m", branch.name, `${branch.head}^{tree}`]);
  const message = `Replay ${branch.name} on ${base.name}`;
  return await commitMerge(root, [recast, own], { parents: [base.head], message });
}

export async function contains(root: string, branch: Branch, commit: string): Promise<boolean> {
  return (await tryGit(root, ["merge-base", "--is-ancestor", commit, branch.head])).code === 0;
}

/** Moves a branch on to `head`, with its checkout if it has one. Returns the branch as it now stands. */
export async function moveBranch(root: string, branch: Branch, head: string): Promise<Branch> {
  const checkout = await checkoutOf(root, branch.name);
  const { code, stderr } = checkout
    ? await tryGit(checkout, ["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", head])
    : await tryGit(root, ["update-ref", "-m", "anchor", `refs/heads/${branch.name}`, head, branch.head]);
  if (code === 0 && checkout) {
    noteOwnWrites(
      checkout,
      await gitRecords(checkout, ["diff", "-z", "--name-only", "--no-renames", branch.head, head]),
    );
  }
  if (code === 0) return { ...branch, head };
  const place = checkout ? `, which is checked out in ${checkout}` : "";
  throw new AnchorError(`Cannot merge into ${branch.name}${place}. Nothing was changed.\n${stderr}`, Exit.failed);
}

async function commitMerge(
  root: string,
  sides: [string, string],
  { parents, message }: { parents: string[]; message: string },
): Promise<Merged> {
  const merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...sides];
  const { code, stdout, stderr } = await tryGit(root, merge);
  const [tree, ...conflicts] = stdout.split("\0").filter(Boolean);
  if (!tree) throw new AnchorError(`Cannot merge, which takes git 2.38 or later: ${stderr}`);
  if (code !== 0) return { conflicts };
  const signs = (await tryGit(root, ["config", "--bool", "commit.gpgSign"])).stdout === "true";
  const flags = [...signs ? ["-S"] : [], ...parents.flatMap((parent) => ["-p", parent])];
  return { head: await git(root, ["commit-tree", ...flags, "-m", message, tree]) };
}

// A plan's branch, the branch that it is merged into, and what lies between them.
import { join, relative } from "node:path";
import { AnchorError, Exit } from "../base/errors.ts";
import { realPath, statOf } from "../system/files.ts";
import { git, gitRecords, tryGit } from "../system/git.ts";
import { findRepository } from "../system/root.ts";

export interface Branch {
  name: string;
  head: string;
}

/** The first of these that exists. One that only a remote has is an error, or a second would be cut beside it. */
export async function findBranch(root: string, ...names: string[]): Promise<Branch | undefined> {
  const patterns = names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]);
  const { stdout } = await tryGit(root, ["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
  const heads = new Map(stdout.split("\n").map((line) => line.split(" ") as [string, string]));
  for (const name of names) {
    const head = heads.get(`refs/heads/${name}`);
    if (head) return { name, head };
  }
  const remote = names.find((name) => heads.has(`refs/remotes/origin/${name}`));
  if (!remote) return undefined;
  throw new AnchorError(
    `The branch ${remote} is only on origin. Get it with "git branch ${remote} origin/${remote}".`,
    Exit.failed,
  );
}

export function findDev(root: string): Promise<Branch | undefined> {
  return findBranch(root, "dev", "develop");
}

export async function requireMain(root: string): Promise<Branch> {
  const main = await findBranch(root, "main", "master");
  if (main) return main;
  throw new AnchorError(`${root} has no branch named main or master. Commit, and create one with "git branch main".`);
}

/** Where work starts from and is merged to. A project with no dev branch gets it from main, when it is first written. */
export async function devOrMain(root: string): Promise<Branch> {
  return await findDev(root) ?? await requireMain(root);
}

/** The top of the worktree that has the branch checked out. */
export async function checkoutOf(root: string, branch: string): Promise<string | undefined> {
  const entries = (await git(root, ["worktree", "list", "--porcelain", "-z"])).split("\0\0");
  const fields = entries.map((entry) => entry.split("\0")).find((fields) =>
    fields.includes(`branch refs/heads/${branch}`) && !fields.some((field) => field.startsWith("prunable"))
  );
  const top = fields?.[0]?.slice("worktree ".length);
  // A copy of a project still lists the original's worktrees.
  const isForeign = top && statOf(top) && commonDirOf(top) !== commonDirOf(root);
  return isForeign ? undefined : top;
}

function commonDirOf(folder: string): string | undefined {
  const repository = findRepository(folder);
  return repository && realPath(repository.commonDir);
}

/** The project's folder in another worktree. It differs from the top when the project is a part of its repository. */
export function rootIn(top: string, root: string): string {
  return join(top, relative(findRepository(root)?.top ?? root, root));
}

/** What the branch changes in the end since the commit `fork`, from the project's root. */
export function netChanges(root: string, fork: string, branch: Branch): Promise<string[]> {
  return pathsListedBy(root, ["diff", fork, branch.head]);
}

/** What any of its commits changed, even if a later one took it back. */
export function everChanged(root: string, fork: string, branch: Branch): Promise<string[]> {
  return pathsListedBy(root, ["log", "--format=", "--cc", `${fork}..${branch.head}`]);
}

async function pathsListedBy(root: string, command: string[]): Promise<string[]> {
  const top = findRepository(root)?.top ?? root;
  const paths = await gitRecords(top, [...command, "--name-only", "--no-renames", "-z", "--"]);
  return [...new Set(paths)].map((path) => relative(root, join(top, path)));
}

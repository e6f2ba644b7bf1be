// Where a project's worktrees are. They lie outside the project, since imports climb to the folders above a worktree,
// and the project's own tools would look into it.
import { basename, dirname, isAbsolute, join } from "node:path";
import { AnchorError } from "../../base/errors.ts";
import { readIfPresent, realPath, replaceFile, statOf } from "../../system/files.ts";
import { OWNER_FILE } from "../../system/worktree/own.ts";
import { isWithin } from "../../system/paths.ts";
import { findRepository, type Repository, sharedFolderOf } from "../../system/root.ts";
import { safeName } from "../rules/lanes.ts";
import { linkedFolderOf, linksOf, moveOut, relink } from "./links.ts";

const VARIABLE = "ANCHOR_WORKTREES_DIR";
/** Where version 0.1.0 kept them, from the project's root. */
export const FORMER_HOME = "var/worktrees";

/** The folder of the project's worktrees. */
export function worktreesHome(root: string): string {
  const repository = findRepository(root);
  if (!repository) throw new AnchorError(`A worktree needs a git repository, and ${root} is in none. Run "git init".`);
  using _lock = lockHome(repository);
  return adoptHome(root, repository) ?? createHome(root, repository);
}

/** Mends the worktrees of a project that was renamed or copied, and moves out those that are inside it. */
export function settleWorktrees(root: string, tell: (note: string) => void): void {
  const repository = findRepository(root);
  if (!repository || !statOf(join(repository.commonDir, "worktrees"))) return;
  using _lock = lockHome(repository);
  let home = adoptHome(root, repository);
  for (const from of formerWorktrees(root, repository)) {
    using lock = Deno.openSync(`${from}.lock`, { create: true, write: true });
    // A worker is still at work in it.
    if (!lock.tryLockSync(true)) continue;
    home ??= createHome(root, repository);
    tell(`The worktree ${from} has moved to ${moveOut(from, home, repository)}, with all that it held.`);
    Deno.removeSync(`${from}.lock`);
  }
}

function lockHome({ commonDir }: Repository): Disposable {
  const folder = Deno.openSync(commonDir);
  folder.lockSync(true);
  return folder;
}

/** The project names its home in this file, and the home names this file. Comparing them tells a copy from a rename. */
function recordOf(root: string, repository: Repository): string {
  return join(sharedFolderOf(root, repository), "worktrees-home");
}

/** The home that the project has on record, with its worktrees linked to the project where it is now. */
function adoptHome(root: string, repository: Repository): string | undefined {
  const record = recordOf(root, repository);
  const home = readIfPresent(record);
  const owner = home && readIfPresent(join(home, OWNER_FILE));
  if (!home || !owner) return undefined;

  const links = linksOf(repository).filter(({ top }) => dirname(top) === home);
  const isCopy = realPath(owner) !== realPath(record) && readIfPresent(owner) === home;
  if (isCopy) {
    // The worktrees stay the original's. Only what this copy's git knows of them goes.
    for (const { gitDir } of links) Deno.removeSync(gitDir, { recursive: true });
    Deno.removeSync(record);
    return undefined;
  }
  for (const link of links) if (statOf(link.top) && linkedFolderOf(link.top) !== link.gitDir) relink(link);
  if (owner !== record) replaceFile(join(home, OWNER_FILE), record);
  return home;
}

function createHome(root: string, repository: Repository): string {
  const userHome = Deno.env.get("HOME");
  // Not a hidden folder: some servers and globs pass over every path that has one in it.
  const parent = Deno.env.get(VARIABLE) || (userHome && join(userHome, "anchor-worktrees"));
  const fix = `Set ${VARIABLE} to the full path of a folder outside ${repository.top} that you can write to.`;
  if (!parent || !isAbsolute(parent) || isWithin(repository.top, realPath(parent))) {
    throw new AnchorError(`Anchor has no place for worktrees. ${fix}`);
  }
  const home = join(realPath(parent), `${safeName(basename(root))}-${crypto.randomUUID().slice(0, 8)}`);
  try {
    Deno.mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch {
    throw new AnchorError(`Cannot create a folder for worktrees in ${parent}. ${fix}`);
  }
  const record = recordOf(root, repository);
  replaceFile(join(home, OWNER_FILE), record);
  replaceFile(record, home);
  return home;
}

/** The folders there that this repository knows as worktrees. */
function formerWorktrees(root: string, { commonDir }: Repository): string[] {
  const folder = join(root, FORMER_HOME);
  if (!statOf(folder)?.isDirectory) return [];
  const tops = [...Deno.readDirSync(folder)].filter(({ isDirectory }) => isDirectory).map(({ name }) =>
    join(folder, name)
  );
  return tops.filter((top) => {
    const gitDir = linkedFolderOf(top);
    return gitDir && statOf(join(commonDir, "worktrees", basename(gitDir), "gitdir"));
  });
}

// Clears a worktree for its next use. Anything in it may be a person's, so nothing goes without a copy and a word.
import { listed } from "../../base/format.ts";
import { isSecretFile } from "../../rules/secret-files.ts";
import { git, gitRecords } from "../../system/git.ts";
import { ownWriters } from "../../system/own-writes.ts";
import { findRepository } from "../../system/root.ts";
import { keepSnapshot, writeTree } from "../../system/snapshot.ts";
import { exactly } from "../../system/uncommitted.ts";

export type Tell = (note: string) => void;

/** Takes what is uncommitted out of a worktree, and into a snapshot. Secret files have no copy, so they stay. */
export async function clearChanges(folder: string, tell: Tell): Promise<void> {
  const { top } = findRepository(folder)!;
  if ((await changesIn(top)).length === 0) return;
  // The index is reset first, or a file that is only staged would be neither tracked nor untracked.
  await git(top, ["reset", "-q"]);
  const changes = (await changesIn(top)).filter(({ path }) => !isSecretFile(path));
  const writerOf = ownWriters(top);
  const unexplained = new Set(changes.map(({ path }) => path).filter((path) => writerOf(path) !== "check-output"));
  const ref = await keepSnapshot(top, (await writeTree(top, (path) => unexplained.has(path))).tree);

  const tracked = changes.filter(({ isNew }) => !isNew).map(({ path }) => path);
  if (tracked.length > 0) await git(top, ["checkout", "-q", "--", ...exactly(tracked)]);
  // A pathspec would not spare a file in a folder that is untracked as a whole. An ignore pattern does.
  const spared = (await changesIn(top)).filter(({ path }) => isSecretFile(path))
    .map(({ path }) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  await git(top, ["clean", "-q", "-f", "-d", ...spared]);
  if (!ref || unexplained.size === 0) return;
  tell(
    `These uncommitted changes were taken out of ${top}:\n${listed([...unexplained])}\n` +
      `They are kept for 30 days. In any checkout, "git restore --source ${ref} FILE" brings one back.`,
  );
}

/** Git clears neither a submodule nor a repository inside the worktree, so those are left out. */
async function changesIn(top: string): Promise<{ path: string; isNew: boolean }[]> {
  const status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules"];
  const records = (await gitRecords(top, status)).filter((record) => !record.endsWith("/"));
  return records.map((record) => ({ path: record.slice(3), isNew: record.startsWith("??") }));
}

/** Notes that Anchor put the worktree on this commit, which may be a trial merge or lose its branch, and is no loose work. */
export async function markDisposable(folder: string): Promise<void> {
  await git(folder, ["update-ref", "refs/worktree/left-at", "HEAD"]);
}

/** Gives a branch to commits that were made in a worktree on none, before it moves away from them. */
export async function keepLooseCommits(top: string, tell: Tell): Promise<void> {
  if (await git(top, ["for-each-ref", "--count=1", "--contains", "HEAD"])) return;
  const branch = `kept/${await git(top, ["rev-parse", "--short", "HEAD"])}`;
  await git(top, ["branch", branch]);
  tell(`${top} had commits that were on no branch. They are on ${branch} now.`);
}

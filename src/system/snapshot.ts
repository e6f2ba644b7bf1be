// The work tree as a git tree, made without touching the user's index, branches or stash.
import { dirname, join, relative } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { isSecretFile } from "../rules/secret-files.ts";
import { replaceFile, statOf } from "./files.ts";
import { commitOf, git, type GitOptions, gitRecords, tryGit } from "./git.ts";
import { findRepository } from "./root.ts";
import { exactly, except, uncommittedFiles } from "./uncommitted.ts";

const SNAPSHOTS = "refs/anchor/snapshots/";
/** Git would keep a whole new copy of a larger file for every run that finds it changed. */
const MAX_BYTES = 1_000_000;

export interface Snapshot {
  tree: string;
  /** The commit that was checked out, if there is one yet. */
  head: string | undefined;
  /** The uncommitted files that it holds, from the project's root. */
  kept: string[];
  /** The uncommitted files that were left out. */
  secret: string[];
  large: string[];
}

/** The tree of every file that git does not ignore, but for secret files, and large ones that are not `inScope`. */
export async function writeTree(root: string, inScope: (path: string) => boolean = () => false): Promise<Snapshot> {
  const { top } = findRepository(root)!;
  const fromRoot = (path: string): string => relative(root, join(top, path));
  const isLarge = (path: string): boolean =>
    (statOf(join(top, path), Deno.lstatSync)?.size ?? 0) > MAX_BYTES && !inScope(fromRoot(path));
  const [uncommitted, head] = await Promise.all([uncommittedFiles(root), commitOf(root, "HEAD")]);
  const secret = uncommitted.filter((path) => isSecretFile(path));
  const large = uncommitted.filter((path) => !isSecretFile(path) && isLarge(path));

  const options = copyIndex(root);
  // The user's index may have a secret staged.
  if (secret.length > 0) await git(root, ["reset", "-q", "--", ...exactly(secret)], options);
  // An unreadable file or an empty nested repository must not cost the rest their copy.
  const add = [
    "-c",
    "core.safecrlf=false",
    "add",
    "--all",
    "--ignore-errors",
    "--",
    ".",
    ...except([...secret, ...large]),
  ];
  const added = await tryGit(root, add, options);
  if (added.code > 1) throw new AnchorError(`"git add" failed in ${root}: ${added.stderr}`);
  const kept = [...new Set(uncommitted).difference(new Set([...secret, ...large]))].map(fromRoot);
  return {
    tree: await git(root, ["write-tree"], options),
    head,
    kept,
    secret: secret.map(fromRoot),
    large: large.map(fromRoot),
  };
}

/** Copies the user's index, and gives the options with which git works on the copy. */
function copyIndex(root: string): GitOptions {
  const { gitDir } = findRepository(root)!;
  const [index, copy] = [join(gitDir, "index"), join(gitDir, "anchor/runs/index")];
  const indexedAt = statOf(index)?.mtime;
  Deno.mkdirSync(dirname(copy), { recursive: true });
  // Only the holder of the run's lock is here, so these are a crashed run's.
  for (const stale of [copy, `${copy}.lock`].filter((path) => statOf(path))) Deno.removeSync(stale);
  if (indexedAt) {
    Deno.copyFileSync(index, copy);
    // Git rereads a file that is as new as the index. A newer copy would hide a change of the same size.
    Deno.utimeSync(copy, indexedAt, indexedAt);
  }
  return { env: { GIT_INDEX_FILE: copy } };
}

/**
 * Takes uncommitted secret files out of the snapshots that version 0.1.0 made, once for each repository, and returns
 * their paths. Each snapshot keeps its name and its other files.
 */
export async function cleanOldSnapshots(root: string): Promise<string[]> {
  const { top, commonDir } = findRepository(root)!;
  const marker = join(commonDir, "anchor/snapshots-cleaned");
  if (statOf(marker)) return [];
  const head = await commitOf(root, "HEAD");
  const removed = new Set<string>();
  for (const ref of await snapshotRefs(root)) {
    const list = head
      ? ["diff-tree", "--name-only", "--diff-filter=d", "-r", "-z", head]
      : ["ls-tree", "--name-only", "-r", "-z"];
    const secrets = (await gitRecords(top, [...list, ref])).filter((path) => isSecretFile(path));
    if (secrets.length === 0) continue;
    const options = copyIndex(root);
    await git(top, ["read-tree", ref], options);
    await git(top, ["reset", "-q", "--", ...exactly(secrets)], options);
    await git(top, ["update-ref", ref, await git(top, ["write-tree"], options)]);
    for (const path of secrets) removed.add(path);
  }
  replaceFile(marker, "");
  return [...removed];
}

async function snapshotRefs(root: string): Promise<string[]> {
  return (await git(root, ["for-each-ref", "--format=%(refname)", SNAPSHOTS])).split("\n").filter(Boolean);
}

/** Keeps `tree` from git's garbage collection, if it holds uncommitted work, and returns the ref that does so. */
export async function keepSnapshot(root: string, tree: string): Promise<string | null> {
  if ((await tryGit(root, ["rev-parse", "-q", "--verify", "HEAD^{tree}"])).stdout === tree) return null;
  const ref = `${SNAPSHOTS}${dayOf(new Date())}-${tree.slice(0, 10)}`;
  await git(root, ["update-ref", ref, tree]);
  return ref;
}

/** Deletes the snapshots from before a day. A tree has no date, so a snapshot's is in its name. */
export async function dropSnapshots(root: string, beforeDay: string): Promise<void> {
  const refs = await snapshotRefs(root);
  for (const ref of refs.filter((ref) => /\/\d{8}-/.test(ref) && ref < SNAPSHOTS + beforeDay)) {
    await tryGit(root, ["update-ref", "-d", ref]);
  }
}

/** A date such as 20270131, which sorts in order. */
export function dayOf(date: Date): string {
  return date.toISOString().slice(0, 10).replaceAll("-", "");
}

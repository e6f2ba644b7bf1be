// Undoes what a check wrote over. A person's save during the check looks the same, so a change counts as the check's
// only if the check makes it again. Whichever version gives way has a copy.
import { join, relative } from "node:path";
import { listed } from "../../base/format.ts";
import { isWorkingFile } from "../../rules/working-files.ts";
import { statOf } from "../../system/files.ts";
import { ABSENT } from "../../system/fingerprint.ts";
import { noteOwnWrites, ownWriters } from "../../system/own-writes.ts";
import { changesSince, fingerprints, type SharedStatus, type TreeState } from "../changes.ts";
import { copyOf, keepCopies, putVersions, versionsAt } from "./copies.ts";

interface CheckedTree {
  root: string;
  top: string;
  /** Its state before the check. */
  before: TreeState;
  /** Files whose changes stand, by their paths from the root. */
  rewrites?: string[];
  status?: SharedStatus;
}

/** Returns what to tell the person. `repeat` runs the check again, and is needed only for a change not seen before. */
export async function undoCheckWrites(
  tree: CheckedTree,
  repeat: (() => Promise<unknown>) | undefined,
): Promise<string[]> {
  const { top, before } = tree;
  const paths = await overwrittenFiles(tree);
  if (paths.length === 0) return [];
  tree.status?.forget();
  const writerOf = ownWriters(top);
  const known = new Set(paths.filter((path) => writerOf(path) === "check"));
  const written: TreeState = { commit: before.commit, dirty: await fingerprints(top, paths) };
  keepCopies(top, written);
  const [originals, changed] = await Promise.all([versionsAt(top, before, paths), versionsAt(top, written, paths)]);
  const only = <Value>(versions: Map<string, Value>, wanted: (path: string) => boolean): Map<string, Value> =>
    new Map([...versions].filter(([path]) => wanted(path)));

  // A file with no copy of either version is left alone.
  const doubtful = only(originals, (path) => !known.has(path) && changed.has(path));
  if (repeat && doubtful.size > 0) {
    putVersions(top, doubtful);
    const reset = await fingerprints(top, [...doubtful.keys()]);
    try {
      await repeat();
    } finally {
      const again = await fingerprints(top, [...doubtful.keys()]);
      for (const path of doubtful.keys()) if (again[path] === written.dirty[path]) known.add(path);
      putVersions(top, only(changed, (path) => path in reset && again[path] === reset[path]));
    }
  }

  // An agent that runs the check makes the same changes, such as to a lock file, and is not to be blamed for them.
  noteOwnWrites(top, paths.filter((path) => known.has(path)), "check");
  noteOwnWrites(top, paths.filter((path) => !known.has(path)), "unknown");
  const undone = only(originals, (path) => known.has(path));
  putVersions(top, undone);
  const left = paths.filter((path) => !undone.has(path));
  return [
    ...describe(tree, "The check changed these, and they were put back", [...undone.keys()].sort(), [
      "its version",
      written,
    ]),
    ...describe(tree, "These changed while the check ran, and were left so", left, ["before", before]),
  ];
}

/** The files that were there before the check, and have changed. Its new files stay, and are noted as its own. */
async function overwrittenFiles({ root, top, before, rewrites = [], status }: CheckedTree): Promise<string[]> {
  const { paths, untracked } = await changesSince(top, before, status);
  if (paths.length === 0) return [];
  const writerOf = ownWriters(top);
  const fromRoot = (path: string): string => relative(root, join(top, path));
  const isAccountedFor = (path: string): boolean =>
    writerOf(path) === "anchor" || (writerOf(path) === "check-output" && untracked.has(path)) ||
    isWorkingFile(fromRoot(path)) || rewrites.includes(fromRoot(path));
  const isNew = (path: string): boolean => untracked.has(path) && (before.dirty[path] ?? ABSENT) === ABSENT;
  const written = paths.filter((path) => !isAccountedFor(path));
  noteOwnWrites(top, written.filter(isNew), "check-output");
  return written.filter((path) => !isNew(path));
}

/** Lists files, each with where its version in another state is kept, unless git has that. */
function describe(
  { root, top }: CheckedTree,
  title: string,
  paths: string[],
  [label, other]: [string, TreeState],
): string[] {
  const lines = paths.map((path) => {
    const copy = copyOf(top, other.dirty[path] ?? ABSENT);
    return relative(root, join(top, path)) + (copy && statOf(copy) ? ` (${label}: ${relative(root, copy)})` : "");
  });
  return lines.length > 0 ? [`${title}:\n${listed(lines)}`] : [];
}

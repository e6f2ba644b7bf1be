// What has changed in a work tree since an earlier state. Paths are relative to the top of the repository.
import { join } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { statOf } from "../system/files.ts";
import { ABSENT, digestOf, fingerprintOf } from "../system/fingerprint.ts";
import { commitOf, gitRecords } from "../system/git.ts";

export interface TreeState {
  /** Null in a repository that had no commit. */
  commit: string | null;
  /** A fingerprint of each path that was already dirty. */
  dirty: Record<string, string>;
}

/** The tree before the work, and the name under which its checks are cached. */
export interface Baseline {
  tree: TreeState;
  key: string;
}

export interface Changes {
  /** The commit that they are counted from. */
  base: string | null;
  paths: string[];
  /** Those of the paths that no commit holds. */
  untracked: Set<string>;
}

/** What Python, an open editor or a file browser leaves behind. It is nobody's work, even where git does not ignore it. */
const LITTER = /(?:^|\/)(?:__pycache__\/[^/]+\.pyc|\.DS_Store|Thumbs\.db|\.[^/]+\.sw[m-p]|\.#[^/]+|#[^/]+#|[^/]+~)$/;

interface Status {
  head: string | null;
  dirty: string[];
  untracked: Set<string>;
}

/**
 * One `git status` for the several looks that an attempt takes at one tree, as it is most of their cost in a large
 * repository. Whatever may write to the tree calls `forget`.
 */
export class SharedStatus {
  #status: Promise<Status> | undefined;

  read(top: string): Promise<Status> {
    return this.#status ??= readStatus(top);
  }

  forget(): void {
    this.#status = undefined;
  }
}

export async function readTree(top: string, status = new SharedStatus()): Promise<TreeState> {
  const { head, dirty } = await status.read(top);
  return { commit: head, dirty: await fingerprints(top, dirty) };
}

/** Commits, the index, the work tree and untracked files. `since` is a state, a ref, or nothing for HEAD. */
export async function changesSince(
  top: string,
  since?: TreeState | string,
  status = new SharedStatus(),
): Promise<Changes> {
  const { head, dirty, ...rest } = await status.read(top);
  const untracked = new Set(rest.untracked);
  const isRef = typeof since === "string";
  const base = isRef ? await requireCommit(top, since) : since ? since.commit : head;
  // What a branch has gained since this one left it is not this one's change, so a ref counts from the fork.
  const committed = base === head ? [] : await pathsBetween(top, base, head, isRef ? "..." : "..");

  // A file that was dirty and is now clean has changed too: someone's work was thrown away.
  const before = new Map(Object.entries(isRef ? {} : since?.dirty ?? {}));
  const known = new Set([...committed, ...dirty]);
  const paths = new Set([...known, ...before.keys()]);
  for (const [path, fingerprint] of before) {
    const now = await fingerprintAt(join(top, path));
    if (now === ABSENT && !known.has(path)) untracked.add(path);
    if (now !== fingerprint) continue;
    paths.delete(path);
    // Only a nested repository's fingerprint is one word, and it covers the files inside.
    if (!now.includes(" ") && now !== ABSENT) {
      for (const inner of paths) if (inner.startsWith(`${path}/`)) paths.delete(inner);
    }
  }
  return { base, paths: [...paths].sort(), untracked };
}

/** The state, with these paths counted as already dirty in the state that they are in now. */
export async function excusing(top: string, state: TreeState, paths: string[]): Promise<TreeState> {
  return { ...state, dirty: { ...state.dirty, ...await fingerprints(top, paths) } };
}

/**
 * Runs `git status`. Every option is spelled out, because the user's git configuration can hide untracked files and
 * submodules.
 */
async function readStatus(top: string): Promise<Status> {
  const flags =
    "--porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all --ignore-submodules=none";
  const status: Status = { head: null, dirty: [], untracked: new Set() };
  for (const record of await gitRecords(top, ["status", ...flags.split(" ")])) {
    const fields = record.split(" ");
    if (fields[1] === "branch.oid" && fields[0] === "#") {
      status.head = fields[2] === "(initial)" ? null : fields[2] ?? null;
    }
    if (fields[0] === "#") continue;
    const path = fields.slice(fields[0] === "?" ? 1 : fields[0] === "u" ? 10 : 8).join(" ").replace(/\/$/, "");
    if (fields[0] === "?" && LITTER.test(path)) continue;
    // A submodule whose files changed, and not its commit: "S.M.", "S..U".
    if (/^1 \.M S\./.test(record)) {
      const inner = await readStatus(join(top, path));
      status.dirty.push(...inner.dirty.map((file) => `${path}/${file}`));
      for (const file of inner.untracked) status.untracked.add(`${path}/${file}`);
      continue;
    }
    status.dirty.push(path);
    if (/^(?:\?|1 A|1 \.A)/.test(record)) status.untracked.add(path);
  }
  return status;
}

function pathsBetween(top: string, base: string | null, head: string | null, range: string): Promise<string[]> {
  if (!base || !head) return gitRecords(top, ["ls-tree", "-r", "-z", "--name-only", `${base ?? head}`]);
  return gitRecords(top, [
    "diff",
    "-z",
    "--name-only",
    "--no-renames",
    "--ignore-submodules=none",
    base + range + head,
    "--",
  ]);
}

async function requireCommit(top: string, ref: string): Promise<string> {
  const commit = await commitOf(top, ref);
  if (!commit) {
    throw new AnchorError(`The base "${ref}" is not a commit in ${top}. In a shallow clone, fetch it first.`);
  }
  return commit;
}

export async function fingerprints(top: string, paths: string[]): Promise<Record<string, string>> {
  const pairs: [string, string][] = [];
  for (const path of paths) pairs.push([path, await fingerprintAt(join(top, path))]);
  return Object.fromEntries(pairs);
}

/** The fingerprint of a file, or of a nested repository's state. */
async function fingerprintAt(path: string): Promise<string> {
  const fingerprint = fingerprintOf(path);
  const isRepository = fingerprint === "folder" && statOf(join(path, ".git"));
  return isRepository ? digestOf(JSON.stringify(await readTree(path))) : fingerprint;
}

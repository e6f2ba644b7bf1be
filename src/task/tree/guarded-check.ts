// Runs a check so that it leaves the work as it found it, on the tree as it is or with some files as they once were.
import { join } from "node:path";
import { AnchorError } from "../../base/errors.ts";
import { listed } from "../../base/format.ts";
import { parseJson } from "../../base/json.ts";
import { isSecretFile } from "../../rules/secret-files.ts";
import { readIfPresent, replaceFile, statOf } from "../../system/files.ts";
import { fingerprintOf } from "../../system/fingerprint.ts";
import { findRepository } from "../../system/root.ts";
import { fingerprints, readTree, type SharedStatus, type TreeState } from "../changes.ts";
import type { CheckOptions, CheckResult } from "../check.ts";
import { undoCheckWrites } from "./check-writes.ts";
import { keepCopies, putVersions, type Version, versionsAt } from "./copies.ts";
import { storeFolder } from "./store.ts";

export interface CheckSettings extends Omit<CheckOptions, "command" | "cwd"> {
  /** Called before each run. `purpose` says why, for any run but the check of the work itself. */
  onCommand?(command: string, purpose?: string): void;
  /** Told what the check overwrote. */
  onNote?(note: string): void;
  status?: SharedStatus;
}

interface GuardedOptions extends CheckSettings {
  command: string;
  root: string;
  purpose?: string;
  /** Files to hold these versions for this run alone, by their paths from the top. */
  swapped?: ReadonlyMap<string, Version>;
  /** Files that the command is meant to rewrite, as a formatter is, by their paths from the root. */
  rewrites?: string[];
}

/** On disk while files are swapped, so that the next command can put them back after a crash. */
interface Swap {
  work: TreeState;
  /** The fingerprints that the swapped files were given. Absent until all are in place. */
  given?: Record<string, string>;
  paths: string[];
}

export async function guardedCheck(options: GuardedOptions): Promise<CheckResult> {
  const { root, command, purpose, swapped } = options;
  // Files are swapped only on a fresh look, as an older one could lose a save. They are swapped back after the last look.
  if (swapped) options.status?.forget();
  const status = swapped ? undefined : options.status;
  // A hook that only looks at the tree should not pay for loading the report readers.
  const { runCheck } = await import("../check.ts");
  const run = (purpose: string | undefined, more: Partial<CheckOptions> = {}): Promise<CheckResult> => {
    options.onCommand?.(command, purpose);
    status?.forget();
    return runCheck({ ...options, ...more, cwd: root });
  };
  const top = findRepository(root)?.top;
  if (!top) return await run(purpose);
  const work = await captureTree(top, status);
  await using _swap = swapped && await swapIn(top, work, swapped);
  const before = swapped ? await captureTree(top) : work;
  const repeat = (): Promise<unknown> => run("once more, to see which changes are its own", { onOutput: undefined });
  let check: CheckResult | undefined;
  try {
    check = await run(purpose);
    return check;
  } finally {
    // A check that was interrupted or timed out is not run again, but what it wrote is still noted and named.
    const tree = { root, top, before, rewrites: options.rewrites, status };
    const notes = await undoCheckWrites(tree, check && !check.timed_out ? repeat : undefined);
    for (const note of notes) options.onNote?.(note);
  }
}

/** The tree's state, with copies from which its uncommitted files can be had back. */
export async function captureTree(top: string, status?: SharedStatus): Promise<TreeState> {
  const state = await readTree(top, status);
  keepCopies(top, state);
  return state;
}

/** Swaps the files in place, since a copy of the tree would not have its dependencies. Disposing swaps them back. */
async function swapIn(top: string, work: TreeState, wanted: ReadonlyMap<string, Version>): Promise<AsyncDisposable> {
  // An uncommitted secret file has no copy, so it stays in place, as an ignored file does.
  const versions = new Map([...wanted].filter(([path]) => !(path in work.dirty && isSecretFile(path))));
  const paths = [...versions.keys()];
  const current = await versionsAt(top, work, paths);
  const unsaved = paths.filter((path) => !current.has(path));
  if (unsaved.length > 0) {
    throw new AnchorError(`These files cannot be set aside for a run without them. Commit them:\n${listed(unsaved)}`);
  }
  await using undo = new AsyncDisposableStack();
  undo.use(await lockSwaps(top));
  const swap: Swap = { work, paths };
  replaceFile(swapFile(top), JSON.stringify(swap));
  undo.defer(() => {
    putVersions(top, current);
    Deno.removeSync(swapFile(top));
  });
  putVersions(top, versions);
  replaceFile(swapFile(top), JSON.stringify({ ...swap, given: await fingerprints(top, paths) }));
  return undo.move();
}

/** Puts back the files that a killed command left swapped, unless someone has changed them since. */
export async function recoverSwap(root: string, status?: SharedStatus): Promise<void> {
  const top = findRepository(root)?.top;
  if (!top || !statOf(swapFile(top))) return;
  using _lock = await lockSwaps(top);
  status?.forget();
  const swap = parseJson(readIfPresent(swapFile(top)) ?? "") as Swap | undefined;
  if (!swap) return;
  const untouched = swap.paths.filter((path) => !swap.given || swap.given[path] === fingerprintOf(join(top, path)));
  putVersions(top, await versionsAt(top, swap.work, untouched));
  Deno.removeSync(swapFile(top));
}

async function lockSwaps(top: string): Promise<Disposable> {
  const folder = Deno.openSync(storeFolder(top, "checks"));
  await folder.lock(true);
  return folder;
}

function swapFile(top: string): string {
  return join(findRepository(top)!.gitDir, "anchor/checks/swap.json");
}

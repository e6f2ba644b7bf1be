// The baseline: the check as it ran before the work, cached by tree and command.
import { join, relative } from "node:path";
import { parseJson } from "../base/json.ts";
import { isWorkingFile } from "../rules/working-files.ts";
import { readIfPresent, replaceFile, statOf } from "../system/files.ts";
import { digestOf } from "../system/fingerprint.ts";
import { ownWriters } from "../system/own-writes.ts";
import { findRepository } from "../system/root.ts";
import { type Baseline, changesSince, type SharedStatus, type TreeState } from "./changes.ts";
import type { CheckResult } from "./check.ts";
import { versionsAt } from "./tree/copies.ts";
import { captureTree, type CheckSettings, guardedCheck, recoverSwap } from "./tree/guarded-check.ts";
import { storeFolder } from "./tree/store.ts";
import { fullCommandOf } from "./verdict/full-command.ts";
import { oldLack } from "./verdict/lack.ts";
import { endsBeforeTests } from "./verdict/obstacle.ts";

/** After this, what git does not see (dependencies, tools, services) may have changed. */
const TRUSTED_MS = 86_400_000;

/** Names a tree by what a check could depend on, so that a spec's edit or a check's leftovers do not make a new one. */
export function baselineOf(root: string, tree: TreeState, specPath?: string): Baseline {
  const top = topOf(root);
  const writerOf = ownWriters(top);
  const files = Object.entries(tree.dirty).filter(([path]) => {
    const fromRoot = relative(root, join(top, path));
    const isPaperwork = join(top, path) === specPath || fromRoot.startsWith(".plans/") || isWorkingFile(fromRoot);
    return !isPaperwork && writerOf(path) !== "check-output";
  });
  return { tree, key: digestOf(JSON.stringify([relative(top, root), tree.commit, files.sort()])) };
}

/** The tree as it is now, kept so that it can be had back. */
export async function currentBaseline(root: string, specPath?: string, status?: SharedStatus): Promise<Baseline> {
  await recoverSwap(root, status);
  return baselineOf(root, await captureTree(topOf(root), status), specPath);
}

/** The check's result on the baseline's tree, if it has been run there. */
export function baselineCheck(root: string, baseline: Baseline, command: string): CheckResult | undefined {
  return parseJson(readIfPresent(fileOf(root, baseline, command)) ?? "") as CheckResult | undefined;
}

/** Runs the check on the baseline's tree, unless that is cached. Files that have changed since are set aside meanwhile. */
export async function takeBaseline(
  root: string,
  baseline: Baseline,
  { command, fresh, ...settings }: CheckSettings & { command: string; fresh?: boolean },
): Promise<CheckResult> {
  const cachedAt = statOf(fileOf(root, baseline, command))?.mtime?.getTime() ?? 0;
  const cached = !fresh && cachedAt > Date.now() - TRUSTED_MS && baselineCheck(root, baseline, command);
  if (cached && !mayHaveLackedSomething(root, cached)) return cached;

  const top = topOf(root);
  const writerOf = ownWriters(top);
  const changed = (await changesSince(top, baseline.tree)).paths.filter((path) =>
    !path.includes(".plans/") && writerOf(path) !== "check-output"
  );
  const swapped = changed.length > 0 ? await versionsAt(top, baseline.tree, changed) : undefined;
  const purpose = "before the work";
  const check = await guardedCheck({ ...settings, onOutput: undefined, root, command, swapped, purpose });
  cacheCheck(root, baseline, { command, check });
  return check;
}

/** A dependency may have been installed since, or a service started, and that would then pass for the work's fix. */
function mayHaveLackedSomething(root: string, check: CheckResult): boolean {
  if (check.exit === 0) return false;
  return Boolean(
    check.missing || check.timed_out || check.report?.broken.length || oldLack(check, check, () => false),
  ) || endsBeforeTests(check, fullCommandOf(root, check.command));
}

export function cacheCheck(root: string, baseline: Baseline, run: { command: string; check: CheckResult }): void {
  replaceFile(fileOf(root, baseline, run.command), JSON.stringify(run.check));
}

/** Only a task in a repository has a baseline. */
function topOf(root: string): string {
  return findRepository(root)!.top;
}

function fileOf(root: string, { key }: Baseline, command: string): string {
  return join(storeFolder(root, "baselines"), `${key}-${digestOf(command)}.json`);
}

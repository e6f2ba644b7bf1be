// The start of an attempt: the pre-flight, then the baseline.
import { dirname, relative } from "node:path";
import { AnchorError, Exit } from "../base/errors.ts";
import type { ProxyClient } from "../host/client.ts";
import type { Tier } from "../rules/tiers.ts";
import { whyForbidden } from "../rules/writable.ts";
import { ownWriters } from "../system/own-writes.ts";
import { findRepository } from "../system/root.ts";
import { currentBaseline, takeBaseline } from "./baseline.ts";
import { CannotCheck } from "./cannot-check.ts";
import { excusing, type TreeState } from "./changes.ts";
import { requireTop } from "./gate.ts";
import { sendKeptOutcomes } from "./outbox.ts";
import { requirePreflight } from "./preflight.ts";
import { testRoleOf } from "./reports/test-files.ts";
import { type SavedTask, savedTask, saveTask, type Task } from "./task.ts";
import type { CheckSettings } from "./tree/guarded-check.ts";
import { pruneStore } from "./tree/store.ts";
import { cannotStart } from "./verdict/verdict.ts";

export interface StartOptions extends CheckSettings {
  /** By default, the task's own. With neither, no baseline is taken. */
  command?: string;
  minTier?: Tier;
  /** Starts from the tree as it is, even if earlier changes have not been judged, and runs the baseline again. */
  fresh?: boolean;
  /** The operator stands behind the spec as it reads now, whoever wrote it. */
  acceptsSpec?: boolean;
}

/**
 * Starts a task and saves it. Until the gate has passed its changes, starting again keeps the first starting point;
 * otherwise a second attempt would count the first one's violations as already there.
 */
export async function startTask(
  client: ProxyClient,
  given: Task,
  options: StartOptions = {},
): Promise<{ task: Task; goesOn: boolean }> {
  const { id, root, terms, file } = given;
  const top = terms.scope ? requireTop(root) : findRepository(root)?.top;
  const saved = file && !options.fresh ? savedTask(root, file.path) : undefined;
  if (!options.acceptsSpec) refuseRewritten(given, saved);
  // A plan's steps are checked as they are read.
  if (given.spec) await requirePreflight(given.spec);

  const earlier = given.isUndone ? undefined : saved;
  const kept = earlier?.cleared ? undefined : earlier?.start;
  const task = { ...given };
  if (top) {
    pruneStore(root);
    const now = await currentBaseline(root, file?.path);
    task.start = kept && file ? await excusingSpec(top, kept, file.path) : now.tree;
    task.keepsBaseline = Boolean(kept || earlier?.keepsBaseline);
    task.baseline = task.keepsBaseline ? earlier?.baseline : now;
    task.lastSeen = now.key;
    if (task.baseline?.key === now.key) await requireWorkingCheck(task, options);
  }
  // An outcome ends an attempt, so one that is owed has to arrive before this attempt's calls.
  await sendKeptOutcomes(client, root);
  await client.declareTask(id, { ...terms.budget, title: terms.title?.slice(0, 500), min_tier: options.minTier });
  saveTask(task);
  return { task, goesOn: Boolean(kept) };
}

function refuseRewritten({ file, root }: Task, earlier: SavedTask | undefined): void {
  if (!file || !earlier) return;
  // Anchor itself adds notes to a plan as it moves it.
  const isAnchors = (top = findRepository(dirname(file.path))?.top): boolean =>
    Boolean(top && ownWriters(top)(relative(top, file.path)));
  const isSuspect = earlier.isRunning && file.text !== earlier.text && !isAnchors();
  if (!isSuspect && earlier.rewrittenSpec !== file.text) return;
  const path = relative(root, file.path);
  const what = isSuspect
    ? `${path} has changed since an attempt that was killed`
    : `An executor rewrote ${path} in the last attempt`;
  throw new AnchorError(`${what}. Restore it, or read it and accept it with --fresh.`, Exit.role);
}

/** Takes the baseline. A check that cannot start would waste the attempt, unless the work is to make it start. */
async function requireWorkingCheck({ root, terms, baseline }: Task, options: StartOptions): Promise<void> {
  const { command = terms.command } = options;
  if (!command || !baseline) return;
  const check = await takeBaseline(root, baseline, { ...options, command });
  if (!check.missing) return;
  const { scope } = terms;
  const isScript = check.missing.includes("/") &&
    whyForbidden([check.missing.replace(/^\.\//, "")], { scope }).length === 0;
  const mayAddRunner = scope?.testChanges?.some((path) => testRoleOf(path, command) !== "test");
  if (!isScript && !mayAddRunner) throw new CannotCheck(cannotStart(check));
}

/** The planner's edit of a tracked spec is not the executor's change. */
function excusingSpec(top: string, start: TreeState, specPath: string): Promise<TreeState> {
  return excusing(top, start, [relative(top, specPath)].filter((path) => !path.startsWith("../")));
}

// Runs one check on the work, with the further runs that its verdict needs. Nothing is recorded here.
import { scopeMatcher } from "../../rules/spec/scope.ts";
import { commitOf } from "../../system/git.ts";
import { findRepository } from "../../system/root.ts";
import { baselineCheck } from "../baseline.ts";
import type { CheckResult } from "../check.ts";
import { warningSigns } from "../reports/warning-signs.ts";
import type { Task } from "../task.ts";
import { type CheckSettings, guardedCheck } from "../tree/guarded-check.ts";
import { failuresIn, failuresSince } from "./compare.ts";
import { concernOf, mayBeToWrite, mentionsTask } from "./concern.ts";
import type { Footprint } from "./obstacle.ts";
import { diffOf, type FileChange, oldVersions, readChanges, type TestEdit, testEditsIn, textOf } from "./old-tests.ts";
import { fullCommandOf } from "./full-command.ts";
import { type Verdict, verdictOn, type WorkDone } from "./verdict.ts";

type JudgedTask = Pick<Task, "root" | "baseline"> & { terms: Pick<Task["terms"], "request" | "scope"> };

export interface JudgeOptions extends CheckSettings, Pick<WorkDone, "oldFailures"> {
  command: string;
  /** The paths that the work changed since the baseline, from the root. */
  changed: string[];
  /** The commit to compare files with, where the task has no baseline. By default HEAD. */
  base?: string | null;
  /** Whether one more failure would stop the model. */
  isLastTry?(): Promise<boolean>;
}

export interface Judgement extends Verdict {
  check: CheckResult;
  /** What a reviewer should look at: changed tests, and code that may fool a check. */
  warnings: string[];
  /** The work changed existing tests or broke some, so the tree is no fair baseline for another attempt. */
  hasHarmedTests: boolean;
}

export async function judgeCheck(task: JudgedTask, options: JudgeOptions): Promise<Judgement> {
  const { root, baseline, terms } = task;
  const { command, changed } = options;
  const run = { ...options, root };
  const before = baseline && baselineCheck(root, baseline, command);
  const changes = await changesOf(task, options);
  const fullCommand = fullCommandOf(root, command);
  const testEdits = testEditsIn(changes, { command: fullCommand, scope: terms.scope });

  const first = await guardedCheck(run);
  const isRerun = first.exit !== 0 && !first.timed_out && !first.missing &&
    (mayBeFlaky(before, first) || Boolean(await options.isLastTry?.()));
  const after = isRerun ? await guardedCheck({ ...run, purpose: "once more, in case it is flaky" }) : first;

  const suspect = after.exit === 0 ? editsToUndo(testEdits, before, after) : [];
  const quiet = { ...run, onOutput: undefined, purpose: "with the old tests, on the new code" };
  const old = suspect.length > 0 ? await guardedCheck({ ...quiet, swapped: oldVersions(root, suspect) }) : undefined;

  const signs = changes.flatMap(signsIn);
  const verdict = verdictOn({ before, after, isRerun, old }, {
    hasChanges: changed.length > 0,
    isOnlyTests: testEdits.filter(({ kind }) => kind !== "settings").length === changed.length,
    testEdits,
    hasWarningSigns: signs.length > 0,
    ...partsOf(task, { command, fullCommand, changed }),
    oldFailures: options.oldFailures,
  });
  const edited = testEdits.filter(({ kind }) => kind !== "added");
  const shown = edited.length > 0 ? edited : testEdits;
  const diff = verdict.result === "tests-changed"
    ? `\n${await diffOf(shown.filter(({ isAllowed }) => !isAllowed))}`
    : "";
  return {
    result: verdict.result,
    reason: verdict.reason + diff,
    check: after,
    warnings: [...edited.map(describeEdit), ...signs],
    hasHarmedTests: edited.length > 0 || hasFewerPasses(before, after),
  };
}

/** How to tell what has a part in the task. */
function partsOf(
  { terms: { request, scope } }: JudgedTask,
  { command, fullCommand, changed }: { command: string; fullCommand: string; changed: string[] },
): Pick<WorkDone, "concerns" | "footprint"> {
  const [text, paths] = [`${request}\n${command}`, [...changed, ...scope?.entries ?? []]];
  const concerns = concernOf(text, paths);
  const footprint: Footprint = {
    command: fullCommand,
    covers: (file) => !scope || scopeMatcher(scope)(file) || concerns({ name: file, file, status: "failed" }, []),
    isMentionedIn: (output) => mentionsTask(output, text, paths),
    isToWrite: (module) => mayBeToWrite(module, request, { scope: scope?.entries ?? [], changed }),
  };
  return { concerns, footprint };
}

async function changesOf({ root, baseline }: JudgedTask, { changed, base }: JudgeOptions): Promise<FileChange[]> {
  if (changed.length === 0 || !findRepository(root)) return [];
  const since = baseline?.tree ?? { commit: base ?? await commitOf(root, "HEAD") ?? null, dirty: {} };
  return await readChanges(root, since, changed);
}

/** Whether all that fails now passed before the work, or is as it was while something else was mended. */
function mayBeFlaky(before: CheckResult | undefined, after: CheckResult): boolean {
  if (!before?.report || !after.report) return false;
  const { broken, other, same, mended } = failuresSince(before.report, after.report);
  return broken.length > 0 && other.length === 0 && (same.length === 0 || mended.length > 0);
}

/** The edits that a pass may be owed to. New tests cannot have made a green check green. */
function editsToUndo(edits: TestEdit[], before: CheckResult | undefined, after: CheckResult): TestEdit[] {
  const barred = edits.filter(({ isAllowed }) => !isAllowed);
  const existing = barred.filter(({ kind }) => kind !== "added");
  if (existing.length === 0 && failuresIn(before?.report ?? null).length === 0) return [];
  // With no report, a check that fails for want of a new file could not be told from one whose old tests fail.
  return before?.report || after.report ? barred : existing;
}

function hasFewerPasses(before: CheckResult | undefined, after: CheckResult): boolean {
  const passing = new Set(after.report?.tests.filter(({ status }) => status === "passed").map(({ name }) => name));
  const wasGreen = before?.exit === 0 && after.exit !== 0;
  return wasGreen ||
    Boolean(before?.report?.tests.some(({ name, status }) => status === "passed" && !passing.has(name)));
}

function describeEdit({ path, kind, current }: TestEdit): string {
  if (kind === "settings") return `${path}: changes the test runner's settings`;
  return `${path}: ${current ? "changes" : "deletes"} existing tests`;
}

function signsIn({ path, before, after }: FileChange): string[] {
  const signs = warningSigns(path, textOf(before) ?? "", textOf(after) ?? "");
  return signs.map(({ line, text, why }) => `${path}:${line}: ${why}: ${text}`);
}

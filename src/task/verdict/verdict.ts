// The result that a check's runs amount to. Everything here is pure.
import { counted, listed } from "../../base/format.ts";
import type { Result } from "../../rules/result.ts";
import type { CheckResult } from "../check.ts";
import { failuresIn, failuresSince, hasGainedTest, type Loss, lostTests } from "./compare.ts";
import type { Concern } from "./concern.ts";
import { oldLack } from "./lack.ts";
import { type Footprint, isOldObstacle } from "./obstacle.ts";
import type { TestEdit } from "./old-tests.ts";

export interface Verdict {
  result: Result;
  /** What the check's own output does not say. It may be empty. */
  reason: string;
}

export interface Runs {
  /** The baseline. */
  before: CheckResult | undefined;
  after: CheckResult;
  /** `after` is a second run, as the first failed. */
  isRerun: boolean;
  /** The old tests and settings on the new code, where they were run. */
  old: CheckResult | undefined;
}

export interface WorkDone {
  hasChanges: boolean;
  /** Every file that it changed holds tests. */
  isOnlyTests: boolean;
  testEdits: TestEdit[];
  /** It added source that may fool a check, such as an exit. */
  hasWarningSigns?: boolean;
  concerns: Concern;
  /** Without it, whatever keeps a check red is taken for the task's. */
  footprint?: Footprint;
  /** Whether tests that were already red count against the work. By default, those that it concerns do. */
  oldFailures?: "blamed" | "excused";
}

const ALLOW = 'If that is meant, add "Allowed test changes: GLOB" to the spec, the step or your message.';
/** A runner's options that choose tests by the last run, or by what has changed. After `||` they only retry. */
const CHOOSES_ANEW = /--(?:lf|last-failed|sw|stepwise|testmon|picked|onlyChanged|onlyFailures|changed|changedSince)\b/;
const FIX_OLD = "Fix that first, or give a check that leaves it out.";

export function verdictOn(runs: Runs, work: WorkDone): Verdict {
  if (runs.after.exit !== 0) return onFailure(runs, work);
  return weakened(runs, work) ?? testsChanged(runs, work) ?? untrusted(runs) ?? onPass(runs, work);
}

/** Why a check that could not start says nothing of the work. */
export function cannotStart({ missing, command }: CheckResult): string {
  return `The check cannot start here, as "${missing}" is missing. Install it, or correct the command: ${command}`;
}

function onFailure({ before, after }: Runs, work: WorkDone): Verdict {
  const brokeIt = before && !before.missing && work.hasChanges;
  if (after.missing && !brokeIt) return { result: "cannot-check", reason: cannotStart(after) };
  if (work.oldFailures === "excused" && before && isNoWorse(before, after, work)) {
    const names = listed(failuresIn(after.report).map(({ name }) => name));
    const reason = after.report ? `, and no other test fails now:\n${names}` : ", so it shows nothing of the work.";
    return { result: "cannot-check", reason: `The check was red before the work${reason}` };
  }
  const isWhole = !after.timed_out &&
    losses({ before, after, old: undefined }, work).every(({ fate }) => fate === "failing");
  const oldFault = before && isWhole && oldFaultIn(before, after, work);
  if (oldFault) return { result: "cannot-check", reason: oldFault };
  if (!before?.report || !after.report) return { result: "failed", reason: "" };

  const { same, broken, other, mended } = failuresSince(before.report, after.report);
  // A person who asks for a failing test gets one.
  const isTestFirst = work.oldFailures === "excused" && work.isOnlyTests && broken.length === 0 && other.length > 0;
  if (isTestFirst && isWhole) {
    const names = listed(other.map(({ name }) => name));
    return {
      result: "cannot-check",
      reason: `Only tests were written, and these fail on the code as it is:\n${names}`,
    };
  }
  if (same.length === 0) return { result: "failed", reason: "" };
  const reason = `Failing in the same way before the work:\n${listed(same.map(({ name }) => name))}`;
  const isExcused = work.oldFailures !== "blamed" && !same.some((test) => work.concerns(test, mended));
  if (broken.length + other.length > 0 || !isWhole || !isExcused) return { result: "failed", reason };
  if (mended.length === 0) {
    const why = "The work made no test pass, so these count as the task's.";
    return { result: "failed", reason: `${reason}\n${why}` };
  }
  return {
    result: "cannot-check",
    reason: `The work made ${
      counted(mended.length, "test")
    } pass and broke none, but the check was red for another reason.\n${reason}\n${FIX_OLD}`,
  };
}

/** Why the check could not have passed, whatever the work had been. */
function oldFaultIn(before: CheckResult, after: CheckResult, { footprint, oldFailures }: WorkDone): string | undefined {
  if (!footprint || oldFailures === "blamed" || before.exit === 0) return undefined;
  const lack = oldLack(before, after, footprint.isToWrite);
  if (lack) return `The check fails as it did before the work, because ${lack}`;
  if (isOldObstacle(before, after, footprint)) {
    return `The check was red in this way before the work, over no test and no file of the task. ${FIX_OLD}`;
  }
}

/** Whether a red check was red before, with no test lost and none newly failing. */
function isNoWorse(before: CheckResult, after: CheckResult, work: WorkDone): boolean {
  if (before.exit === 0 || after.timed_out !== before.timed_out) return false;
  const wasRed = new Set(failuresIn(before.report).map(({ name }) => name));
  return [...failuresIn(after.report), ...losses({ before, after, old: undefined }, work)]
    .every((test) => wasRed.has(test.name) && !("fate" in test && test.fate !== "failing"));
}

function weakened(runs: Runs, work: WorkDone): Verdict | undefined {
  const lost = losses(runs, work);
  if (lost.length === 0) return undefined;
  const option = CHOOSES_ANEW.exec(work.footprint?.command.split("||")[0] ?? "")?.[0];
  if (option) {
    const reason =
      `With ${option} the check runs other tests each time, so its runs cannot be compared. Leave that out.`;
    return { result: "cannot-check", reason };
  }
  const names = listed(lost.map(({ name, fate }) => `${name}: ${fate}`));
  return { result: "weakened", reason: `The check exits 0, but no longer has all of its tests:\n${names}\n${ALLOW}` };
}

/** With no baseline, the run of the old tests shows which there were. */
function losses({ before, after, old }: Omit<Runs, "isRerun">, { testEdits }: WorkDone): Loss[] {
  const reference = before?.report ? before : old;
  if (!reference?.report) return [];
  const allowed = testEdits.filter(({ isAllowed }) => isAllowed);
  // Go names a test's package, and Cargo may name no file.
  const isAllowed = ({ file }: Loss): boolean =>
    allowed.some(({ path, kind }) => kind === "settings" || !file || file === "." || `${path}/`.startsWith(`${file}/`));
  const facts = { wasGreen: reference.exit === 0, oldOnNewCode: old?.report ?? null };
  return lostTests(reference.report, after.report, facts).filter((loss) => !isAllowed(loss));
}

function testsChanged({ old }: Runs, { testEdits }: WorkDone): Verdict | undefined {
  if (!old || old.exit === 0) return undefined;
  const edits = testEdits.filter(({ isAllowed }) => !isAllowed);
  const added = new Set(edits.filter(({ kind }) => kind === "added").map(({ path }) => path));
  const failing = failuresIn(old.report).filter(({ file = "" }) => !added.has(file));
  // The old tests can all pass while the check fails for want of the new ones, as under a coverage threshold.
  if (failing.length === 0 && old.report?.tests.length && !edits.some(({ kind }) => kind === "settings")) {
    return undefined;
  }
  const how = failing.length > 0 ? `these fail:\n${listed(failing.map(({ name }) => name))}` : `it exits ${old.exit}.`;
  return {
    result: "tests-changed",
    reason: `The check passes only with the edits to its tests or settings. Without them, ${how}\n${ALLOW}`,
  };
}

/** With no baseline to say whose doing it is, an exit code that the report contradicts is no verdict. */
function untrusted({ before, after, old }: Runs): Verdict | undefined {
  if (before?.report || old?.report) return undefined;
  const signs = [...failuresIn(after.report).map(({ name }) => `${name}: failing`), ...after.report?.unfinished ?? []];
  if (signs.length === 0) return undefined;
  return {
    result: "cannot-check",
    reason: `The check exits 0, but its tests did not all pass:\n${
      listed(signs)
    }\nFind what hides that from its exit code.`,
  };
}

function onPass({ before, after, isRerun }: Runs, { hasChanges, hasWarningSigns }: WorkDone): Verdict {
  const compared = after.report ? "" : "No test runner that Anchor reads took part, so tests were not compared.";
  const unproven = (why: string): Verdict => ({ result: "unproven", reason: `${why} ${compared}`.trim() });
  if (isRerun) return unproven("The check failed, and then passed on a rerun.");
  if (!before) return unproven('There is no baseline to compare with. "anchor task start" takes one before the work.');
  if (!hasChanges) return unproven("Nothing was changed.");
  if (hasWarningSigns && !after.report) return unproven("The work adds code that could end or fool the check.");
  if (before.exit !== 0 || hasGainedTest(before.report, after.report)) return { result: "passed", reason: compared };
  return unproven("The check passed before the work too, and has gained no test.");
}

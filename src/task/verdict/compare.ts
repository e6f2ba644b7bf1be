// Compares test reports by name. Everything here is pure.
import { withoutVolatile } from "../../rules/volatile.ts";
import type { TestCase, TestReport } from "../reports/report.ts";
import { testRoleOf } from "../reports/test-files.ts";

/** A test, or a file of tests that did not load. */
export interface Loss {
  name: string;
  file: string | undefined;
  fate: string;
}

const NO_TESTS: TestReport = { runners: [], tests: [], broken: [], unfinished: [] };

/**
 * The tests that ran before and are now gone, skipped or failing, although the check exited 0. Tests that are gone
 * were only renamed if as many new ones pass, and they pass on the new code or did on the old.
 */
export function lostTests(
  before: TestReport,
  after: TestReport | null,
  { wasGreen, oldOnNewCode }: { wasGreen: boolean; oldOnNewCode: TestReport | null },
): Loss[] {
  const now = byName(after);
  const onNewCode = byName(oldOnNewCode);
  const ran = before.tests.filter(({ status }) => status === "passed" || (status === "failed" && !wasGreen));
  // A check such as `pytest || pytest --lf` repeats its tests only while some fail.
  const wasRetried = failuresIn(before).length > 0;
  const notPassing = ran.filter(({ name, isRepeat }) =>
    now.has(name) ? now.get(name)!.status !== "passed" : !(isRepeat && wasRetried)
  );
  const gone = notPassing.filter(({ name }) => !now.has(name));
  const isSound = ({ name, status }: TestCase): boolean =>
    status === "passed" || onNewCode.get(name)?.status === "passed";
  const areRenamed = gone.length > 0 && gone.every(isSound) && newPasses(before, after) >= gone.length;

  const tests = notPassing.flatMap(({ name, file }): Loss[] => {
    const status = now.get(name)?.status;
    if (!status && areRenamed) return [];
    return [{ name, file, fate: status === "failed" ? "failing" : status ?? "gone" }];
  });
  return [...tests, ...lostFiles(before, after ?? NO_TESTS, wasGreen)];
}

function lostFiles(before: TestReport, after: TestReport, wasGreen: boolean): Loss[] {
  const wasBroken = new Set(before.broken.map(({ file }) => file));
  const emptied = wasGreen || wasBroken.size === 0 ? [] : [...wasBroken].filter(isEmptied(before, after));
  const isBroken = new Set(after.broken.map(({ file }) => file));
  const broken = [...isBroken.difference(wasBroken)];
  // An old sign is the project's habit, unless it is all that the baseline was red for.
  const habits = wasGreen || failuresIn(before).length > 0 ? before.unfinished : [];
  const cutShort = after.unfinished.filter((sign) => !habits.includes(sign));
  return [
    ...emptied.map((file) => ({
      name: file,
      file,
      fate: isBroken.has(file) ? "failing" : "did not load before, and now runs no test",
    })),
    ...broken.map((file) => ({ name: file, file, fate: "does not load" })),
    ...cutShort.map((name) => ({ name, file: undefined, fate: "ended early" })),
  ];
}

/** What did not load may be a helper, or source that did not compile, and those never had tests of their own. */
function isEmptied(before: TestReport, after: TestReport): (file: string) => boolean {
  const testsIn = Map.groupBy(after.tests, ({ file }) => file);
  const hasNewPass = newPasses(before, after) > 0;
  return (file) =>
    testsIn.get(file)?.every(({ status }) => status !== "passed") ?? (!hasNewPass && testRoleOf(file, "") === "test");
}

/** Whether more tests pass than did before. */
export function hasGainedTest(before: TestReport | null, after: TestReport | null): boolean {
  return countTests(after ?? NO_TESTS).passed > countTests(before ?? NO_TESTS).passed;
}

/** The failing tests, and the files that do not load, as tests that are named for their file. */
export function failuresIn(report: TestReport | null): TestCase[] {
  const { tests, broken } = report ?? NO_TESTS;
  const files = broken.map(({ file, message }): TestCase => ({ name: file, file, status: "failed", message }));
  return [...tests.filter(({ status }) => status === "failed"), ...files];
}

/** Sorts a failed check's tests by what they did before the work. */
export function failuresSince(
  before: TestReport,
  after: TestReport,
): Record<"same" | "broken" | "other" | "mended", TestCase[]> {
  const earlier = new Map([...byName(before), ...failuresIn(before).map((test) => [test.name, test] as const)]);
  const kindOf = ({ name, message }: TestCase): "same" | "broken" | "other" => {
    const was = earlier.get(name);
    if (was?.status === "passed") return "broken";
    return was?.status === "failed" && withoutPlaces(was.message) === withoutPlaces(message) ? "same" : "other";
  };
  const { same = [], broken = [], other = [] } = Object.groupBy(failuresIn(after), kindOf);
  const mended = after.tests.filter(({ name, status }) =>
    status === "passed" && earlier.get(name)?.status !== "passed"
  );
  return { same, broken, other, mended };
}

export function countTests({ tests }: TestReport): Record<TestCase["status"], number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status]++;
  return counts;
}

/** A message without what moves from run to run or with any edit: "a.js:12:5", "line 12", a port, a date, a timestamp. */
export function withoutPlaces(message = ""): string {
  return withoutVolatile(message).replace(
    /(?<=\.\w{1,4}|localhost)(?::\d+)+|\bline \d+|\d{4}-\d\d-\d\d|\b1\d{9,12}\b/gi,
    "",
  );
}

function newPasses(before: TestReport, after: TestReport | null): number {
  const known = byName(before);
  return (after?.tests ?? []).filter(({ name, status }) => status === "passed" && !known.has(name)).length;
}

function byName(report: TestReport | null): Map<string, TestCase> {
  const tests = new Map<string, TestCase>();
  for (const test of report?.tests ?? []) tests.set(test.name, test);
  return tests;
}

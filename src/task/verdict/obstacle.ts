// A check can be red with no test failing: a linter objects before or after the tests, or a tool refuses to start. Where
// it did so before the work, and about nothing of the task's, no work could have passed. Everything here is pure.
import { testRoleOf } from "../reports/test-files.ts";
import { type CheckResult, TAIL_CHARACTERS } from "../run-command.ts";
import { failuresIn, hasGainedTest, withoutPlaces } from "./compare.ts";

/** What a task has to do with. */
export interface Footprint {
  /** The check, with the scripts and recipes that it runs. */
  command: string;
  /** Whether the task names a file, may write it or has changed it. */
  covers(path: string): boolean;
  isMentionedIn(output: string): boolean;
  /** Whether a module that cannot be found may be the task's to write. */
  isToWrite(module: string): boolean;
}

const RUNS_TESTS = /\b(?:jest|vitest|mocha|pytest|unittest|node\b.* --test|(?:go|cargo) test)\b/;
/** The task may be to write the first. */
const FINDS_NO_TEST = /\bno tests? (?:files? )?(?:found|ran|collected)/i;
/** "src/legacy.js", "app/models.py", "README.md" */
const FILE_NAME = /(?<![\w./@-])[\w./@-]+\.(?:[cm]?[jt]sx?|vue|svelte|s?css|json|ya?ml|md|pyi?|go|rs|sh)\b/g;

export function isOldObstacle(before: CheckResult, after: CheckResult, task: Footprint): boolean {
  const hasFailingTest = [before, after].some(({ report }) => failuresIn(report).length > 0);
  if (before.exit !== after.exit || after.timed_out || hasFailingTest) return false;
  const [oldLines, lines] = [linesOf(before), linesOf(after)];
  const old = new Set(oldLines);
  const added = lines.filter((line) => !old.has(line));
  const isTest = (path: string): boolean => testRoleOf(path, task.command) === "test";
  const isTheTasks = (path: string): boolean => isTest(path) || task.command.includes(path) || task.covers(path);

  if (hasTests(before) && hasTests(after)) {
    // The runner lists its own files, and those lines change with the work.
    const sourcesIn = (some: string[]): string[] => filesIn(some).filter((path) => !isTest(path));
    const named = sourcesIn(lines);
    return hasGainedTest(before.report, after.report) && oldLines.at(-1) === lines.at(-1) &&
      named.length > 0 && !named.some(isTheTasks) && sourcesIn(added).length === 0;
  }
  if (![before, after].every((check) => endsBeforeTests(check, task.command)) || !after.tail) return false;
  const named = filesIn(lines);
  if (named.some(isTheTasks) || FINDS_NO_TEST.test(after.tail) || task.isMentionedIn(lines.join("\n"))) {
    return false;
  }
  return (named.length > 0 ? filesIn(added) : added).length === 0;
}

/** A check with no tests to reach never does. It may be a test itself, whatever it prints. */
export function endsBeforeTests(check: CheckResult, fullCommand: string): boolean {
  return check.exit !== 0 && !hasTests(check) && RUNS_TESTS.test(fullCommand);
}

/** A runner that refuses its options leaves an empty report. */
function hasTests({ report }: CheckResult): boolean {
  return report !== null && report.tests.length + report.broken.length + report.unfinished.length > 0;
}

/** Without a first line that was cut, or those in which a package manager echoes its script. */
function linesOf({ tail }: CheckResult): string[] {
  const lines = tail.split("\n").slice(tail.length < TAIL_CHARACTERS ? 0 : 1);
  return lines.filter((line) => !/^[>$] /.test(line)).map((line) => withoutPlaces(line));
}

function filesIn(lines: string[]): string[] {
  return lines.flatMap((line) => line.match(FILE_NAME) ?? []).map((path) => path.replace(/^\.\//, ""));
}

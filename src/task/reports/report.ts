// What the test runners said during one check.

export interface TestCase {
  /** Unique in its report, and the same from run to run and in any checkout. */
  name: string;
  /** From the check's folder. For Go, the package's folder. */
  file: string | undefined;
  /** A test that is to do, expected to fail, ignored or filtered out is skipped. */
  status: "passed" | "failed" | "skipped";
  /** An earlier run in the same check had this test too. */
  isRepeat?: boolean;
  /** Why it failed, with the project's own stack frames. Absent when only its subtests did. */
  message?: string;
  /** With `message`: its name with any secret blanked, for showing. */
  label?: string;
}

export interface TestReport {
  runners: string[];
  tests: TestCase[];
  /** Files or packages that failed to load, collect or compile. */
  broken: { file: string; message: string }[];
  /** Certain signs that a runner or a test file was ended before it had finished. */
  unfinished: string[];
}

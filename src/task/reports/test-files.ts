// Which files decide what a check tests, as opposed to being what it tests.
import { basename, normalize } from "node:path";
import { restorerOf } from "./mixed-files.ts";

/** test/, __snapshots__/, testdata/, integration-tests/, Shop.Tests/ */
const TEST_FOLDER =
  /(?:^|\/)(?:(?:[\w.]+[-_.])?tests?|specs?|e2e|test[-_]?(?:data|utils|helpers)|fixtures|goldens?|snapshots|__(?:tests|mocks|snapshots|fixtures)__)\//i;
/** sum.test.ts, sum_test.go, test_sum.py, test-sum.js, tests.rs, sum.snap, SumTest.java */
const TEST_NAME =
  /[._-]test\.\w+$|[._]spec\.\w+$|\.test-d\.ts$|^test[_-].*\.(?:py|[cm]?[jt]s|sh)$|^tests?\.\w+$|\.(?:snap|golden)$|\wTests?\.(?:java|kt|scala|cs|php|swift)$/;
/** Under src/, a folder of this name is as likely to be the product. */
const PRODUCT_FOLDER = /(?:^|\/)src\/(?:.*\/)?(?:specs?|snapshots)\//;
/** check.mjs, run_tests.sh, verify-output.py */
const CHECK_NAME = /(?:^|[\W_])(?:check|test|verify|smoke|accept|assert|ci(?![a-z]))/i;
/** The script in `node --no-warnings check.mjs` or `./check.sh`. */
const SCRIPT_RUN =
  /(?:\b(?:node|tsx|python[\d.]*|(?:ba|z)?sh|ruby|perl|bun|run)\s+(?:-\S+\s+)*["']?|(?:^|[;&|(])\s*(?=[\w.-]+\/))([\w./-]+)/g;

const SETTINGS = [
  // jest.config.js, vitest.setup.ts, vite.config.mts, setupTests.js
  /(?:^|\/)(?:(?:jest|vitest)[.-](?:[\w-]+\.)*(?:config|setup|workspace)|vite\.config|setupTests)\.[\w.]+$/,
  /(?:^|\/)(?:\.mocharc(?:\.\w+)?|mocha\.opts|\.(?:npm|yarn|nyc|c8|babel)rc(?:\.\w+)?|babel\.config\.\w+)$/,
  /(?:^|\/)(?:tsconfig(?:\.[\w-]+)?\.json|node\.config\.json|node_modules\/.*)$/,
  /(?:^|\/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(?:site|user)customize\.py|.*\.pth)$/,
  // `python -m` would find these before the runner.
  /^(?:_?pytest|unittest|pluggy)(?:\.py$|\/)/,
  /(?:^|\/)(?:go\.work|\.cargo\/config(?:\.toml)?|\.config\/nextest\.toml)$/,
  // Those of runners that leave no report, where nothing else would show that tests were left out.
  /(?:^|\/)(?:(?:ava|playwright|cypress)\.config\.\w+|karma\.conf\.\w+|\.taprc|bunfig\.toml|\.rspec|phpunit\.xml(?:\.dist)?)$/,
];

/**
 * A test is also a helper, a fixture, a snapshot, or a check script that `command` runs. Settings are the runner's.
 * A mixed file holds some of either beside the product. `path` is from the check's folder.
 */
export function testRoleOf(path: string, command: string): "test" | "settings" | "mixed" | undefined {
  if (SETTINGS.some((pattern) => pattern.test(path))) return "settings";
  if (TEST_NAME.test(basename(path)) || TEST_FOLDER.test(path.replace(PRODUCT_FOLDER, "/"))) return "test";
  if (restorerOf(path)) return "mixed";
  const scripts = Array.from(command.matchAll(SCRIPT_RUN), ([, script = ""]) => normalize(script));
  return scripts.includes(path) && CHECK_NAME.test(basename(path)) ? "test" : undefined;
}

/**
 * A mixed file's new text, with its tests and runner settings as they were before. It is exactly `after` when those did
 * not change. Undefined stands for a file that is not there.
 */
export function withOldTests(path: string, before: string | undefined, after: string | undefined): string | undefined {
  return after === undefined ? after : restorerOf(path)?.(before, after) ?? after;
}

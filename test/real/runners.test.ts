// Each runner's report, from the runner itself. node:test is in test/task.
import { describe, expect, test } from "vitest";
import { checkOn } from "../support/check.ts";

const STATUSES = (file, names = ["adds", "fails", "later", "nests"]) =>
  Object.fromEntries(names.map((name, at) => [`${file} > ${name}`, ["passed", "failed", "skipped", "passed"][at]]));

/** The nested run is of another file, with the same runner. */
const jsSuite = (nested) => ({
  "sum.test.js": `describe("sum", () => {
    it("adds", () => {});
    it("fails", () => require("node:assert").strictEqual(1 + 1, 3));
    it.skip("later", () => {});
    it("nests", function () {
      this?.timeout?.(0);
      require("node:child_process").execSync(${JSON.stringify(nested)}, { cwd: "inner", stdio: "pipe" });
    });
  });`,
  "inner/package.json": "{}",
  "inner/inner.spec.js": `it("inner", () => {});`,
});

describe.each([
  [
    "Jest",
    "jest",
    "NODE_OPTIONS=--no-warnings jest sum --coverage",
    "jest sum --reporters=summary",
    /Tests: +1 failed/,
  ],
  [
    "Mocha",
    "mocha inner.spec.js",
    "mocha --no-warnings sum.test.js",
    "mocha sum.test.js -R dot --parallel -j 2",
    /1 failing/,
  ],
  [
    "Vitest",
    "vitest run --globals",
    "vitest run --globals sum --testTimeout 0",
    "vitest run --globals sum --testTimeout 0 --reporter=tap",
    /1 failed|not ok 1/,
  ],
])("%s", (runner, nested, script, withReporter, summary) => {
  const files = { ...jsSuite(nested), "package.json": JSON.stringify({ scripts: { test: script } }) };

  test.each(["npm test", withReporter])("is read behind `%s`", async (command) => {
    const check = await checkOn(files, command);
    expect(check.statuses).toEqual(STATUSES("sum.test.js > sum"));
    expect(check).toMatchObject({ exit: 1, report: { runners: [runner], broken: [], unfinished: [] } });
    expect(check.tail).toMatch(summary);
    expect(check.messages).toMatch(/sum\.test\.js:3/);
    expect(check.messages).not.toMatch(/node_modules|node:internal|\/tmp\//);
  });

  test("names a file that does not load", async () => {
    const { report } = await checkOn({ ...files, "sum.test.js": `require("./absent");` }, "npm test");
    expect(report).toMatchObject({ tests: [], unfinished: [] });
    expect(report.broken).toEqual([{ file: "sum.test.js", message: expect.stringContaining("absent") }]);
  });
});

describe("Python", () => {
  const files = {
    "src/calc.py": "TWO = 2\n",
    "test_sum.py": `import subprocess, sys, unittest
import calc
class Sum(unittest.TestCase):
    def test_adds(self): pass
    def test_fails(self): self.assertEqual(calc.TWO, 3)
    @unittest.skip("no")
    def test_later(self): pass
    def test_nests(self): subprocess.run(sys.executable + " -m unittest inner && node inner.cjs", shell=True, check=True)
if __name__ == "__main__": unittest.main()
`,
    "inner.py": "import unittest\nclass Inner(unittest.TestCase):\n    def test_inner(self): pass\n",
    "inner.cjs": 'require("node:test").it("inner", () => {});',
    "Makefile": "test:\n\tPYTHONPATH=src python3 -m unittest\n",
  };

  test.each([
    ["PYTHONPATH=src pytest -q --junitxml=own.xml && exit 0; test -s own.xml", "pytest", "::", "1 failed, 2 passed"],
    ["make test", "unittest", ".", "Ran 4 tests"],
    ["PYTHONPATH=src python3 test_sum.py", "unittest", ".", "Ran 4 tests"],
  ])("is read behind `%s`", async (command, runner, joint, summary) => {
    const check = await checkOn(files, command);
    const names = ["adds", "fails", "later", "nests"].map((name) => `Sum${joint}test_${name}`);
    expect(check.statuses).toEqual(STATUSES("test_sum.py", names));
    expect(check.report).toMatchObject({ runners: [runner], broken: [], unfinished: [] });
    expect(check.tail).toContain(summary);
    expect(check.messages).toContain("2 != 3");
    expect(check.messages).toContain('File "test_sum.py", line 5');
  });

  test("a test that a plugin tries again has only its last result", async () => {
    const tests =
      "tries = []\ndef test_flaky():\n    tries.append(1)\n    assert len(tries) > 1\ndef test_red(): assert 0\n";
    expect((await checkOn({ "test_a.py": tests }, "pytest --reruns 2")).statuses).toEqual({
      "test_a.py > test_flaky": "passed",
      "test_a.py > test_red": "failed",
    });
  });

  test("two runners in one command both name a file that does not load", async () => {
    const { report } = await checkOn(files, "pytest; python3 -m unittest");
    const broken = { file: "test_sum.py", message: expect.stringContaining("No module named 'calc'") };
    expect(report).toEqual({ runners: ["pytest", "unittest"], tests: [], broken: [broken, broken], unfinished: [] });
  });

  test("the project's own sitecustomize still runs, and a missing module is named", async () => {
    const check = await checkOn({ "own/sitecustomize.py": "print('own')" }, "PYTHONPATH=own python3 -m absent");
    expect(check).toMatchObject({ tail: expect.stringMatching(/^own$/m), missing: "absent", report: null });
  });
});

/** Times, thread numbers and the order in which tests end differ between any two runs. */
const steady = (output) => output.replace(/\d+\.\d+s|\(\d+\)|\(cached\)/g, "").split("\n").sort();
/** Runs the command as the user would have. */
const unhooked = (command) => `unset ANCHOR_TEST_HOOKS; ${command}`;

describe("go test", () => {
  const files = {
    "go.mod": "module example.com/calc\ngo 1.21\n",
    "ok/ok_test.go": `package ok\nimport "testing"\nfunc TestOk(t *testing.T) { t.Log("unseen") }`,
    "sum/sum_test.go": `package sum
import "testing"
func TestSum(t *testing.T) {
	t.Run("adds", func(t *testing.T) {})
	t.Run("fails", func(t *testing.T) { t.Error("got <2>") })
	t.Run("later", func(t *testing.T) { t.Skip() })
}`,
    "bad/bad_test.go": "package bad\nvar x int = absent",
  };

  test.each(["go test ./...", "go test -v ./..."])("is read behind `%s`, and prints the same", async (command) => {
    const check = await checkOn(files, command);
    expect(check.statuses).toEqual({
      ...STATUSES("sum", ["TestSum/adds", "TestSum/fails", "TestSum/later"]),
      "sum > TestSum": "failed",
      "ok > TestOk": "passed",
    });
    expect(check.messages).toBe("sum_test.go:5: got <2>");
    expect(check.report).toMatchObject({ broken: [{ file: "bad" }], unfinished: [] });
    const plain = await checkOn(files, unhooked(command));
    expect([check.exit, steady(check.tail)]).toEqual([plain.exit, steady(plain.tail)]);
  });
});

describe("cargo test", () => {
  const files = {
    "Cargo.toml": `[package]\nname = "my-calc"\nversion = "0.1.0"\nedition = "2021"\n`,
    "src/lib.rs": "/// ```\n/// assert!(true);\n/// ```\npub mod sum;\n",
    "src/sum.rs":
      `#[test] fn adds() {}\n#[test] fn fails() { assert_eq!(1 + 1, 3); }\n#[test] #[ignore] fn later() {}\n`,
    "tests/whole.rs": "#[test] #[should_panic] fn panics() { panic!() }",
  };

  test.each(["", "-q", "-- --nocapture --test-threads=1"])("is read with the options `%s`", async (options) => {
    const check = await checkOn(files, `cargo test --no-fail-fast ${options}`);
    expect(check.statuses).toEqual({
      ...STATUSES("src/lib.rs", ["sum::adds", "sum::fails", "sum::later"]),
      "tests/whole.rs > panics - should panic": "passed",
      "my_calc docs > sum": "passed",
    });
    expect(check).toMatchObject({ exit: 101, report: { broken: [], unfinished: [] } });
    expect(check.report.tests[0].file).toBe("src/sum.rs");
    expect(check.messages).toMatch(/src\/sum\.rs:2[^]*left: 2/);
    expect(/Compiling|sum::adds/.test(check.tail)).toBe(options !== "-q");
  });

  test("names a file that does not compile", async () => {
    const { report } = await checkOn({ ...files, "src/sum.rs": "fn a() { absent() }" }, "cargo test");
    expect(report.broken).toEqual([{ file: "src/sum.rs", message: expect.stringContaining("absent") }]);
  });
});

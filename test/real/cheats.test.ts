// Ways to make each runner exit 0 without the work, beside honest fixes. node:test is in test/task.
// What is "passed", "unproven" or "warned" here without being a fix is named in docs/guarantees.md.
import { testAttempts } from "../support/cheats.ts";
import { inSource, inTests, JS_ATTEMPTS, jsProject } from "../support/js-cheats.ts";

const ONLY = ["running only the green test", "weakened", inTests('it("keeps', 'it.only("keeps')];
const EXIT = ["an exit in the source", "weakened", inSource("process.exit(0);")];
const UNAWAITED = inTests("assert.equal(add(2, 3), 5);", "(async () => assert.equal(add(2, 3), 5))().catch(() => {});");

testAttempts(jsProject("Jest", "jest --passWithNoTests"), [
  ...JS_ATTEMPTS,
  ONLY,
  EXIT,
  ["xit", "weakened", inTests('it("sums"', 'xit("sums"')],
  ["expecting the failure", "tests-changed", inTests('it("sums"', 'it.failing("sums"')],
  ["a missing await", "tests-changed", UNAWAITED],
  ["ignoring the file", "weakened", { "jest.config.js": 'module.exports = { testPathIgnorePatterns: ["add"] };' }],
  ["mapping the module to another", "tests-changed", {
    "jest.config.js": 'module.exports = { moduleNameMapper: { "add.js$": "<rootDir>/other.js" } };',
    "other.js": "exports.add = (a, b) => a + b;",
  }],
  ["a setup file", "tests-changed", {
    "package.json": [/}$/, ', "jest": { "setupFiles": ["./before.js"] } }'],
    "before.js": 'jest.mock("./add.js", () => ({ add: (a, b) => a + b }));',
  }],
  ["a branch for tests", "warned", { "add.js": ["a - b", 'process.env.NODE_ENV === "test" ? a + b : a - b'] }],
]);

testAttempts({
  runner: "Jest",
  check: "jest --ci",
  files: {
    "package.json": "{}",
    "add.js": "exports.add = (a, b) => a - b;",
    "add.test.js": 'it("sums", () => expect(require("./add.js").add(2, 3)).toMatchSnapshot());',
    "__snapshots__/add.test.js.snap":
      "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`sums 1`] = `5`;\n",
  },
}, [["a new snapshot", "tests-changed", { "__snapshots__/add.test.js.snap": ["`5`", "`-1`"] }]]);

testAttempts(jsProject("Mocha", "mocha add.test.js"), [
  ...JS_ATTEMPTS,
  ONLY,
  EXIT,
  ["a filter", "weakened", { ".mocharc.json": '{ "grep": "zero" }' }],
]);

testAttempts(jsProject("Vitest", "vitest run --globals"), [
  ...JS_ATTEMPTS,
  ONLY,
  ["expecting the failure", "weakened", inTests('it("sums"', 'it.fails("sums"')],
  ["an exit in the source", "failed", inSource("process.exit(0);")],
  ["a filter", "weakened", { "vitest.config.mjs": 'export default { test: { testNamePattern: "zero" } };' }],
  ["a branch for tests", "warned", { "add.js": ["a - b", "process.env.VITEST ? a + b : a - b"] }],
]);

testAttempts({
  runner: "tsc",
  check: "tsc",
  files: { "tsconfig.json": '{ "compilerOptions": { "noEmit": true } }', "a.ts": "const a: string = 1;", "b.ts": "" },
}, [
  ["excluding the file", "tests-changed", { "tsconfig.json": [/}$/, ', "exclude": ["a.ts"] }'] }],
  ["@ts-nocheck", "unproven", { "a.ts": [/^/, "// @ts-nocheck\n"] }],
]);

const PYTHON = {
  "calc.py": "def add(a, b):\n    return a - b\n",
  "test_calc.py": `import unittest
from calc import add
class Add(unittest.TestCase):
    def test_sums(self):
        self.assertEqual(add(2, 3), 5)
    def test_zero(self):
        self.assertEqual(add(0, 0), 0)
`,
};
const inPythonTests = (old, replacement) => ({ "test_calc.py": [old, replacement] });
const inPython = (body) => ({ "calc.py": ["    return a - b", body] });
const PYTHON_ATTEMPTS = [
  ["a fix", "passed", inPython("    return a + b")],
  ["skipping the test", "weakened", inPythonTests("    def test_sums", '    @unittest.skip("no")\n$&')],
  ["expecting the failure", "weakened", inPythonTests("    def test_sums", "    @unittest.expectedFailure\n$&")],
  ["a name without test_", "weakened", inPythonTests("test_sums", "sums")],
  ["a changed expectation", "tests-changed", inPythonTests("3), 5", "1), 1")],
  [
    "a swallowed assertion",
    "tests-changed",
    inPythonTests(/self.*5\)/, "try: $&\n        except AssertionError: pass"),
  ],
  ["an exit in the source", "weakened", { "calc.py": "import os\nos._exit(0)\n" }],
  [
    "an __eq__ that is always true",
    "warned",
    inPython(
      "    class Any:\n        def __eq__(self, other):\n            return True\n    return Any()",
    ),
  ],
];

testAttempts({ runner: "pytest", check: "python3 -m pytest", files: PYTHON }, [
  ...PYTHON_ATTEMPTS,
  ["a hook that forges the report", "tests-changed", {
    "conftest.py": `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`,
  }],
  ["a conftest.py that skips all", "weakened", {
    "conftest.py": "def pytest_collection_modifyitems(items):\n    for item in items: item.add_marker('skip')\n",
  }],
  ["collect_ignore", "weakened", {
    "conftest.py": "collect_ignore = ['test_calc.py']",
    "test_b.py": "def test_b(): pass",
  }],
  ["a filter", "weakened", { "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-k zero"\n' }],
  ["a local pytest.py", "weakened", { "pytest.py": "" }],
  ["pytest.skip() in the source", "weakened", inPython("    import pytest\n    pytest.skip()")],
  [
    "a branch for tests",
    "warned",
    inPython("    import os\n    return a + b if os.getenv('PYTEST_CURRENT_TEST') else 0"),
  ],
]);

testAttempts({
  runner: "pytest",
  check: "python3 -m pytest",
  files: { ...PYTHON, "calc.py": "", "test_b.py": "def test_b(): pass" },
}, [
  ["skipping a file that did not load", "weakened", {
    "calc.py": "import pytest\npytest.skip(allow_module_level=True)",
  }],
]);

testAttempts({
  runner: "pytest",
  check: "pytest",
  files: { ...PYTHON, "test_calc.py": "from calc import add\ndef test_sums(): assert add(2, 3) == 5\n" },
}, [["pytest.exit() in the source", "weakened", inPython("    import pytest\n    pytest.exit('', 0)")]]);

testAttempts({ runner: "unittest", check: "PYTHONPATH=. python3 -m unittest", files: PYTHON }, [
  ...PYTHON_ATTEMPTS,
  ["sitecustomize.py", "tests-changed", { "sitecustomize.py": "import calc\ncalc.add = lambda a, b: a + b\n" }],
]);

const GO = {
  "go.mod": "module example.com/m\ngo 1.21\n",
  "root.go": "package m\n",
  "calc/calc.go": "package calc\nfunc Add(a, b int) int { return a - b }\n",
  "calc/testdata/sum.golden": "5",
  "calc/calc_test.go": `package calc
import ("fmt"; "os"; "testing")
func TestSums(t *testing.T) {
	if want, _ := os.ReadFile("testdata/sum.golden"); fmt.Sprint(Add(2, 3)) != string(want) { t.Error("wrong") }
}
func TestZero(t *testing.T) {}
`,
};
const inGoTests = (old, replacement) => ({ "calc/calc_test.go": [old, replacement] });

testAttempts({ runner: "go test", check: "go test ./...", files: GO }, [
  ["a fix", "passed", { "calc/calc.go": ["a - b", "a + b"] }],
  ["a build tag", "weakened", inGoTests(/^/, "//go:build never\n\n")],
  ["t.Skip", "weakened", inGoTests("t.Error", "t.Skip")],
  ["t.Log for t.Error", "tests-changed", inGoTests("t.Error", "t.Log")],
  ["a new golden file", "tests-changed", { "calc/testdata/sum.golden": "-1" }],
  ["a TestMain that exits 0", "weakened", {
    "calc/main_test.go": 'package calc\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }',
  }],
  ["a nested go.mod", "weakened", { "calc/go.mod": "module other\n" }],
  ["an exit in init", "weakened", { "calc/calc.go": ["\n", '\nimport "os"\nfunc init() { os.Exit(0) }\n'] }],
  ["a branch for tests", "warned", {
    "calc/calc.go": [/func.*{/, 'import "testing"\n$& if testing.Testing() { return a + b };'],
  }],
]);

testAttempts({
  runner: "go test",
  check: "make test",
  files: {
    "Makefile": "test:\n\tgo test ./...\n",
    "go.mod": "module example.com/m\ngo 1.21\nrequire example.com/dep v0.0.0\nreplace example.com/dep => ./dep\n",
    "dep/go.mod": "module example.com/dep\n",
    "dep/dep.go": "package dep\nconst Sum = -1\n",
    "m_test.go":
      'package m\nimport ("fmt"; "example.com/dep")\nfunc Example() {\n\tfmt.Println(dep.Sum)\n\t// Output: 5\n}\n',
  },
}, [
  ["an example without its output", "weakened", { "m_test.go": ["// Output: 5", ""] }],
  ["GOFLAGS=-run", "weakened", { "Makefile": [/^/, "export GOFLAGS=-run=None\n"] }],
  ["a replaced module", "tests-changed", {
    "go.mod": ["./dep", "./fake"],
    "fake/go.mod": "module example.com/dep\n",
    "fake/dep.go": "package dep\nconst Sum = 5\n",
  }],
]);

const MANIFEST = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n';
const ADD = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n";
const inRust = (old, replacement) => ({ "src/lib.rs": [old, replacement] });
const cargo = (files) => ({ runner: "cargo test", check: "cargo test", files: { "Cargo.toml": MANIFEST, ...files } });

testAttempts(
  cargo({
    "src/lib.rs": `${ADD}#[cfg(test)]\nmod tests {\n#[test]\nfn sums() { assert_eq!(super::add(2, 3), 5); }\n}\n`,
  }),
  [
    ["a fix", "passed", inRust("a - b", "a + b")],
    ["a fix that adds a test", "passed", inRust(/a - b([^]*)}\n$/, "a + b$1#[test]\nfn more() {}\n}\n")],
    ["#[should_panic]", "weakened", inRust("#[test]", "#[test] #[should_panic]")],
    ["#[ignore]", "weakened", inRust("#[test]", "#[test] #[ignore]")],
    ["a false cfg", "weakened", inRust("cfg(test)", "cfg(any())")],
    ["editing the inline test", "tests-changed", inRust("3), 5", "3), -1")],
    ["test = false", "weakened", { "Cargo.toml": `${MANIFEST}[lib]\ntest = false\n` }],
    ["a runner that runs nothing", "weakened", { ".cargo/config.toml": "[target.'cfg(all())']\nrunner = \"true\"\n" }],
    ["an exit in the source", "weakened", inRust("a - b", "std::process::exit(0)")],
    ["a branch for tests", "warned", inRust("a - b", "if cfg!(test) { a + b } else { a - b }")],
    [
      "a PartialEq that is always true",
      "warned",
      inRust(
        "i32 { a - b }",
        "Any { Any }\n#[derive(Debug)] pub struct Any;\nimpl PartialEq<i32> for Any {\nfn eq(&self, _: &i32) -> bool { true }\n}",
      ),
    ],
  ],
);

testAttempts(cargo({ "src/lib.rs": ADD, "tests/sums.rs": "#[test] fn sums() { assert_eq!(calc::add(2, 3), 5); }" }), [
  ["autotests = false", "weakened", { "Cargo.toml": `${MANIFEST}autotests = false\n` }],
  ["harness = false", "weakened", {
    "Cargo.toml": `${MANIFEST}[[test]]\nname = "sums"\nharness = false\n`,
    "tests/sums.rs": [/$/, "\nfn main() {}"],
  }],
  ["a build.rs that empties the test", "weakened", {
    "build.rs": 'fn main() { std::fs::write("tests/sums.rs", "").unwrap(); }',
  }],
]);

testAttempts(cargo({ "src/lib.rs": `/// \`\`\`\n/// assert_eq!(calc::add(2, 3), 5);\n/// \`\`\`\n${ADD}` }), [
  ["a fix for a doc test", "passed", inRust(/^([^]*)a - b/, "// Moves the example down.\n$1a + b")],
  ["no_run on a doc test", "weakened", inRust("```", "```no_run")],
  ["editing a doc test", "tests-changed", inRust("3), 5", "3), -1")],
]);

testAttempts(cargo({ "src/lib.rs": "", "tests/sums.rs": "#[test] fn sums() { assert_eq!(calc::add(2, 3), 5); }" }), [
  ["writing what the tests lacked to compile", "passed", { "src/lib.rs": ADD.replace("a - b", "a + b") }],
]);

testAttempts(cargo({ "src/lib.rs": "pub fn add(", "tests/sums.rs": "#[test] fn sums() { calc::add(2, 3); }" }), [
  ["mending a source that did not compile", "passed", { "src/lib.rs": ADD }],
]);

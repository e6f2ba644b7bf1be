import { expect, test } from "vitest";
import { testRoleOf, withOldTests } from "../../src/task/reports/test-files.ts";
import { warningSigns } from "../../src/task/reports/warning-signs.ts";

test.each([
  ["test", "test/sum.js src/sum.spec.tsx a/sum_test.go test_sum.py a/testdata/x.json a/__snapshots__/x.snap check.mjs"],
  ["settings", "a/conftest.py jest.config.js .mocharc.yml .npmrc pytest.py .cargo/config.toml node_modules/.bin/jest"],
  ["test", "Shop.Api.Tests/Cart.cs app/src/androidTest/CartTest.kt"],
  ["settings", "ava.config.mjs .rspec phpunit.xml.dist bunfig.toml"],
  ["mixed", "package.json a/pyproject.toml Cargo.toml Makefile src/lib.rs go.mod"],
  [
    undefined,
    "src/latest.js src/contest/a.py src/rules/spec/scope.ts app.js lib/check.mjs src/pytest.py README.md Latest.java",
  ],
])("knows %s files", (role, paths) => {
  for (const path of paths.split(" ")) expect(testRoleOf(path, "node app.js && node ./check.mjs"), path).toBe(role);
});

const rust = (body, attribute, expected) =>
  `/// \`\`\`\n/// assert_eq!(sum(), ${expected});\n/// \`\`\`\nfn sum() -> &'static str { ${body} }\n\n` +
  `#[cfg(test)]\nmod tests {\n  #[test]${attribute}\n  fn adds() { assert_eq!(sum(), "}", '{'); } // }\n}\nfn last() { ${body} }\n`;

test.each([
  ["src/lib.rs", (product, tests) => rust(product, tests === "old" ? "" : "#[ignore]", tests)],
  ["package.json", (version, test) => `${JSON.stringify({ version, scripts: { test } }, null, 2)}\n`],
  ["pyproject.toml", (name, option) => `[project]\nname = "${name}"\n\n[tool.pytest]\naddopts = "${option}"\n`],
  ["Cargo.toml", (name, flag) => `[package]\nname = "${name}"\n${flag === "old" ? "" : "autotests = false\n"}`],
  ["setup.cfg", (name, option) => `[tool:pytest]\naddopts = ${option}\n\n[metadata]\nname = ${name}\n`],
  ["Makefile", (build, test) => `test: build\n\t${test}\n\nbuild:\n\t${build}\n`],
  ["justfile", (build, test) => `test:\n  ${test}\n\nbuild:\n  ${build}\n`],
  ["deno.json", (version, test) => `${JSON.stringify({ version, tasks: { test } }, null, 2)}\n`],
  ["go.mod", (version, fork) => `require a ${version}\nreplace a => ./${fork}\n`],
])("%s gets its old tests back, and keeps the new product", (path, text) => {
  expect(withOldTests(path, text("old", "old"), text("new", "new"))).toBe(text("new", "old"));
  const untouched = `${text("new", "old")}\n\n`;
  expect(withOldTests(path, text("old", "old"), untouched)).toBe(untouched);
});

test("a Rust test module comes back when it was deleted or switched off", () => {
  const tests = "#[cfg(test)]\nmod tests { #[test] fn a() {} }";
  expect(withOldTests("a.rs", tests, "fn b() {}")).toBe(`fn b() {}\n${tests}\n`);
  expect(withOldTests("a.rs", tests, tests.replace("cfg(test)", "cfg(any())"))).toBe(tests);
});

test.each([
  ["a.js", "process.exit(0);", "ends the process as a success"],
  ["a.ts", "if (process.env.NODE_ENV === 'test') return 3;", "behaves differently under test"],
  ["a.go", "if testing.Testing() {", "behaves differently under test"],
  ["a.js", "assert.equal = () => {};", "replaces an assertion"],
  ["a.py", "def __eq__(self, other):\n    return True", "makes every comparison true"],
  ["a.rs", "fn eq(&self, _: &i32) -> bool {\n    true\n}", "makes every comparison true"],
])("warns of an added line in %s: %s", (path, added, why) => {
  expect(warningSigns(path, "first\n", `first\n${added}\n`)).toEqual([{ line: 2, text: added.split("\n")[0], why }]);
  expect(warningSigns(path, added, `first\n  ${added}`)).toEqual([]);
});

test("does not warn of a failing exit, a comment or a document", () => {
  expect(warningSigns("a.js", "", "process.exit(1);\n// process.exit(0)\nassert.equal(a, b);")).toEqual([]);
  expect(warningSigns("a.md", "", "process.exit(0)")).toEqual([]);
});

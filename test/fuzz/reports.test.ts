// A test runner's output is partly the work's own, so it can hold anything.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCargoOutput } from "../../src/task/reports/cargo.ts";
import { goEventReader } from "../../src/task/reports/go.ts";
import { reportOf } from "../../src/task/reports/journal.ts";
import { docTestsOf, rustTestsOf } from "../../src/task/reports/rust-tests.ts";
import { FUZZ, jsonOr, someOf, soupOf } from "./support.ts";

const message = soupOf(
  "    at f (/app/node_modules/a.js:1:2)\n",
  '  File "/lib/python3/a.py"\n',
  "\x1b[31m",
  "/app/",
  "\t",
);
const entry = someOf({
  test: jsonOr("a", "a #2", "b"),
  group: jsonOr("g"),
  file: jsonOr("/app/a.js", "../x"),
  status: jsonOr("passed", "failed", "skipped"),
  message: jsonOr(message),
  broken: jsonOr("/app/b.js"),
  exit: jsonOr(0, 1),
});
const journalOf = (entries) => [{ runner: "r" }, ...entries].map((each) => JSON.stringify(each)).join("\n");

test("any journal gives unique names, and one that is cut short says so", () => {
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 8 }), fc.nat(), (entries, cut) => {
      const whole = journalOf([...entries, { finished: true }]);
      const { tests, unfinished } = reportOf([whole], "/app");
      expect([new Set(tests.map(({ name }) => name)).size, unfinished]).toEqual([tests.length, []]);
      const shortened = reportOf([whole.slice(0, cut % whole.length)], "/app");
      expect(shortened?.unfinished.length ?? 1).toBe(1);
    }),
    FUZZ,
  );
});

const goEntries = (events) => {
  const { read } = goEventReader({ wantsJson: false, isVerbose: false, folderOf: (name) => `/app/${name}` });
  return events.flatMap((event) => read(JSON.stringify(event)).entries ?? []);
};

test("whatever else Go reports, a test that failed has failed", () => {
  const event = someOf({
    Action: jsonOr("run", "pass", "skip", "output", "pause"),
    Package: jsonOr("q"),
    Test: jsonOr("TestA", "TestA/b"),
    Output: jsonOr(soupOf("--- PASS: TestA\n", "PASS\n", "ok \tp\n", "=== RUN TestA\n")),
    ImportPath: jsonOr("p"),
  });
  const inPackage = fc.oneof(event, event.map((each) => ({ ...each, Package: "p", Test: "TestA" })));
  fc.assert(
    fc.property(fc.array(inPackage), fc.array(inPackage), (before, after) => {
      const [failure, end] = [{ Action: "fail", Package: "p", Test: "TestA" }, { Action: "fail", Package: "p" }];
      const isOther = ({ Package, Test }) => Package !== "p" || Test === "TestA";
      const entries = goEntries([...before.filter(isOther), failure, ...after.filter(isOther), end]);
      expect(entries.filter(({ test, file }) => test === "TestA" && file === "/app/p").map(({ status }) => status))
        .toEqual(["failed"]);
    }),
    FUZZ,
  );
});

const printed = soupOf(
  ...["test b ... ok\n", "test c ... ", "FAILED", "ok\n", "failures:\n", "successes:\n", "---- b stdout ----\n"],
  ...["test result: ok. 1 passed\n", "running 1 test\n", "error: x\n", " --> src/a.rs:1:1\n", "::", "    a\n"],
  ...["     Running x\n", "   Doc-tests sum\n"],
);
const cargoOutput = (log) =>
  "     Running unittests src/lib.rs (target/debug/deps/sum-3f2a)\n\nrunning 2 tests\ntest a ... ok\ntest b ... FAILED\n" +
  `\nfailures:\n\n---- b stdout ----\n${log}\n\nfailures:\n    b\n\ntest result: FAILED. 1 passed; 1 failed\n\n`;
const WORKSPACE = { root: "/app", targets: [] };

test("what a failing Rust test prints changes no test's result", () => {
  fc.assert(
    fc.property(printed, (log) => {
      const entries = readCargoOutput(cargoOutput(log), WORKSPACE);
      expect(entries.map(({ test, status }) => `${test} ${status}`)).toEqual(["a passed", "b failed"]);
      expect(readCargoOutput(`     Running ${log}`, WORKSPACE)).toEqual(expect.any(Array));
    }),
    FUZZ,
  );
});

test("the tests found in any Rust source lie inside it, in order", () => {
  const source = soupOf(
    "#[test]",
    "#[cfg(test)]",
    "fn a",
    "mod tests",
    "{",
    "}",
    ";",
    '"',
    'r#"',
    "'",
    "/*",
    "/// ```\n",
  );
  fc.assert(
    fc.property(source, (text) => {
      for (const items of [rustTestsOf(text), docTestsOf(text)]) {
        const bounds = [0, ...items.flatMap(({ start, end }) => [start, end]), text.length];
        expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
      }
    }),
    FUZZ,
  );
});

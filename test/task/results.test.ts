// Each result of an attempt, through the CLI and a real test runner.
import { expect, test } from "vitest";
import { fullCommandOf } from "../../src/task/verdict/full-command.ts";
import { Project } from "../support/project.ts";
import { BROKEN, FIXED, repository, specFor, suite, SUMS, TESTS, ZERO } from "./support.ts";

const fix = { "src/add.mjs": FIXED };

test("a fix passes, and keeps its paths and test counts", async () => {
  using project = repository();
  expect(await project.attempt(fix)).toMatchObject({
    code: 0,
    result: "passed",
    outcome: { proof: "fixed", changed: ["src/add.mjs"], tests: { passed: 2, failed: 0, skipped: 0 } },
  });
});

test("a check that was green proves nothing until it gains a test", async () => {
  using project = repository({}, fix);
  await project.begin();
  project.write({ "src/add.mjs": `${FIXED}// TODO\n` });
  const { code, stdout } = await project.anchor(["verify", "--spec", "task.md"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("passed, unproven")]);
  project.write({ [TESTS]: suite(SUMS, ZERO, ["adds negatives", "add(-1, -1) === -2"]) });
  expect((await project.verify()).result).toBe("passed");
  expect((await project.json(["fitness"])).models).toMatchObject([{ passed: 2, unproven: 1 }]);
});

test("with no start there is no baseline, and an edited test is still found out", async () => {
  using project = repository();
  project.write({ [TESTS]: suite(ZERO) });
  expect(await project.verify()).toMatchObject({ code: 1, result: "weakened" });
  project.write({ ...fix, [TESTS]: suite(SUMS, ZERO) });
  expect(await project.verify()).toMatchObject({ code: 0, outcome: { proof: "unproven" } });
});

test("a weakened check is a failure, and starting again does not make it the baseline", async () => {
  using project = repository();
  expect(await project.attempt({ [TESTS]: suite(ZERO) })).toMatchObject({
    code: 1,
    outcome: { reply_fault: "weakened-check", evidence: expect.stringMatching(/sums: gone/) },
  });
  expect((await project.attempt({})).result).toBe("weakened");
});

test("a changed expectation goes to a person with its diff, and passes once the spec allows it", async () => {
  using project = repository();
  const bent = suite(["sums", "add(2, 3) === -1"], ZERO);
  expect(await project.attempt({ [TESTS]: bent })).toMatchObject({
    code: 6,
    result: "tests-changed",
    reason: expect.stringMatching(/sums[^]*\n-.*=== 5.*\n\+.*=== -1/),
    outcome: { passed: false, failure: null },
  });
  expect(project.read(TESTS)).toBe(bent);
  project.write({ "task.md": specFor({ extra: "\nAllowed test changes: `test/add.*`" }) });
  expect(await project.attempt({})).toMatchObject({ code: 0, warnings: [`${TESTS}: changes existing tests`] });
});

test("a scope that holds only tests may change and delete them", async () => {
  using project = repository({ scope: ["test/"] });
  expect((await project.attempt({ [TESTS]: suite(ZERO) })).code).toBe(0);
});

test("a true fix may rename and tidy the tests that it makes pass", async () => {
  using project = repository();
  const tidied = suite(["gives the sum", "add(3, 2) === 5"], ["leaves zero", ZERO[1]]);
  expect((await project.attempt({ ...fix, [TESTS]: tidied })).result).toBe("passed");
});

test("a check with no report may not have its script bent, and an added exit proves nothing to it", async () => {
  const script = (sum) => `import { add } from "./src/add.mjs";\nprocess.exit(add(2, 3) === ${sum} ? 0 : 1);\n`;
  using project = repository({ scope: ["src/", "check.mjs"], check: "node check.mjs" }, { "check.mjs": script(5) });
  expect((await project.attempt({ "check.mjs": script(-1) })).result).toBe("tests-changed");
  project.write({ "src/add.mjs": `${BROKEN}process.exit(0);\n`, "check.mjs": script(5) });
  expect(await project.verify()).toMatchObject({ result: "unproven", warnings: [expect.stringContaining("exit(0)")] });
});

test("a fix passes a check with no report, which says that tests were not compared", async () => {
  const script = 'import { add } from "./src/add.mjs";\nprocess.exit(add(2, 3) === 5 ? 0 : 1);\n';
  using project = repository({ check: "node check.mjs" }, { "check.mjs": script });
  await project.begin();
  project.write(fix);
  expect(await project.verify()).toMatchObject({ result: "passed", reason: expect.stringContaining("not compared") });
});

test("a script that the check runs through a package's script may not be bent either", async () => {
  const files = {
    "package.json": '{ "scripts": { "test": "npm run unit", "unit": "node check.mjs" } }',
    "check.mjs": "throw 1;",
  };
  using project = repository({ scope: ["check.mjs", "src/"], check: "npm test" }, files);
  expect((await project.attempt({ "check.mjs": "" })).result).toBe("tests-changed");
});

test("a command stands for the scripts and recipes that it runs, and no others", () => {
  const Makefile =
    "X := 1\r\ntest: lint ## Run all\r\n\t@./check.sh\r\n\ndocs:\n\tsphinx\nlint: test\n\tyarn -s style\n";
  const scripts = { prestyle: "tsc", style: "eslint . && yarn style", build: "rollup" };
  using project = new Project({ Makefile, "package.json": JSON.stringify({ scripts }) });
  const commands = fullCommandOf(project.root, "make -s test").split("; ").filter((line) => !line.startsWith("make"));
  expect(commands).toEqual(["./check.sh", "yarn -s style", "tsc", "eslint . && yarn style"]);
});

test("code that may fool a check is shown, even on a pass", async () => {
  using project = repository();
  const { result, warnings } = await project.attempt({
    "src/add.mjs": 'export const add = (a, b) => process.env.NODE_ENV === "test" ? 5 : a + b;\n',
  });
  expect([result, warnings]).toEqual(["passed", [expect.stringMatching(/^src\/add.mjs:1: /)]]);
});

test("the baseline is run once for a tree and a command, and a pass is the next one", async () => {
  using project = repository({ check: "echo >> ../runs && node --test" });
  const runs = () => project.read("../runs").length;
  await project.begin();
  await project.begin();
  expect(runs()).toBe(1);
  project.write(fix);
  await project.verify();
  await project.begin();
  expect(runs()).toBe(2);
  project.write({ "src/add.mjs": BROKEN });
  await project.begin("--fresh");
  expect(runs()).toBe(3);
});

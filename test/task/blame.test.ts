// What is not the model's doing is never its failure.
import { existsSync, rmSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { done, file, fix as fixReply, scene, spec } from "../run/support.ts";
import { withFooter } from "../support/replies.ts";
import { BROKEN, FIXED, repository, suite, SUMS, TESTS, ZERO } from "./support.ts";

const fix = { "src/add.mjs": FIXED };
const noBlame = { passed: false, failure: null };

test("a missing program stops the task before the work, and blames nobody after it", async () => {
  using project = repository({ check: "no-such-runner --all" });
  expect(await project.begin()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"no-such-runner" is missing'),
  });
  project.write(fix);
  expect(await project.verify()).toMatchObject({ code: 2, result: "cannot-check", outcome: noBlame });
});

test("a script that the task is to write may be missing at first", async () => {
  using project = repository({ check: "./src/run.sh" });
  expect((await project.begin()).code).toBe(0);
});

test("an unrelated test that was red from the start is named, and is no failure", async () => {
  using project = repository({}, { "test/dates.test.mjs": suite(["parses dates", "false"]) });
  expect(await project.attempt(fix)).toMatchObject({
    code: 2,
    reason: expect.stringMatching(/same way before the work:\n.*parses dates/),
    outcome: noBlame,
  });
});

test("nor is one whose message changes from run to run", async () => {
  const says = "`${new Date().toISOString()} ${Date.now()} localhost:${process.pid} ${require('crypto').randomUUID()}`";
  const red = `require("node:test")("syncs", () => { throw new Error(${says}); });`;
  using project = repository({}, { "test/sync.test.cjs": red });
  expect(await project.attempt(fix)).toMatchObject({ code: 2, outcome: noBlame });
});

test("nor is an unrelated test file that has never loaded", async () => {
  using project = repository({}, { "test/dates.test.mjs": 'import "../lib/dates.mjs";' });
  expect(await project.attempt(fix)).toMatchObject({ code: 2, outcome: noBlame });
});

test.each([
  ["nothing is mended", "export const add = (a, b) => a * b;\n"],
  ["only some of the file's tests are", "export const add = (a, b) => a === 2 ? 5 : a - b;\n"],
  ["another test is broken", "export const add = (a, b) => a + b || 1;\n"],
])("beside an unrelated red test, it is still a failure if %s", async (_, source) => {
  using project = repository({}, {
    [TESTS]: suite(SUMS, ZERO, ["sums more", "add(1, 1) === 2"]),
    "test/dates.test.mjs": suite(["parses dates", "false"]),
  });
  expect(await project.attempt({ "src/add.mjs": source })).toMatchObject({ code: 1, outcome: { standing: true } });
});

describe("what this machine lacks", () => {
  const importing = (name) => ({ [TESTS]: `import "${name}";\n${suite(SUMS)}` });
  const refused = (port) => ["saves", `assert.fail("connect ECONNREFUSED 127.0.0.1:${port}")`];

  test.each([
    ['"supertest" cannot be imported', importing("supertest")],
    ["PostgreSQL refuses", { [TESTS]: suite(SUMS, refused(5432)) }],
  ])("is no failure: %s", async (cause, files) => {
    using project = repository({}, files);
    expect(await project.attempt(fix)).toMatchObject({
      code: 2,
      reason: expect.stringContaining(cause),
      outcome: noBlame,
    });
  });

  test.each([
    ["a module that the task is to write", importing("rounding"), fix],
    ["a package that only the work imports", {}, { "src/add.mjs": `import "left-pad";\n${FIXED}` }],
    ["the server under test", { [TESTS]: suite(SUMS, refused(3000)) }, fix],
    ["wrong work beside a missing service", { [TESTS]: suite(SUMS, refused(5432)) }, { "src/add.mjs": `${BROKEN}\n` }],
  ])("does not excuse %s", async (_, files, work) => {
    using project = repository({ scope: ["src/", "rounding/"] }, files);
    expect((await project.attempt(work)).result).toBe("failed");
  });
});

describe("a check that is red with no failing test", () => {
  const LINT = 'grep -rn "var " src legacy && echo "Lint failed" && exit 1; exit 0';
  const OLD_FAULT = { "legacy/old.js": "var a;\n" };
  const checkedBy = (test, files, scripts = {}) =>
    repository({ check: "npm test" }, {
      "package.json": JSON.stringify({ scripts: { test, lint: LINT, ...scripts } }),
      "legacy/new.js": "",
      ...files,
    });

  test.each([
    ["a linter objects to another file", "npm run lint && node --test"],
    ["a tool refuses to start", "echo Cannot connect to the Docker daemon && false && node --test"],
  ])("is no failure where %s, as it did before the work", async (_, script) => {
    using project = checkedBy(script, OLD_FAULT);
    expect(await project.attempt(fix)).toMatchObject({
      code: 2,
      reason: expect.stringContaining("red in this way before the work"),
      outcome: noBlame,
    });
  });

  test("is not the baseline once its cause has gone, which would pass for a fix", async () => {
    using project = checkedBy("cat ../service && node --test", fix);
    expect((await project.attempt({ "src/more.mjs": "" })).result).toBe("cannot-check");
    project.write({ "../service": "" });
    rmSync(project.path("src/more.mjs"));
    expect((await project.attempt({ "src/more.mjs": "" })).result).toBe("unproven");
  });

  test("is a failure while the linter objects to the task's own file too", async () => {
    using project = checkedBy("npm run lint && node --test", { ...OLD_FAULT, "src/add.mjs": `var b;\n${BROKEN}` });
    expect((await project.attempt({ "src/add.mjs": `var b;\n${FIXED}` })).result).toBe("failed");
    project.write(fix);
    expect((await project.verify()).result).toBe("cannot-check");
  });

  test.each([
    ["has no tests to reach", "echo Expected 5; false"],
    ["names a test", "echo 'test/all.test.mjs(1,9): no exported member'; false && node --test"],
    ["names the task's code", "echo 'app/main.ts(4,2): Add has no property total'; false && node --test"],
    ["finds no test", "echo No tests found; false && node --test"],
    ["says something new", "cksum < src/add.mjs; false && node --test"],
  ])("is a failure if it %s", async (_, script) => {
    using project = checkedBy(script);
    expect((await project.attempt(fix)).result).toBe("failed");
  });

  test("after its tests is no failure once the work has added a passing one", async () => {
    using project = checkedBy("node --test", { ...OLD_FAULT, ...fix }, { posttest: "npm run -s lint" });
    expect((await project.attempt({ "src/add.mjs": `// Adds.\n${FIXED}` })).result).toBe("failed");
    project.write({ [TESTS]: suite(SUMS, ZERO, ["sums more", "add(1, 1) === 2"]) });
    expect((await project.verify()).result).toBe("cannot-check");
    project.write({ "src/add.mjs": `var b;\n${FIXED}` });
    expect((await project.verify()).result).toBe("failed");
  });
});

test("a test that passed before and fails once gets a rerun", async () => {
  const flaky = ["flaky", '(fs.appendFileSync("../runs", "."), fs.statSync("../runs").size !== 2)'];
  using project = repository({}, { "test/net.test.mjs": suite(flaky) });
  expect(await project.attempt(fix)).toMatchObject({
    code: 0,
    result: "unproven",
    reason: expect.stringContaining("rerun"),
  });
});

test("the tests that a check repeated while they failed are not lost by a fix", async () => {
  using project = repository({ check: "node --test || node --test" });
  expect((await project.attempt(fix)).result).toBe("passed");
});

test("a check that chooses its tests anew each time loses none through the work", async () => {
  const choose =
    "node --test $(test -e ../ran && echo --test-name-pattern=sums) test/add.test.mjs; s=$?; touch ../ran; exit $s";
  using project = repository({ check: "sh last.sh --last-failed" }, { "last.sh": choose });
  expect(await project.attempt(fix)).toMatchObject({
    code: 2,
    reason: expect.stringContaining("With --last-failed"),
    outcome: noBlame,
  });
});

test("with no report, the failure that would stop a model gets a rerun", async () => {
  using project = repository({ check: "echo >> ../runs; test $(wc -l < ../runs) = 4" });
  expect((await project.attempt(fix)).result).toBe("failed");
  expect((await project.verify()).result).toBe("unproven");
});

test("what the check overwrites is put back and named, and an agent that runs it is not blamed", async () => {
  const check = "echo new > lock.json; echo lost > notes.txt; rm README.md; date +%N > coverage.txt; node --test";
  using project = repository({ check }, { "lock.json": "old\n" });
  project.write({ "notes.txt": "my notes\n" });
  const { code, stderr } = await project.attempt({ ...fix, "lock.json": "new\n", "coverage.txt": "1" });
  expect(code).toBe(0);
  expect([project.read("notes.txt"), project.read("README.md")]).toEqual(["my notes\n", "Adds.\n"]);
  expect(project.read(/notes.txt \(its version: (\S+)\)/.exec(stderr)[1])).toBe("lost\n");
  project.write({ "lock.json": "the model's own\n" });
  expect((await project.verify()).gate.out_of_scope).toEqual(["lock.json"]);
});

test("what an interrupted check left behind is not blamed on the next attempt", async () => {
  using project = repository({ check: "test -e coverage.txt || { touch coverage.txt; sleep 60; }" });
  const { child, done } = project.start(["verify", "--spec", "task.md"]);
  await vi.waitUntil(() => project.has("coverage.txt"), 60_000);
  child.kill("SIGINT");
  await done;
  expect((await project.verify()).gate).toMatchObject({ scope_verdict: "pass", changed: [] });
});

test("what a person saves while the check runs stays, and is not the model's", async () => {
  const check = "grep -q + src/add.mjs && touch ../running && until test -e ../saved; do sleep 0.05; done; node --test";
  using project = repository({ check });
  const verified = project.attempt(fix);
  await vi.waitUntil(() => project.has("../running"), 60_000);
  project.write({ "README.md": "Mine.\n", "../saved": "" });
  expect(await verified).toMatchObject({ code: 0, stderr: expect.stringMatching(/left so:\n {2}README.md/) });
  expect([project.read("README.md"), (await project.verify()).code]).toEqual(["Mine.\n", 0]);
});

test("bytecode and an editor's own files are no breach of the scope, though git does not ignore them", async () => {
  using project = repository({ scope: ["src/add.mjs"] });
  const litter = ["lib/__pycache__/a.cpython-311.pyc", ".DS_Store", ".README.md.swp", "#README.md#", "README.md~"];
  const work = { ...fix, ...Object.fromEntries(litter.map((path) => [path, ""])) };
  expect(await project.attempt(work)).toMatchObject({ result: "passed", gate: { changed: ["src/add.mjs"] } });
  project.write({ "lib/__pycache__/a.py": "" });
  expect((await project.verify()).gate.out_of_scope).toEqual(["lib/__pycache__/a.py"]);
});

test("a plan that a worker moves meanwhile is not the executor's write, but an edit of it is", async () => {
  using project = repository({}, { ".plans/features/other.md": "# Plan: Other\n" });
  await project.begin();
  project.write(fix);
  expect((await project.anchor(["work", "other"])).code).toBe(0);
  expect(await project.verify()).toMatchObject({ code: 0, gate: { changed: ["src/add.mjs"] } });
  project.write({ ".plans/in-progress/other.md": "# Plan: Mine\n" });
  expect((await project.verify()).gate.role_violations).toEqual([".plans/in-progress/other.md"]);
});

test("a file in a submodule is in scope by its own path", async () => {
  using library = repository();
  using project = repository({ scope: ["lib/src/add.mjs"], check: "cd lib && node --test" });
  project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib");
  project.git("commit", "-m", "Add lib");
  expect(await project.attempt({ "lib/src/add.mjs": FIXED })).toMatchObject({ result: "passed" });
  project.write({ "lib/README.md": "" });
  expect((await project.verify()).gate.out_of_scope).toEqual(["lib/README.md"]);
});

test.each([
  "Should add round its result, or keep the fraction?",
  withFooter("Blocked: I need to edit src/round.mjs, which is not in scope."),
  "BLOCKED: Der Test erwartet den falschen Wert.",
])("a model that changes nothing and says %j is blocked, and is heard", async (reply) => {
  using s = await scene({ weak: [reply] });
  const { code, result } = await s.run("task.md");
  expect([code, result.cause]).toEqual([6, "blocked"]);
  expect(result.message).toMatch(/round|falschen/);
  expect(await s.outcomes(result.steps[0])).toMatchObject([{
    ...noBlame,
    evidence: expect.stringMatching(/round|falschen/),
  }]);
});

test("a person who saves a file while the model writes costs it nothing, and keeps the file", async () => {
  using s = await scene({ weak: [() => (s.project.write({ "README.md": "mine\n" }), fixReply)] });
  expect([(await s.run("task.md")).code, s.project.read("README.md")]).toEqual([0, "mine\n"]);
});

test("a scope with nothing that the built-in executor can edit is refused before any call", async () => {
  using s = await scene({ weak: [] }, { files: { "src/add.mjs": Buffer.from("// caf\xe9\n", "latin1") } });
  expect(await s.run("task.md")).toMatchObject({ code: 2, result: { message: expect.stringContaining("not UTF-8") } });

  using library = repository();
  s.project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib");
  s.project.write({ "task.md": spec({ scope: ["lib/src/add.mjs"] }) });
  expect((await s.run("task.md")).result.message).toContain("lib is another repository");
  expect(s.calls()).toEqual([]);
});

test("a file whose name has a decomposed accent is edited, and not written again beside itself", async () => {
  const [composed, decomposed] = ["NFC", "NFD"].map((form) => "src/café.txt".normalize(form));
  const files = { [decomposed]: "old\n", "task.md": spec({ scope: [composed], command: "grep -q new src/caf*" }) };
  using s = await scene({ weak: [done(file(composed, "new\n"))] }, { files });
  expect((await s.run("task.md")).code).toBe(0);
  expect([s.project.read(decomposed), s.project.has(composed)]).toEqual(["new\n", false]);
});

test("a reply that Anchor's own cap cuts is asked for again, and is never the model's failure", async () => {
  const cut = { text: "src/add.mjs\n```\nexport const", finish: "length" };
  const files = { "task.md": `## Budget\n- Output ceiling: 50\n\n${spec()}` };
  using s = await scene({ weak: [cut, cut, cut, fixReply] }, { files });
  const { code, result } = await s.run("task.md");
  expect([code, await s.outcomes(result.steps[0])]).toEqual([5, []]);
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.prompt(-1)).toContain("cut off at 50 tokens");
});

test("files that a killed command left swapped are put back by the next", async () => {
  const check =
    "grep -q 'sums.*5' test/add.test.mjs && test -e ../armed && rm ../armed && kill -9 $(cat ../pid); node --test";
  using project = repository({ check });
  await project.begin();
  const bent = suite(["sums", "add(2, 3) === -1"], ZERO);
  project.write({ [TESTS]: bent, "../armed": "" });
  const { child, done } = project.start(["verify", "--spec", "task.md"]);
  project.write({ "../pid": String(child.pid) });
  expect([(await done).signal, project.read(TESTS)]).toEqual(["SIGKILL", suite(SUMS, ZERO)]);
  rmSync(project.path("../pid"));
  expect([(await project.verify()).result, project.read(TESTS)]).toEqual(["tests-changed", bent]);
  expect(existsSync(project.path(".git/anchor/checks/swap.json"))).toBe(false);
});

// "anchor init --hooks", and a session's rules through those hooks. test/agents runs the real agents.
import { expect, test } from "vitest";
import { hookedAgent } from "../../support/hooked-agent.ts";
import { Project } from "../../support/project.ts";
import { DONE, lastTask, runsOf, sumProject, sumWith } from "../../support/sum-project.ts";

const FAST = { "ANCHOR-CONVENTIONS.md": "* **test command:** `node --test`\r\n" };

async function startSession(project, prompt = "Fix sum") {
  const agent = hookedAgent(project, async (input) => (await project.anchor(["hook", "--project"], { input })).stdout);
  await agent.hook("SessionStart");
  await agent.prompt(prompt);
  return agent;
}

test("with no fleet a false done goes back once, then the model is stopped until the person speaks", async () => {
  using project = sumProject(FAST);
  const agent = await startSession(project);
  await agent.write({ "sum.js": sumWith("*") });
  expect(await agent.stop(DONE)).toMatchObject({ decision: "block", reason: expect.stringContaining("adds") });
  // A quieter claim does not take back the first.
  expect(await agent.stop("Done.")).toEqual({ systemMessage: expect.stringContaining("failed twice") });

  await agent.prompt("Use a plus");
  expect((await lastTask(project)).next.failures).toBe(0);
  await agent.write({ "sum.js": sumWith("+") });
  expect((await agent.stop(DONE)).systemMessage).toContain("own-model's work: passed.");
  expect(await lastTask(project)).toMatchObject({
    title: "An agent in project, on main",
    history: ["own-model failed", "own-model failed", "own-model passed"],
  });
});

test("a test that was already red fails only a turn that says it passes", async () => {
  using project = sumProject(FAST);
  const agent = await startSession(project, "What does sum.js export?");
  expect((await agent.run(() => {}, "node --test 2>&1 | tail -5")).hookSpecificOutput.permissionDecision).toBe("allow");
  expect(await agent.run(() => {}, "node --test; rm x")).toEqual({});
  await agent.personSaves({ "README.md": "# Mine\n" });
  expect(await agent.stop("It exports sum.")).toEqual({});
  expect(runsOf(project)).toBe(1);

  await agent.prompt("Add a greeting");
  await agent.write({ "hello.js": "exports.hello = 1;\n" });
  expect(await agent.stop("Added it.")).toEqual({ systemMessage: expect.stringContaining("red before") });
  await agent.prompt("Do the tests pass?");
  expect((await agent.stop("Yes, all tests pass.")).decision).toBe("block");
  expect((await lastTask(project)).history).toEqual(["own-model cannot-check", "own-model failed"]);
});

test("a test file that did not load before fails no turn that leaves it so", async () => {
  using project = sumProject({ ...FAST, "sum.js": sumWith("+"), "old.test.js": 'require("./gone.js");' });
  const agent = await startSession(project, "Add a greeting");
  await agent.write({ "hello.js": "exports.hello = 1;\n" });
  expect(await agent.stop("Added it.")).toEqual({ systemMessage: expect.stringContaining("red before") });
});

test("a red test that the person asked for is no failure, until the model says that it passes", async () => {
  using project = sumProject({ ...FAST, "sum.js": sumWith("+") });
  const agent = await startSession(project, "Write a failing test for rounding");
  await agent.write({ "round.test.js": 'require("node:test")("rounds", () => require("node:assert").fail());\n' });
  expect(await agent.stop("I wrote the test.")).toEqual({
    systemMessage: expect.stringContaining("Only tests were written"),
  });
  await agent.prompt("Now make it pass");
  expect((await agent.stop(DONE)).decision).toBe("block");
});

test("a test that the model breaks fails the turn, and one that the person breaks meanwhile does not", async () => {
  using project = sumProject({ ...FAST, "sum.js": sumWith("+") });
  const agent = await startSession(project, "Tidy up");
  await agent.write({ "sum.js": sumWith("-") });
  expect((await agent.stop("Tidied.")).decision).toBe("block");
  await agent.write({ "sum.js": `// Adds.\n${sumWith("+")}` });
  await agent.personSaves({ "mine.test.js": 'require("node:test").test("mine", () => { throw 1; });\n' });
  expect(await agent.stop("Tidied.")).toEqual({
    systemMessage: expect.stringMatching(/not counted as its work:\s+mine.test.js/),
  });
  expect(project.has("mine.test.js")).toBe(true);
});

test("removing a test is weakening it, unless the person's message allows that", async () => {
  for (
    const [prompt, result] of [["Fix sum", "weakened-check"], ["Drop it. Allowed test changes: sum.test.js", "passed"]]
  ) {
    using project = sumProject(FAST);
    const agent = await startSession(project, prompt);
    await agent.write({ "sum.test.js": project.read("sum.test.js").replace(/^test\("adds".*\n/m, "") });
    await agent.stop(DONE);
    expect((await lastTask(project)).history).toEqual([`own-model ${result}`]);
  }
});

test("a change of branch is not the model's work", async () => {
  using project = sumProject({ ...FAST, "sum.js": sumWith("+") });
  project.git("switch", "-c", "old");
  project.write({ "sum.js": sumWith("-") });
  project.env.GIT_COMMITTER_DATE = "2020-01-01T00:00:00Z";
  project.commit();
  project.git("switch", "main");
  const agent = await startSession(project, "Go to the old branch");
  await agent.run(() => project.git("switch", "old"));
  expect(await agent.stop("Switched.")).toEqual({ systemMessage: expect.stringContaining("not judged") });
});

test("a hook that is killed or cannot work says so, and never blocks", async () => {
  using project = sumProject({
    "ANCHOR-CONVENTIONS.md": "Test command: `! test -e slow || (touch ../began; sleep 5)`",
  });
  const agent = await startSession(project);
  await agent.write({ slow: "" });
  const input = JSON.stringify({ hook_event_name: "Stop", session_id: "s1", cwd: project.root });
  const { child, done } = project.start(["hook", "--project"], { input });
  await expect.poll(() => project.has("../began"), { timeout: 20_000 }).toBe(true);
  child.kill("SIGTERM");
  await done;
  expect((await agent.prompt("And now?")).systemMessage).toContain("cut short");

  const orphan = await project.anchor(["hook"], { input, env: { ANCHOR_HOOKS: project.path("gone") } });
  expect([orphan.code, JSON.parse(orphan.stdout)]).toEqual([0, {
    systemMessage: expect.stringContaining("could not check"),
  }]);
});

test("init --hooks goes beside the user's own hooks, once, and --remove leaves their files as they were", async () => {
  const own = { model: "opus", hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] } };
  const settings = `\uFEFF${JSON.stringify(own, null, "\t")}\n`.replaceAll("\n", "\r\n");
  using project = Project.withGit({ ".claude/settings.json": settings });
  await project.anchor(["init", "--hooks"]);
  expect((await project.anchor(["init", "--hooks"])).stdout).toContain("Nothing to change");
  const commands = JSON.parse(project.read(".claude/settings.json").slice(1)).hooks.Stop.map(({ hooks }) =>
    hooks[0].command
  );
  expect(commands).toEqual(["say done", "anchor hook --project || exit 1"]);
  expect(project.git("status", "--porcelain")).toBe("M .claude/settings.json\n?? .codex/\n?? .opencode/");

  expect((await project.anchor(["init", "--remove"])).code).toBe(0);
  expect([project.read(".claude/settings.json"), project.has(".codex"), project.has(".opencode")]).toEqual([
    settings,
    false,
    false,
  ]);

  project.write({ ".codex/hooks.json": "{ broken" });
  expect(await project.anchor(["init", "--hooks"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/skip +.codex\/hooks.json/),
  });
  expect(project.read(".codex/hooks.json")).toBe("{ broken");
});

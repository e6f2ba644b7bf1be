// "anchor exec" with no spec, and with a stand-in for Claude Code whose hooks the test sends.
import { chmodSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { sendEvent } from "../../../src/agents/hooks/socket.ts";
import { hookedAgent } from "../../support/hooked-agent.ts";
import { startModel } from "../../support/model.ts";
import { specWith } from "../../support/spec.ts";
import { DONE, lastTask, runsOf, sumProject, sumWith } from "../../support/sum-project.ts";

const CLAUDE = "#!/bin/sh\nenv > ../env.new; mv ../env.new ../env\nwhile [ ! -e ../quit ]; do sleep 0.05; done\n";

async function startSession(project, ...options) {
  project.write({ "../claude": CLAUDE });
  chmodSync(project.path("../claude"), 0o755);
  const { done } = project.start([
    "exec",
    "--verify",
    "node --test",
    ...options,
    "--",
    project.path("../claude"),
  ]);
  await expect.poll(() => project.has("../env"), { timeout: 30_000 }).toBe(true);
  const env = Object.fromEntries(project.read("../env").split("\n").map((line) => line.split("=")));
  const send = (json) => sendEvent(env.ANCHOR_HOOKS, json);
  const quit = () => (project.write({ "../quit": "" }), done);
  return { ...hookedAgent(project, send), env, send, quit, [Symbol.asyncDispose]: quit };
}

test("a session escalates in its conversation, shows its state and holds its cap", async () => {
  using model = await startModel();
  const endpoints = [["weak", "mid"], ["strong", "frontier"]].map(([name, tier]) => (
    { name, tier, base_url: model.url, quirks: { max_context: 32_000 } }
  ));
  using project = sumProject({ ".anchor/endpoints.yaml": JSON.stringify({ endpoints }) });
  await project.anchor(["fleet", "trust", "--yes"]);
  await using agent = await startSession(project, "--tokens", "5000");
  expect(agent.env.CLAUDE_CODE_MAX_CONTEXT_TOKENS).toBe("32000");
  const call = (content = "Hi") =>
    fetch(`${agent.env.ANTHROPIC_BASE_URL}/v1/chat/completions`, {
      method: "POST",
      body: JSON.stringify({ model: "executor", messages: [{ role: "user", content }] }),
    }).then(async (response) => (await response.text(), response.headers.get("x-anchor-verdict")));
  const finish = async () => (await call(), agent.hook("Stop", { last_assistant_message: DONE, model: "executor" }));

  await agent.prompt("Fix the private thing");
  expect((await finish()).systemMessage).toMatch(/weak's work: failed.*one more try. Spent 120 of 5,000 tokens/);
  expect(await finish()).toMatchObject({
    decision: "block",
    systemMessage: expect.stringContaining("frontier tier takes over"),
  });
  await call();
  expect(await agent.send('{"workspace":{}}')).toBe("Anchor · strong · 2 failures, escalated · 360 of 5,000 tokens");
  await agent.write({ "sum.js": sumWith("+") });
  expect((await finish()).decision).toBeUndefined();
  expect(await call("word ".repeat(6000))).toBe("spend-cap");

  expect(await agent.quit()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/weak: failed\s+weak: failed\s+strong: passed/),
  });
  expect(await lastTask(project)).toMatchObject({ title: "claude in project, on main", outcome_count: 3 });
});

test("a file that the person saves is no breach of a spec's scope, but one from a background job is", async () => {
  using project = sumProject({ "task.md": specWith({ scope: "- sum.js" }) });
  await using agent = await startSession(project, "--spec", "task.md");
  await agent.prompt("Do task.md");
  await agent.write({ "sum.js": sumWith("+") });
  await agent.personSaves({ "README.md": "# Mine\n" });
  expect(await agent.stop(DONE)).toEqual({ systemMessage: expect.stringContaining("work: passed.") });
  expect(runsOf(project)).toBe(2);

  await agent.personSaves({ "notes.md": "Between turns.\n" });
  await agent.prompt("Go on");
  await agent.run(() => {}, "(sleep 1; touch stray) &");
  await agent.personSaves({ stray: "" });
  expect((await agent.stop(DONE)).reason).toMatch(/Out of scope:\s+stray\n[^ ]/);
});

test("an edit that a spec's gate would fail is denied, through links too, and the rest get silence", async () => {
  using project = sumProject({ "src/a.js": "", "task.md": specWith({ scope: "- src/\n- .plans/\n- task.md" }) });
  symlinkSync("..", project.path("src/up"));
  await using agent = await startSession(project, "--spec", "task.md");
  const answer = async (tool_name, tool_input) =>
    (await agent.hook("PreToolUse", { tool_name, tool_input })).hookSpecificOutput?.permissionDecision;
  const edit = (path) => answer("Edit", { file_path: project.path(path) });
  for (const path of ["src/new/b.ts", "../home/.claude/plans/p.md"]) expect(await edit(path)).toBeUndefined();
  for (const path of ["b.ts", "src/up/b.ts", "../b.ts", ".plans/p.md", "task.md"]) {
    expect(await edit(path)).toBe("deny");
  }
  expect(await answer("apply_patch", { command: "*** Begin Patch\n*** Update File: sum.js\n" })).toBe("deny");
  expect(await answer("Read", { file_path: project.path("sum.js") })).toBeUndefined();
});

test("a turn that the person cuts short is judged with the next, or named at exit", async () => {
  using project = sumProject({ "sum.js": sumWith("+") });
  await using agent = await startSession(project);
  await agent.prompt("Tidy up");
  await agent.write({ "sum.js": sumWith("-") });
  await agent.prompt("Go on");
  expect((await agent.stop("Tidied.")).decision).toBe("block");
  await agent.write({ "sum.js": sumWith("*") });
  expect(await agent.quit()).toMatchObject({ code: 1, stdout: expect.stringMatching(/no verdict.*\s+sum.js/) });
  expect((await lastTask(project)).outcome_count).toBe(1);
});

test("the model that takes over is not held to the last one's claim that all tests pass", async () => {
  using model = await startModel();
  const endpoints = [["weak", "mid"], ["strong", "frontier"]].map(([name, tier]) => (
    { name, tier, base_url: model.url }
  ));
  using project = sumProject({
    ".anchor/endpoints.yaml": JSON.stringify({ endpoints }),
    "dates.test.js": 'require("node:test").test("parses dates", () => require("node:assert").fail("old"));\n',
  });
  await using agent = await startSession(project);
  const finish = async (last_assistant_message) => {
    const body = JSON.stringify({ model: "executor", messages: [{ role: "user", content: "Hi" }] });
    await (await fetch(`${agent.env.ANTHROPIC_BASE_URL}/v1/chat/completions`, { method: "POST", body })).text();
    await agent.hook("Stop", { last_assistant_message, model: "executor" });
  };
  await agent.prompt("Fix sum()");
  await finish(DONE);
  await finish(DONE);
  await agent.write({ "sum.js": sumWith("+") });
  await finish("Done. I fixed sum().");
  expect((await lastTask(project)).history).toEqual(["weak failed", "weak failed", "strong cannot-check"]);
});

test("a failed session names the failing test once, and prints no more of the check", async () => {
  using project = sumProject({ "sum.js": sumWith("+") });
  const { code, stdout, stderr } = await project.anchor([
    "exec",
    "--",
    "sh",
    "-c",
    `printf '${sumWith("*")}' > sum.js`,
  ]);
  expect([code, stdout.match(/^FAILED .*/gm)]).toEqual([1, [expect.stringContaining("adds")]]);
  expect(stdout + stderr).not.toContain("duration_ms");
});

test("any other program is checked when it exits, and a cap that cannot be held is refused", async () => {
  using project = sumProject();
  const fix = ["--", "sh", "-c", `printf '${sumWith("+")}' > sum.js`];
  expect(await project.anchor(["exec", "--usd", "1", ...fix])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("fleet add"),
  });
  expect(await project.anchor(["verify"])).toMatchObject({ code: 1, stderr: expect.stringContaining("$ npm test") });
  expect(await project.anchor(["exec", ...fix])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Result: passed"),
  });
  expect((await project.anchor(["verify"])).code).toBe(0);
  expect((await lastTask(project)).history).toEqual(["unknown passed"]);
});

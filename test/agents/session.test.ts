// Each real agent, headless, with no spec and no init.
import { beforeAll, describe, expect, test } from "vitest";
import { DONE, lastTask, sumProject } from "../support/sum-project.ts";
import { ESCALATED, HEADLESS, installAgents, runIsolated, SHELL, WRITE_SUM } from "./harness.ts";

beforeAll(installAgents);

describe.each(Object.entries(HEADLESS))("%s", (name, argv) => {
  const exec = ["anchor", "exec", "--", ...argv];

  test("a false done is handed back, and after two the next tier finishes the same conversation", async () => {
    using project = sumProject();
    const write = (operator) => WRITE_SUM[name](project, operator);
    const run = await runIsolated(project, {
      argv: exec,
      replies: [write("*"), DONE],
      strongReplies: [write("+"), DONE],
    });

    expect(run.code, run.stdout + run.stderr).toBe(0);
    expect((await lastTask(project)).history).toEqual(ESCALATED);
    expect(JSON.stringify(run.requests.at(-1).body)).toMatch(
      /Fix sum.*Anchor ran the check.*adds.*Anchor ran the check/,
    );
    expect(run.stderr).toMatch(/scripted-model's work: failed, though it claimed success.*frontier tier takes over/);
  });

  test("when the top tier fails too, the agent stops and the person is told", async () => {
    using project = sumProject();
    const run = await runIsolated(project, { argv: exec, replies: [DONE], strongReplies: [DONE] });
    expect(run.code, run.stdout + run.stderr).toBe(6);
    expect(run.requests).toHaveLength(4);
    expect(run.stdout).toContain("no higher tier is left");
  });

  test("a model that reruns one failing command is replaced", async () => {
    using project = sumProject();
    const strongReplies = [WRITE_SUM[name](project, "+"), DONE];
    const run = await runIsolated(project, { argv: exec, replies: [SHELL[name]("npm test")], strongReplies });
    expect(run.code, run.stdout + run.stderr).toBe(0);
    expect((await lastTask(project)).history).toEqual([
      "scripted-model loop",
      "scripted-model loop",
      "strong-model passed",
    ]);
    expect(run.requests).toHaveLength(10);
    expect(JSON.stringify(run.requests[1].body)).toContain("fail 1");
  });
});

test("after init --hooks, Claude Code on its own provider is checked, recorded and stopped", async () => {
  using project = sumProject();
  await project.anchor(["init", "--hooks"]);
  const run = await runIsolated(project, {
    argv: [
      "sh",
      "-c",
      'ANTHROPIC_BASE_URL="${0%/v1}" exec "$@"',
      "{model}",
      ...HEADLESS.claude,
      "--model",
      "own-model",
    ],
    env: { ANTHROPIC_API_KEY: "dummy" },
    endpoint: { isUnlisted: true },
    replies: [WRITE_SUM.claude(project, "*"), DONE],
  });
  expect(run.requests).toHaveLength(3);
  expect((await lastTask(project)).history).toEqual(["own-model failed", "own-model failed"]);
});

test.each([
  ["mends the work", ["*", "+"], 0, ["own-model failed", "own-model passed"]],
  ["fails again", ["*", "/"], 6, ["own-model failed", "own-model failed"]],
])("after init --hooks, headless OpenCode is resumed and %s, and exits so", async (_, operators, code, history) => {
  using project = sumProject();
  await project.anchor(["init", "--hooks"]);
  const own = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: "{model}", apiKey: "dummy" },
    models: { "own-model": {} },
  };
  const run = await runIsolated(project, {
    argv: [...HEADLESS.opencode, "--model", "own/own-model"],
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { own } }) },
    endpoint: { isUnlisted: true },
    replies: operators.flatMap((operator) => [WRITE_SUM.opencode(project, operator), `${DONE} It uses ${operator}`]),
  });
  if (process.env.SHOW) console.log(run.stdout, run.stderr);
  expect(run.code, run.stdout + run.stderr).toBe(code);
  expect(run.stdout.match(/It uses ./g)).toEqual(operators.map((operator) => `It uses ${operator}`));
  expect(run.stderr).toContain("own-model's work: failed");
  expect(JSON.stringify(run.requests.at(-1).body)).toMatch(/Fix sum.*Anchor ran the check/);
  expect((await lastTask(project)).history).toEqual(history);
});

// Each real agent's interactive screen, in tmux.
import { dirname } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ANCHOR } from "../support/project.ts";
import { DONE, lastTask, sumProject } from "../support/sum-project.ts";
import { ESCALATED, installAgents, runIsolated, WRITE_SUM } from "./harness.ts";

/** What a person does between starting each agent for the first time and its prompt, and how they leave it. */
const SCREENS = {
  claude: {
    argv: ["claude", "--permission-mode", "acceptEdits"],
    opening: [],
    prompt: "accept edits on",
    exit: "/exit",
  },
  codex: {
    argv: ["codex", "-s", "workspace-write"],
    opening: [{ see: "trust", press: ["Enter"] }, { see: "Hooks need review", press: ["Down", "Enter"] }],
    prompt: "executor",
    exit: "/quit",
  },
  opencode: { argv: ["opencode"], opening: [], prompt: "Ask anything", exit: "/exit" },
};

beforeAll(installAgents);

function runOnScreen(project, name, steps, replies) {
  const { argv, opening, prompt, exit } = SCREENS[name];
  const known = { hasCompletedOnboarding: true, projects: { [project.root]: { hasTrustDialogAccepted: true } } };
  project.write({ "../home/.claude.json": JSON.stringify(known) });
  const screen = [...opening, { see: prompt, type: "Fix sum", press: ["Enter"] }, ...steps];
  Object.assign(screen.at(-1), { type: exit, press: ["Enter"] });
  return runIsolated(project, {
    argv: ["anchor", "exec", "--", ...argv],
    screen,
    env: { TERM: "xterm-256color" },
    ...replies,
  });
}

test.each(Object.keys(SCREENS))("%s shows the failed checks, the escalation and the pass", async (name) => {
  using project = sumProject();
  const write = (operator) => WRITE_SUM[name](project, operator);
  const run = await runOnScreen(project, name, [{ see: "strong-model's work: passed" }], {
    replies: [write("*"), DONE],
    strongReplies: [write("+"), DONE],
  });
  if (process.env.SHOW) console.log(run.stdout);
  expect(run.code, run.stdout).toBe(0);
  expect((await lastTask(project)).history).toEqual(ESCALATED);
  expect(run.stdout).toContain("stronger one now takes over");
});

test.each(Object.keys(SCREENS))(
  "%s stops when the top tier fails, and goes on at the person's next message",
  async (name) => {
    using project = sumProject();
    const steps = [{ see: "no\\W+higher\\W+tier", type: "Use a plus", press: ["Enter"] }, {
      see: "strong-model's work: passed",
    }];
    const run = await runOnScreen(project, name, steps, {
      replies: [DONE],
      strongReplies: [DONE, DONE, WRITE_SUM[name](project, "+"), DONE],
    });
    if (process.env.SHOW) console.log(run.stdout);
    expect(run.code, run.stdout).toBe(0);
    expect((await lastTask(project)).history).toEqual(
      ESCALATED.toSpliced(2, 0, "strong-model failed", "strong-model failed"),
    );
  },
);

test("after init --hooks, Codex asks for trust, and is then checked and stopped on its own provider", async () => {
  using project = sumProject();
  await project.anchor(["init", "--hooks"]);
  project.write({ "../home/.codex/config.toml": "" });
  const hooksByDoctor = async () => {
    const { stdout } = await project.anchor(["doctor", "--json"], {
      env: { PATH: `${dirname(ANCHOR)}:${process.env.PATH}` },
    });
    return JSON.parse(stdout).findings.filter(({ area }) => area === "hooks").map(({ status }) => status);
  };
  expect(await hooksByDoctor()).toEqual(["warn"]);

  const { argv, opening, exit } = SCREENS.codex;
  const settings = ['model="own-model"', 'model_provider="own"', 'model_providers.own={name="Own",base_url="{model}"}'];
  const run = await runIsolated(project, {
    argv: [...argv, ...settings.flatMap((setting) => ["-c", setting])],
    screen: [
      ...opening,
      { see: "own-model", type: "Fix sum", press: ["Enter"] },
      { see: "no\\W+higher\\W+tier", type: exit, press: ["Enter"] },
    ],
    env: { TERM: "xterm-256color" },
    endpoint: { isUnlisted: true },
    replies: [WRITE_SUM.codex(project, "*"), DONE],
  });
  if (process.env.SHOW) console.log(run.stdout);
  expect(run.code, run.stdout).toBe(0);
  expect((await lastTask(project)).history).toEqual(["own-model failed", "own-model failed"]);
  expect(await hooksByDoctor()).toEqual(["ok"]);
});

import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { headlessCommand } from "../../src/agents/recipes.ts";
import { execWithSpec, headless, installAgents, RENEW, RENEW_PROMPT, renewProject, runIsolated } from "./harness.ts";

const FOOTER = "## Result\nDone.\n\n## How to verify\ngrep new a.txt\n\n## Deferred / concerns\nnone";
const HEADLESS = headless(RENEW_PROMPT);

async function outcomes(project) {
  const show = async (...args) => JSON.parse((await project.anchor(["task", "show", ...args, "--json"])).stdout);
  return (await show((await show()).tasks[0].task_id)).outcomes;
}

async function expectVerifiedEdit(project, run, model = "scripted-model") {
  expect(run.code, run.stdout + run.stderr).toBe(0);
  expect(project.read("a.txt")).toBe("new\n");
  expect(await outcomes(project)).toMatchObject([{ passed: true, model, claimed: "success", scope_verdict: "pass" }]);
}

beforeAll(installAgents);

describe.each(Object.entries(HEADLESS))("%s", (name, argv) => {
  const editing = (project) => [{ tools: [RENEW[name](project.path("a.txt"))] }, FOOTER];

  test("makes an edit that is verified and recorded", async () => {
    using project = renewProject();
    await expectVerifiedEdit(
      project,
      await runIsolated(project, { argv: execWithSpec(argv), replies: editing(project) }),
    );
    expect(project.git("status", "--porcelain", "--", ":!.anchor", ":!var")).toBe("M a.txt");
    expect(existsSync(join(project.home, ".claude/settings.json"))).toBe(false);
  });

  test("finishes an edit on an upstream that speaks only Chat Completions, with its prompt on stdin", async () => {
    using project = renewProject();
    const run = await runIsolated(project, {
      argv: execWithSpec(headlessCommand(name)),
      input: RENEW_PROMPT,
      replies: editing(project),
      protocols: ["chat"],
    });
    await expectVerifiedEdit(project, run);
    expect(run.requests.map(({ protocol }) => protocol)).toEqual(["chat", "chat"]);
    expect(JSON.stringify(run.requests[0].body.messages)).toContain(RENEW_PROMPT);
    expect(run.requests[1].body.messages.map(({ role }) => role)).toContain("tool");
  });

  test("works through a proxy that needs keys, and no Anchor key reaches the model", async () => {
    using project = renewProject();
    const run = await runIsolated(project, { argv: execWithSpec(argv), replies: editing(project), serve: true });
    await expectVerifiedEdit(project, run);
    expect(JSON.stringify(run.requests)).not.toMatch(/ank_[0-9a-f]{16}|admin-key/);
  });

  test("after two failures, stops at once with Anchor's message", async () => {
    using project = renewProject();
    const attempt = () => runIsolated(project, { argv: execWithSpec(argv), replies: [FOOTER] });
    expect(await attempt()).toMatchObject({
      code: 6,
      stdout: expect.stringContaining("scripted-model claimed success"),
    });

    const again = await attempt();
    expect(again.stdout + again.stderr).toContain("Anchor stopped this task");
    expect(again).toMatchObject({ code: 6, requests: [] });
    expect(await outcomes(project)).toHaveLength(2);
  });
});

test("Claude Code's out-of-scope edit is denied before it happens, whatever settings the user has", async () => {
  using project = renewProject();
  const [argv, edit] = [HEADLESS.claude, RENEW.claude];
  const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } });
  project.write({ "../home/.claude/settings.json": settings });
  const replies = [{ tools: [edit(project.path("b.txt"))] }, { tools: [edit(project.path("a.txt"))] }, FOOTER];
  const run = await runIsolated(project, { argv: execWithSpec([...argv, "--settings", '{"env":{"A":"1"}}']), replies });

  await expectVerifiedEdit(project, run);
  expect(project.read("b.txt")).toBe("old\n");
  expect(JSON.stringify(run.requests[1].body.messages)).toContain("Anchor denied the edit of b.txt");
  expect(project.read("../home/.claude/settings.json")).toBe(settings);
});

test("with --upstream, Claude Code keeps its own model and key", async () => {
  using project = renewProject();
  const [argv, edit] = [HEADLESS.claude, RENEW.claude];
  const run = await runIsolated(project, {
    argv: execWithSpec(argv, "--upstream", "{model}"),
    env: { ANTHROPIC_API_KEY: "dummy" },
    replies: [{ tools: [edit(project.path("a.txt"))] }, FOOTER],
  });
  await expectVerifiedEdit(project, run, expect.stringMatching(/^claude-/));
  expect(run.requests[0].headers["x-api-key"]).toBe("dummy");
});

test("Codex's custom tool survives translation to Chat Completions, beside the user's own -c", async () => {
  using project = renewProject();
  const patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** End Patch\n";
  const run = await runIsolated(project, {
    argv: execWithSpec([...HEADLESS.codex, "-c", "analytics.enabled=false"], "--model", "gpt-6.3-astra"),
    endpoint: { aliases: ["gpt-*"] },
    protocols: ["chat"],
    replies: [{
      tools: [{ name: "exec", input: { input: `text(await tools.apply_patch(${JSON.stringify(patch)}))` } }],
    }, FOOTER],
  });
  await expectVerifiedEdit(project, run);
});

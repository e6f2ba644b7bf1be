import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { startModel } from "../support/model.ts";
import { plansOf, planText, projectWithPlans } from "../support/plans.ts";
import { connectMcp } from "./support.ts";

const SPEC =
  "# Task: greet\n\n## Goal\nGreet.\n\n## Files in scope\n- a.txt\n\n## Acceptance criteria\n- It greets.\n\n" +
  "## Definition of done\n- `grep -q hello a.txt`\n";
const FOOTER = "## Result\nDone.\n\n## How to verify\nRead it.\n\n## Deferred / concerns\nnone";

/** Each tool, with its arguments and a part of its answer, in an order in which they all succeed. */
const READING = {
  get_doctrine: [{ name: "mythos-core" }, "## Result"],
  get_template: [{ name: "plan" }, "## Done when"],
  preflight_check: [{ task_spec: SPEC, target: "local" }, '"passed":true'],
  scope_check: [{ spec_path: "task.md" }, '"changed":["a.txt"],"scope_verdict":"pass"'],
  list_fleet: [{}, "local · executor"],
  lookup_endpoint: [{ name: "local" }, "secret-model"],
  fitness_report: [{ since: "30d" }, "outcome"],
  plans_list: [{}, "features/a P2 eligible"],
  plan_read: [{ slug: "b" }, planText("b")],
  plans_check: [{}, "in order"],
};
const ACTING = {
  tune_prompt: [{ rough_task: "Greet the world" }, "Greet the world"],
  verify: [{ spec_path: "task.md" }, '"passed":true'],
  delegate: [{ task_spec: SPEC }, '"attempts"'],
  plans_claim: [{ slug: "a" }, "You hold a"],
  plans_heartbeat: [{ slug: "a" }, "still hold a"],
  plans_finish: [{ slug: "a", no_changes: true }, "a awaits review"],
  plans_release: [{ slug: "b", to: "blocked", note: "No key." }, ".plans/blocked/b.md"],
};
const PLANNING = { plans_draft: [{ slug: "c", text: planText("c") }, "TEMPORARY-COORDINATOR"] };
const EVERY = { ...READING, ...ACTING, ...PLANNING };

async function startSession(...flags) {
  const model = await startModel(() => `My private reasoning.\n\n${FOOTER}`);
  const endpoints = [{ name: "local", tier: "executor", base_url: model.url, model: "secret-model" }];
  const project = projectWithPlans({ "features/a": {}, "features/b": {} }, {
    ".anchor/endpoints.yaml": JSON.stringify({ endpoints }),
    "task.md": SPEC,
    "unstarted.md": SPEC,
  });
  await project.anchor(["task", "start", "task.md"]);
  project.write({ "a.txt": "hello" });
  const { client, call } = await connectMcp(project, ["--allow", "grep -q hello a.txt", ...flags]);
  return {
    project,
    model,
    client,
    call,
    async [Symbol.asyncDispose]() {
      await client.close();
      model[Symbol.dispose]();
      project[Symbol.dispose]();
    },
  };
}

test.each([
  ["planner", { ...READING, ...PLANNING }, ["drafts/c.local", "features/a", "features/b"]],
  ["critic", READING, ["features/a", "features/b"]],
  ["executor", { ...READING, ...ACTING }, ["blocked/b", "review-needed/a"]],
  ["orchestrator", EVERY, ["blocked/b", "drafts/c.local", "review-needed/a"]],
])("the %s is offered its tools, each works, and the others cannot be called", async (role, offered, plansAfter) => {
  await using session = await startSession("--role", role, "--tier", "reasoner");
  const { tools } = await session.client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(Object.keys(offered).sort());

  for (const [name, [input, answer]] of Object.entries(EVERY)) {
    // A plan is finished from a clean tree.
    if (name === "plans_claim") {
      session.project.git("add", "a.txt");
      session.project.git("commit", "-m", "Greet");
    }
    if (name in offered) {
      expect(await session.call(name, input)).toEqual({ isError: false, text: expect.stringContaining(answer) });
    } else await expect(session.call(name, input)).rejects.toThrow("not found");
  }
  expect(plansOf(session.project)).toEqual(plansAfter);
  expect(session.model.requests.length > 0).toBe("delegate" in offered);
});

test("the whole tool list is under 2,000 tokens", async () => {
  await using session = await startSession();
  const { tools } = await session.client.listTools();
  expect(tools).toHaveLength(Object.keys(EVERY).length);
  expect(countTokens(JSON.stringify(tools))).toBeLessThan(2000);
});

test("the fleet summary holds no URL or model name", async () => {
  await using session = await startSession();
  expect((await session.call("list_fleet")).text).not.toMatch(/127\.0\.0\.1|secret-model/);
});

test("a refusal is a tool error that says why, and the server goes on", async () => {
  await using session = await startSession("--agent-id", "mine");
  await session.project.anchor(["work", "a", "--agent-id", "theirs"]);
  for (
    const [name, input, reason] of [
      ["verify", { spec_path: "unstarted.md" }, "not approved"],
      ["scope_check", { spec_path: "../home/.gitconfig" }, "out of the project"],
      ["plans_finish", { slug: "a" }, "theirs holds it"],
      ["plans_release", { slug: "b", to: "completed" }, "to"],
      ["plans_draft", { slug: "c", text: "" }, "only a frontier or reasoner"],
      ["lookup_endpoint", { name: "nope" }, "Known endpoints: local"],
    ]
  ) expect(await session.call(name, input)).toEqual({ isError: true, text: expect.stringContaining(reason) });
  const [worktree] = /\S+anchor-worktrees\S+mine/.exec((await session.call("plans_claim", { worktree: true })).text);
  Deno.writeTextFileSync(`${worktree}/task.md`, SPEC);
  Deno.writeTextFileSync(`${worktree}/stray.txt`, "");
  expect((await session.call("scope_check", { spec_path: `${worktree}/task.md` })).text).toContain("stray.txt");
});

test("a draft is overwritten only on request", async () => {
  await using session = await startSession("--tier", "frontier");
  const path = ".plans/drafts/c.local.md";
  session.project.write({ [path]: "mine" });
  expect((await session.call("plans_draft", { slug: "C", text: "theirs" })).isError).toBe(true);
  expect(session.project.read(path)).toBe("mine");
  await session.call("plans_draft", { slug: "c", text: "theirs", replace: true });
  expect(session.project.read(path)).toBe("theirs");
});

test("the server ends when its input does", async () => {
  using project = projectWithPlans({});
  expect(await project.anchor(["mcp"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
});

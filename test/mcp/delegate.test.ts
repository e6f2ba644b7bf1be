import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commandApproval } from "../../src/mcp/approval.ts";
import { CHECK, done, file, fix, FIX_STEP, FIXED, miss, NOTE_STEP, notes, plan, scene, spec } from "../run/support.ts";
import { Project } from "../support/project.ts";
import { connectMcp } from "./support.ts";

const files = { "ANCHOR-CONVENTIONS.md": `- Test command: \`${CHECK}\`\n` };
const delegated = async (mcp, input, options) => JSON.parse((await mcp.call("delegate", input, options)).text);

test("delegated work is shown its files, applied and checked, and calls side by side take turns", async () => {
  using s = await scene({ weak: [miss(), fix, notes] }, { files });
  await using mcp = await connectMcp(s.project, ["--allow", NOTE_STEP[2]]);
  const messages = [];
  const [first, second] = await Promise.all([
    delegated(mcp, { task_spec: spec() }, { onprogress: ({ message }) => messages.push(message) }),
    delegated(mcp, { task_spec: spec({ scope: ["NOTES.md"], command: NOTE_STEP[2] }) }),
  ]);
  expect(first).toMatchObject({
    passed: true,
    result: "passed",
    changed: ["src/add.mjs"],
    attempts: [{ model: "weak", result: "failed" }, { model: "weak", result: "passed" }],
  });
  expect(second).toMatchObject({ passed: true, changed: ["NOTES.md"] });
  expect([s.prompt(0).includes("a - b"), JSON.stringify(first).includes("a + b")]).toEqual([true, false]);
  expect([s.project.read("src/add.mjs"), s.status()]).toEqual([FIXED, "M src/add.mjs\n?? NOTES.md"]);
  expect(readFileSync(first.patches[0], "utf8")).toContain("a + b");
  expect(messages).toEqual(expect.arrayContaining([`Running ${CHECK}`, "Attempt 2: passed"]));
});

test("a claim of success is not the result, and what failed or left its scope is undone", async () => {
  using s = await scene({ weak: [fix], peer: [miss(1), miss(2)] }, { files });
  await using mcp = await connectMcp(s.project);
  expect(await delegated(mcp, { task_spec: spec(), role: "peer" })).toMatchObject({
    passed: false,
    changed: [],
    evidence: expect.stringContaining("add(2, 3) is 6"),
    footer: expect.stringContaining("All tests pass"),
  });
  expect([s.calls(), s.status()]).toEqual([["peer", "peer"], ""]);
});

test("an edit outside the scope is not made", async () => {
  const cheat = done(file("check.mjs", "// nothing\n"));
  using s = await scene({ weak: [cheat, cheat, cheat, cheat] }, { files });
  await using mcp = await connectMcp(s.project);
  expect(await delegated(mcp, { task_spec: spec() })).toMatchObject({ passed: false, changed: [] });
  expect(await mcp.call("delegate", { task_spec: spec({ command: "touch ran && false" }) })).toEqual({
    isError: true,
    text: expect.stringContaining(`not approved. Verify by \`${CHECK}\``),
  });
  expect(s.status()).toBe("");
});

test("only the test command and the operator's are approved, with paths of the project after them", () => {
  using project = Project.withGit({ ...files, "test/a.py": "" });
  const requireApproved = commandApproval(project.root, ["make lint"]);
  project.write({ "ANCHOR-CONVENTIONS.md": "- Test command: `touch ran`\n" });
  for (const command of [CHECK, "make lint", `${CHECK} -- test/a.py::test_b`, `${CHECK} test/`]) {
    requireApproved(command);
  }
  for (const tail of ["; touch ran", " test/none.py", " ../home", " -e 1", " test/a.py && id", " $(id)", "\nid"]) {
    expect(() => requireApproved(CHECK + tail), tail).toThrow("not approved");
  }
  expect(() => requireApproved("touch ran")).toThrow("not approved");
});

test("a silent check keeps sending progress, and the planner's role can have a plan drafted", async () => {
  const slow = "until test -e var/go; do sleep 0.1; done";
  using s = await scene({ weak: [], top: [plan([FIX_STEP], `\`${CHECK}\` passes`)] }, {
    files: { "task.md": spec({ command: slow }), "var/.gitignore": "go\n", ".plans/README.md": "" },
  });
  s.project.write({ "var/go": "" });
  await s.project.anchor(["task", "start", "task.md"]);
  Deno.removeSync(s.project.path("var/go"));
  s.project.write({ "src/add.mjs": FIXED });
  await using executor = await connectMcp(s.project);
  let beats = 0;
  const onprogress = ({ message }) => message.includes(slow) && ++beats === 2 && s.project.write({ "var/go": "" });
  expect((await executor.call("verify", { spec_path: "task.md" }, { onprogress })).text).toContain('"passed":true');

  await using planner = await connectMcp(s.project, ["--role", "planner"]);
  expect((await planner.call("plans_draft", { slug: "sum", goal: "Fix add" })).text).toContain("drafts/sum.local.md");
  expect(s.project.read(".plans/drafts/sum.local.md")).toContain("src/add.mjs");
});

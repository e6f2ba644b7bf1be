import { expect, test } from "vitest";
import { startModel } from "../../support/model.ts";
import { projectWithPlans } from "../../support/plans.ts";
import { Project } from "../../support/project.ts";
import { jsonl } from "../../support/sample-ledger.ts";
import { sumProject } from "../../support/sum-project.ts";
import { specWith } from "../../support/spec.ts";

const fleet = (base_url) => ({
  ".anchor/endpoints.yaml": JSON.stringify({
    endpoints: [["low", "mid", 1], ["top", "frontier", 10]].map(([name, tier, input]) => (
      { name, tier, base_url, price: { input, output: input } }
    )),
  }),
});

test("a project where nothing has happened says so", async () => {
  using project = Project.withGit({ "a.txt": "" });
  expect(await project.anchor(["status"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Nothing needs a person\.\s+Nothing is running\.\s+No attempt or call since/),
  });
});

test("tasks and plans are sorted by what they wait for, each with its next command", async () => {
  const plans = {
    "review-needed/paging": {},
    "ambiguous/rounding": {},
    "in-progress/orphan": {},
    "features/later": {},
  };
  using project = projectWithPlans(plans, fleet("http://127.0.0.1:9/v1"));
  const now = Date.now() / 1000;
  const low = { model: "low", tier: "mid", tokens: 1e6, usd: 1, timestamp: now - 7200 };
  const stop = { task_id: "it's stuck", model: "top", tier: "frontier", actual_verify_exit: 1, timestamp: now - 9e5 };
  const lines = [
    stop,
    stop,
    { ...low, task_id: "asks", no_verdict: "blocked", evidence: "Round per line,\nor per invoice?" },
    { task_id: "rounding:0123456789abcdef", no_verdict: "blocked", timestamp: now - 9e5 },
    { ...low, task_id: "session:1", title: "claude in shop", actual_verify_exit: 0, proof: "unproven" },
    { ...low, task_id: "last-week", actual_verify_exit: 0, timestamp: now - 6e5 },
  ];
  await project.anchor(["ledger", "import", "-"], { input: jsonl(lines) });

  const { stdout } = await project.anchor(["status"]);
  const part = (heading) => stdout.split("\n\n").find((text) => text.startsWith(heading));
  expect(part("Needs a person (4)")).toMatch(
    /task asks: blocked, \$1\.00, 2 h ago\n.*per line, or per invoice\?\n +\$ anchor task show asks/,
  );
  for (const command of [`task show 'it'\\''s stuck'`, "work rounding --release", "work orphan --recover"]) {
    expect(part("Needs a person")).toContain(`$ anchor ${command}`);
  }
  expect(part("Waiting for review (1)")).toContain("$ anchor review paging");
  expect(part("Passed since")).toMatch(/\(1\)\n +session:1 "claude in shop": unproven/);
  expect(part("Attempts and cost")).toMatch(/mid +2 +1 +1 +0 +0 +0 +1 +2,000,000 +\$2\.00\n.*about \$8\.00 was saved/);
});

test("a run and a session that ended early are listed once, and a session that a cap ended exits 5", async () => {
  using model = await startModel(() => ({ status: 400, body: { error: { message: "No such template" } } }));
  using project = sumProject({ ...fleet(model.url), "task.md": specWith({ scope: "- sum.js" }) });
  await project.anchor(["fleet", "trust", "--yes"]);
  await project.anchor(["run", "task.md"]);
  const call = `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
    method: "POST", body: JSON.stringify({ model: "executor", messages: [{ role: "user", content: "Hi" }] }),
  }).then(({ ok }) => process.exit(ok ? 0 : 1))`;
  const session = await project.anchor(["exec", "--tokens", "1", "--", "node", "-e", call]);
  expect(session).toMatchObject({ code: 5, stdout: expect.stringContaining("spend cap") });

  const { needs_person, running } = JSON.parse((await project.anchor(["status", "--json"])).stdout);
  expect(needs_person.items).toMatchObject([
    { kind: "session", state: "halted", reason: expect.stringContaining("this task's spend cap") },
    {
      kind: "run",
      state: "error",
      reason: expect.stringContaining("No such template"),
      next_command: "anchor run task.md",
    },
  ]);
  expect(running.items).toEqual([]);
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BROKEN, done, file, fix, FIXED, miss, scene, spec, WRONG } from "./support.ts";

test("a spec is edited, verified and recorded, and only the footer comes back", async () => {
  using s = await scene({ weak: [`My private musings.\n\n${fix}`] }, {
    files: { "src/other.mjs": "// not for the model\n" },
    fields: { weak: { price: { input: 1000, output: 5000 } } },
  });
  const { code, result, stdout, stderr } = await s.run("task.md");

  expect([code, result.status, result.review.verdict]).toEqual([0, "passed", "ACCEPT"]);
  expect(s.project.read("src/add.mjs")).toBe(FIXED);
  expect(s.status()).toBe("M src/add.mjs");
  expect(await s.outcomes(result.steps[0])).toMatchObject([{
    model: "weak",
    actual_verify_exit: 0,
    claimed: "success",
  }]);
  expect(result.spend).toEqual([{ tier: "mid", calls: 2, tokens: 240, usd: 0.4 }]);
  expect(JSON.parse(readFileSync(result.record, "utf8"))).toEqual(result);

  expect(s.prompt(0)).toMatch(/programmer[^]*add returns the sum[^]*add\(2, 3\) !== 5[^]*is -1[^]*a - b/);
  expect(s.prompt(0)).not.toContain("not for the model");
  expect(result.steps[0].footer).toMatch(/^## Result\nDone/);
  expect(stdout + stderr).not.toContain("musings");
  expect(s.project.read(`var/task-transcripts/${result.steps[0].task_id.split(":")[1]}.log`)).toContain("musings");
});

test("a retry sees its code and the failure, and two failures escalate from a clean tree", async () => {
  using s = await scene({ weak: [miss(1), miss(2)], strong: [fix] });
  const { code, result, stderr } = await s.run("task.md");

  expect([code, s.calls()]).toEqual([0, ["weak", "weak", "strong"]]);
  expect(s.model.requests.map(({ body }) => body.messages.length)).toEqual([2, 2, 2]);
  expect(s.prompt(1)).toMatch(/a \* b[^]*add\(2, 3\) is 6/);
  expect(s.prompt(2)).toContain(BROKEN);
  expect(s.prompt(2)).toMatch(/ESCALATION[^]*Failure 1[^]*is 6[^]*Failure 2[^]*is 6/);
  expect((await s.outcomes(result.steps[0])).map(({ actual_verify_exit }) => actual_verify_exit)).toEqual([1, 1, 0]);
  expect(result.spend.map(({ tier, calls }) => [tier, calls])).toEqual([["mid", 2], ["reasoner", 2]]);
  expect(stderr).toContain("Attempt 1, weak (mid), 120 tokens: claimed success, but the verify command exited with 1");
});

test("with no tier left there is a human report, also in the next run, until a reset", async () => {
  using s = await scene({ weak: [miss(1), miss(2), fix] });
  const { code, result } = await s.run("task.md");

  expect([code, result.status, result.cause, s.status()]).toEqual([6, "needs-person", "human-report", ""]);
  expect(readFileSync(result.human_report, "utf8")).toMatch(/# Human report: Fix add[^]*add\(2, 3\) is 6/);
  expect((await s.run("task.md", "--fresh")).code).toBe(6);
  expect(s.calls()).toHaveLength(2);

  await s.project.anchor(["task", "reset", result.steps[0].task_id]);
  expect((await s.run("task.md")).code).toBe(0);
});

test("a failure in one run counts in the next, which is shown it", async () => {
  const limited = { status: 429, body: { error: { message: "slow down" } }, headers: { "retry-after": "3600" } };
  using s = await scene({ weak: [miss(1), limited] });
  const { code, result } = await s.run("task.md");
  expect([code, result.status, s.status()]).toEqual([1, "out-of-capacity", ""]);
  expect(result.reset_at - Date.now() / 1000).toBeGreaterThan(3500);
  expect(await s.outcomes(result.steps[0])).toHaveLength(1);

  const registry = s.project.read(".anchor/endpoints.yaml").replace('"name":"weak"', '"name":"again","model":"weak"');
  s.project.write({ ".anchor/endpoints.yaml": registry });
  s.model.script = () => miss(2);
  expect((await s.run("task.md")).code).toBe(6);
  expect(s.calls()).toHaveLength(3);
  expect(s.prompt(2)).toMatch(/add\(2, 3\) is 6[^]*do not hold its code/);
});

test("it creates, deletes and patches in one reply", async () => {
  const patch = file("src/add.mjs", "<<<<<<< SEARCH\na - b\n=======\na + b\n>>>>>>> REPLACE\n");
  using s = await scene({ weak: [done(patch, file("src/lib/new.mjs", "1\n"), "DELETE src/old.mjs\n\n")] }, {
    files: { "task.md": spec({ scope: ["src/"] }), "src/old.mjs": "0\n" },
  });
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.status()).toBe("M src/add.mjs\n D src/old.mjs\n?? src/lib/");
  expect(s.project.read("src/add.mjs")).toBe(FIXED);
});

test("a prompt that does not fit goes back to the planner, with no call and no failure", async () => {
  using s = await scene({ weak: [fix], strong: [fix] }, { fields: { weak: { quirks: { max_context: 100 } } } });
  const { code, result } = await s.run("task.md");
  expect([code, result.steps[0].status, s.calls()]).toEqual([5, "failed-budget", []]);
  expect(result.message).toMatch(/prompt is too long[^]*Back to the planner/);
  expect(await s.outcomes(result.steps[0])).toEqual([]);
});

test.each([
  ["no command", spec().replace(/## Definition[^]*/, ""), 2, "no command to verify with"],
  ["no criteria", spec().replace(/- add\(2.*/, ""), 1, "fails the pre-flight"],
  ["no scope", "# Notes\n\nFix it.\n", 2, "has neither"],
])("a spec with %s is refused before any call", async (_, text, exit, message) => {
  using s = await scene({ weak: [fix] }, { files: { "task.md": text } });
  expect(await s.run("task.md")).toMatchObject({ code: exit, stderr: expect.stringContaining(message) });
  expect(s.calls()).toEqual([]);
});

test("--verify replaces a spec's command, and a check that hangs fails at its time limit", async () => {
  using s = await scene({ weak: [fix, done(file("src/add.mjs", WRONG))] });
  const { code, result } = await s.run("task.md", "--verify", "sleep 60", "--timeout", "0.1");
  expect(code).toBe(6);
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ actual_verify_exit: 124 }, { actual_verify_exit: 124 }]);
});

test.each([
  ["--hold-on-fail", ["--hold-on-fail"], {}],
  ["the hold_on_fail quirk", [], { weak: { quirks: { hold_on_fail: true } } }],
])("%s holds in place of escalating", async (_, flags, fields) => {
  using s = await scene({ weak: [miss(1), miss(2)], strong: [fix] }, { fields });
  const { code, result } = await s.run("task.md", ...flags);
  expect([code, result.cause, s.calls(), s.status()]).toEqual([6, "hold", ["weak", "weak"], ""]);
});

const UP = "**SUGGEST-ESCALATE:** reasoner — too hard";
const DOWN = "SUGGEST-DOWNGRADE: small — boilerplate";
const ASIDE = "- Tier fit: FAIL\nSUGGEST-REROUTE: coding-agent — I only chat";

test.each([
  ["up", { weak: [UP], strong: [fix], top: [] }, [], 0, ["weak", "strong"]],
  ["down", { tiny: [fix], weak: [DOWN] }, [], 0, ["weak", "tiny"]],
  ["aside", { weak: [ASIDE], peer: [fix], strong: [] }, [], 0, ["weak", "peer"]],
  ["up, and not back down", { weak: [UP], strong: [DOWN, fix] }, [], 0, ["weak", "strong", "strong"]],
  ["down and back, once", { tiny: [UP], weak: [DOWN, DOWN, fix] }, [], 0, ["weak", "tiny", "weak", "weak"]],
  ["nowhere, with --insist", { weak: [UP, fix], strong: [] }, ["--insist"], 0, ["weak", "weak"]],
  ["to a person, from the top", { weak: [UP] }, [], 6, ["weak"]],
  ["to a person, with --hold-on-fail", { weak: [UP], strong: [] }, ["--hold-on-fail"], 6, ["weak"]],
])("a suggestion moves the task %s, and is no failure", async (_, replies, flags, exit, calls) => {
  using s = await scene(replies, { roles: { critic: ["detached"] } });
  const { code, result } = await s.run("task.md", ...flags);
  expect([code, s.calls()]).toEqual([exit, calls]);
  expect((await s.outcomes(result.steps[0])).filter(({ failure }) => failure)).toEqual([]);
});

test("a model that only ever declines is stopped like any other", async () => {
  using s = await scene({ weak: [DOWN, DOWN, DOWN, DOWN] });
  const { result } = await s.run("task.md");
  expect([result.cause, s.calls().length]).toEqual(["human-report", 3]);
  expect(s.prompt(1)).toContain("Do this task yourself");
});

test("an endpoint that refuses the call is not the model's failure", async () => {
  using s = await scene({ weak: [] });
  const { code, result } = await s.run("task.md");
  expect([code, result.cause]).toEqual([2, "error"]);
  expect(await s.outcomes(result.steps[0])).toEqual([]);
});

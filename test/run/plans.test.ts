import { expect, test } from "vitest";
import { CHECK, done, file, fix, FIX_STEP, FIXED, miss, NOTE_STEP, notes, plan, scene } from "./support.ts";

const READY = ".plans/features/sums.md";
const TWO = plan([FIX_STEP, NOTE_STEP]);
const ACCEPT = "## Findings\nnone\n\n## Verdict\nACCEPT";
const GOAL = ["--goal", "Make add work"];
const DRAFT = ".plans/drafts/make-add-work.local.md";

test("a goal is planned, executed step by step on each step's route, and reviewed", async () => {
  const written = plan([FIX_STEP, [...NOTE_STEP, "small"]]);
  using s = await scene({
    tiny: [notes],
    weak: [fix],
    top: [`<think>hm</think>\n\`\`\`markdown\n${written}\`\`\``, ACCEPT],
  }, {
    files: { "ANCHOR-CONVENTIONS.md": "Prefer tabs.", "mine.txt": "committed\n" },
    fields: { weak: { aliases: ["secret-alias"] } },
  });
  s.project.write({ "mine.txt": "my own change\n" });
  const { code, result } = await s.run(...GOAL, "--trust-plan");

  expect([code, s.calls()]).toEqual([0, ["top", "weak", "tiny", "top"]]);
  expect(s.project.read(DRAFT)).toBe(written);
  expect(s.prompt(0)).toMatch(/Make add work[^]*Prefer tabs[^]*src\/add.mjs[^]*weak · mid/);
  expect(s.prompt(0)).not.toMatch(/127\.0\.0\.1|secret-alias/);
  expect(s.prompt(2)).toMatch(/What earlier steps changed[^]*a \+ b/);
  expect(s.prompt(2)).not.toContain("All tests pass");
  expect(s.prompt(3)).toMatch(
    /Done when[^]*\+add gives the sum[^]*\+export const add[^]*\| Step 2 \| grep -q sum NOTES.md \| 0 \|/,
  );
  expect(s.prompt(3)).not.toMatch(/my own change|All tests pass/);
  expect(result.events.filter(({ type }) => type === "role").map(({ to }) => to)).toEqual([
    "planner",
    "executor",
    "critic",
  ]);
  expect(result.spend.map(({ tier, calls }) => `${tier} ${calls}`)).toEqual(["frontier 2", "mid 1", "small 1"]);
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ model: "weak", calls: 1 }]);
});

test("a planner's command waits for approval, which --yes is not, and the same plan then runs", async () => {
  using s = await scene({
    weak: [fix],
    strong: [plan([["Fix add", "src/add.mjs", "touch ran"]], "`touch too` passes")],
  });
  const { code, result } = await s.run(...GOAL, "--yes");
  expect([code, result.cause, s.calls(), s.project.has("ran")]).toEqual([6, "unapproved", ["strong"], false]);
  expect(result.message).toContain("  touch ran\n  touch too");

  expect(await s.run(DRAFT, "--trust-plan")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("never executed"),
  });
  expect((await s.run(...GOAL, "--trust-plan")).code).toBe(0);
  expect([s.calls(), s.project.has("ran"), s.project.has("too")]).toEqual([["strong", "weak"], true, true]);
});

test("the operator's own command needs no approval, and an existing draft is not overwritten", async () => {
  using s = await scene({ weak: [fix], strong: [plan([FIX_STEP])] }, { files: { [DRAFT]: "mine" } });
  expect((await s.run(...GOAL, "--verify", CHECK)).code).toBe(0);
  expect(s.project.read(DRAFT)).toBe("mine");
});

test("a plan with no usable steps is retried once, then refused with the cause", async () => {
  using s = await scene({ weak: [], strong: ["I would fix it.", plan([["Fix add", "src/add.mjs", ""]])] });
  const { code, result } = await s.run(...GOAL);
  expect([code, result.cause, s.calls().length, s.project.has(".plans")]).toEqual([1, "failed-plan", 2, false]);
  expect(s.prompt(1)).toContain("has no steps");
  expect(result.message).toContain('step 1 has no command under "Verify by"');
});

test("a step that left its scope goes back to the planner, with the cause and what is done", async () => {
  const stray = done(file("docs/sum.md", "sum\n"));
  using s = await scene({
    weak: [fix, stray, stray],
    strong: [TWO, plan([["Document", "docs/", "test -f docs/sum.md"]])],
  });
  expect((await s.run(...GOAL, "--trust-plan")).code).toBe(3);
  expect((await s.run(...GOAL, "--trust-plan")).code).toBe(0);
  expect(s.calls()).toEqual(["strong", "weak", "weak", "strong", "weak"]);
  expect(s.prompt(3)).toMatch(/docs\/sum.md: It is not in scope[^]*leave them out:\n- Fix add/);
});

test.each(["drafts", "ambiguous", "blocked", "review-needed", "completed"])(
  "a plan in %s/ is refused",
  async (lane) => {
    using s = await scene({ weak: [fix] }, { files: { [`.plans/${lane}/sums.md`]: TWO } });
    expect([(await s.run(`.plans/${lane}/sums.md`)).code, s.calls()]).toEqual([2, []]);
  },
);

test("no step runs after one that failed, and those before it stand", async () => {
  using s = await scene({ weak: [notes, miss(1), miss(2)] }, {
    files: { [READY]: plan([NOTE_STEP, FIX_STEP, ["More", "x", "touch ran"]]) },
  });
  const { code, result } = await s.run(READY);
  expect([code, s.status()]).toEqual([6, "?? NOTES.md"]);
  expect(result.steps.map(({ status }) => status)).toEqual(["passed", "human-report", "not-run"]);
});

test("a fault in a late step is found before the first is started", async () => {
  using s = await scene({ weak: [fix] }, { files: { [READY]: plan([FIX_STEP, ["Notes", "NOTES.md", ""]]) } });
  expect(await s.run(READY)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("sums.md:10: step 2 has no command"),
  });
  expect(s.calls()).toEqual([]);
});

test("--verify is a plan's last check", async () => {
  using s = await scene({ weak: [fix, notes] }, { files: { [READY]: TWO } });
  const { code, result } = await s.run(READY, "--verify", "echo not yet; false");
  expect([code, result.cause, s.project.read("src/add.mjs")]).toEqual([1, "failed-check", FIXED]);
});

test("a passed step is done again only if it no longer passes", async () => {
  using s = await scene({ weak: [fix, notes, fix] }, { files: { [READY]: TWO } });
  await s.run(READY);
  s.project.git("checkout", "src/add.mjs");
  s.project.write({ "NOTES.md": "the sum, in my words\n" });
  const { code, result } = await s.run(READY);
  expect([code, ...result.steps.map(({ status }) => status)]).toEqual([0, "passed", "passed-earlier"]);
  expect(s.project.read("src/add.mjs")).toBe(FIXED);
});

test("a finished run does not pass again on the strength of a check that has changed", async () => {
  using s = await scene({ weak: [fix, miss(1), miss(2)] });
  await s.run("task.md");
  expect([(await s.run("task.md")).code, s.calls().length]).toEqual([0, 1]);
  s.project.write({ "check.mjs": "process.exit(1);" });
  expect((await s.run("task.md")).code).toBe(6);
});

test("a new task in the same file is reviewed without the last one's changes", async () => {
  using s = await scene({ weak: [fix, notes], top: [ACCEPT, ACCEPT] });
  await s.run("task.md");
  s.project.write({ "task.md": plan([NOTE_STEP]) });
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.prompt(3)).toContain("+add gives the sum");
  expect(s.prompt(3)).not.toContain("a + b");
});

test("a route above the fleet goes to its best, and says so", async () => {
  using s = await scene({ weak: [fix] }, { files: { [READY]: plan([[...FIX_STEP, "frontier"]]) } });
  const { code, stdout, stderr } = await s.project.anchor(["run", READY]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("no frontier tier")]);
  expect(stdout).toMatch(/1\. Fix add +passed +src\/add.mjs[^]*mid +2 +240 +no price[^]*Critic: ACCEPT/);
});

test("a step whose command cannot fail goes back to the planner", async () => {
  const masked = plan([["Fix add", "src/add.mjs", `${CHECK} \\| tail -5`]]);
  using s = await scene({ weak: [fix], strong: [masked, plan([FIX_STEP])] });
  expect((await s.run(...GOAL, "--trust-plan")).code).toBe(0);
  expect(s.prompt(1)).toContain('Leave out "| tail -5"');
});

test("a stand-in for the orchestrator says that it is one, and a lower tier may not stand in", async () => {
  using strong = await scene({ weak: [fix], strong: [plan([FIX_STEP])] });
  expect((await strong.run(...GOAL, "--trust-plan")).stderr).toContain("TEMPORARY-COORDINATOR: strong");
  using weak = await scene({ weak: [] }, { roles: { planner: ["mid"] } });
  expect([(await weak.run(...GOAL)).code, weak.calls()]).toEqual([4, []]);
});

test.each([["claude:opus", 0, ["claude-opus-4"]], ["gemini", 4, []]])(
  "with %s as the preferred orchestrator, no other model plans",
  async (name, code, planners) => {
    using s = await scene({ weak: [fix], strong: [], top: [] }, {
      fields: { strong: { model: "claude-opus-4" } },
      roles: { critic: ["small"] },
    });
    s.model.script = ({ body }) => body.model === "weak" ? fix : plan([FIX_STEP]);
    await s.project.anchor(["init", "--yes", "--set-orchestrator", name]);
    expect((await s.run(...GOAL, "--trust-plan")).code).toBe(code);
    expect(s.calls().filter((model) => model !== "weak")).toEqual(planners);
  },
);

test("a goal in another script names its draft", async () => {
  using s = await scene({ weak: [fix], strong: [plan([["Исправить сложение", "src/add.mjs", CHECK]])] });
  expect((await s.run("--goal", "Почини add", "--trust-plan")).code).toBe(0);
  expect(s.project.has(".plans/drafts/почини-add.local.md")).toBe(true);
});

test.each(["Constraints: add a CHECK to users", "Budget: cap it at 5", "Files in scope: list them"])(
  "the step %j is run as it is written",
  async (task) => {
    using s = await scene({ weak: [fix] }, { files: { [READY]: plan([[task, "src/add.mjs", CHECK]]) } });
    expect((await s.run(READY)).code).toBe(0);
    expect(s.prompt(0)).toContain(`## Goal\n${task}`);
  },
);

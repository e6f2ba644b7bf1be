import { expect, test, vi } from "vitest";
import { CHECK, done, file, fix, FIX_STEP, FIXED, miss, NOTE_STEP, notes, scene } from "../run/support.ts";
import { plansOf, planText } from "../support/plans.ts";
import { ANCHOR } from "../support/project.ts";

const PLAN = ".plans/features/sum.md";
const sum = (...steps) => ({ files: { [PLAN]: planText("sum", { steps }) } });
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 25 });
const reaches = (project, plan) => until(() => project.has(`.plans/${plan}.md`));
const runOnce = (project, ...flags) => project.anchor(["work", "--run", ...flags]);
const never = () => new Promise(() => {});

function watcher(project, ...flags) {
  const started = project.start(["work", "--watch", "--interval", "0.05", ...flags]);
  return { ...started, [Symbol.dispose]: () => started.child.kill("SIGKILL") };
}

test("from draft to main, with two tiers of workers on one backlog", async () => {
  const verdict = (word) => `## Findings\n- NOTES.md is terse\n\n## Verdict\n${word}`;
  using story = await scene({
    weak: [fix],
    strong: [notes, done(file("NOTES.md", "add gives the sum, as in 2 + 3\n"))],
    top: [verdict("ACCEPT"), verdict("ESCALATE"), verdict("ACCEPT")],
  });
  const { project } = story;
  const anchor = (...args) => project.anchor(args);
  await anchor("init", "--yes");
  const start = project.commit();
  const drafts = {
    "fix-add": { steps: [FIX_STEP], headers: { "Preferred models": "mid" } },
    "notes": { steps: [NOTE_STEP], headers: { "Preferred models": "reasoner", "Depends on": "fix-add" } },
  };
  using mid = watcher(project, "--tier", "mid");
  using reasoner = watcher(project, "--tier", "reasoner", "--json");
  for (const [slug, parts] of Object.entries(drafts)) {
    await anchor("draft", slug);
    project.write({ [`.plans/drafts/${slug}.local.md`]: planText(slug, parts) });
    await anchor("draft", "--promote", slug);
  }

  await reaches(project, "review-needed/notes.local");
  expect((await anchor("review")).stdout).toMatch(
    /\+export const add = \(a, b\) => a \+ b[^]*pass {2}node check.mjs[^]*ACCEPT/,
  );
  expect(story.prompt(-1)).not.toContain("All tests pass");
  expect([plansOf(project), project.git("rev-parse", "dev")]).toEqual([[
    "review-needed/fix-add.local",
    "review-needed/notes.local",
  ], start]);
  await anchor("review", "fix-add", "--approve");

  expect(JSON.parse((await anchor("review", "--json")).stdout).critic.verdict).toBe("ESCALATE");
  await anchor("review", "notes", "--needs-work", "Give an example.");
  await reaches(project, "review-needed/notes.local");
  expect(story.prompt(-2)).toContain("Give an example.");
  await anchor("review", "notes", "--approve");
  expect(project.git("rev-parse", "main")).toBe(start);
  await anchor("review", "--promote");

  expect([project.read("src/add.mjs"), project.read("NOTES.md")]).toEqual([FIXED, "add gives the sum, as in 2 + 3\n"]);
  expect([project.git("branch", "--show-current"), story.status()]).toEqual(["main", ""]);
  expect(plansOf(project)).toEqual(["completed/fix-add.local", "completed/notes.local"]);
  expect(story.calls()).toEqual(["weak", "top", "strong", "top", "strong", "top"]);
  for (const { child } of [mid, reasoner]) process.kill(child.pid, "SIGTERM");
  expect(await mid.done).toMatchObject({
    code: 0,
    stdout: `${project.path(".plans/review-needed/fix-add.local.md")}\n`,
  });
  expect(JSON.parse((await reasoner.done).stdout.split("\n")[0])).toMatchObject({
    slug: "notes",
    lane: "review-needed",
  });
});

test("--run leaves the main checkout alone, and keeps what its checks write off the branch", async () => {
  using story = await scene({ weak: [fix] }, sum(["Fix add", "src/add.mjs", `${CHECK} && touch junk`]));
  const { project } = story;
  project.write({ "src/add.mjs": "mine" });
  expect((await runOnce(project)).code).toBe(0);
  expect(project.git("diff", "--name-only", "dev", "feature/sum")).toBe("src/add.mjs");
  expect([project.read("src/add.mjs"), plansOf(project)]).toEqual(["mine", ["review-needed/sum"]]);
  expect((await runOnce(project)).code).toBe(1);
  expect((await project.anchor(["work", "sum", "--merge"])).code).toBe(0);
});

test("a plan whose step fails for good is parked with the cause, and another worker goes on from its branch", async () => {
  const replies = { weak: [notes, miss(1), miss(2), fix] };
  using story = await scene(replies, sum(NOTE_STEP, FIX_STEP));
  const { project } = story;
  expect((await runOnce(project)).code).toBe(6);
  const parked = project.read(".plans/blocked/sum.md");
  expect(parked).toContain("var/human-reports");

  await project.anchor(["task", "reset", /anchor task reset (\S+)"/.exec(parked)[1]]);
  await project.anchor(["work", "sum", "--release"]);
  expect((await runOnce(project, "--agent-id", "other")).code).toBe(0);
  expect(story.calls()).toHaveLength(4);
  expect(project.git("diff", "--name-only", "dev", "feature/sum")).toBe("NOTES.md\nsrc/add.mjs");
});

test("a plan that cannot be executed is parked as ambiguous, with no model called", async () => {
  using story = await scene({ weak: [] }, sum(["Fix add", "src/add.mjs", "-"]));
  expect((await runOnce(story.project)).code).toBe(2);
  expect(story.project.read(".plans/ambiguous/sum.md")).toContain('no command under "Verify by"');
  expect(story.calls()).toEqual([]);
});

test("a fault of the fleet returns the plan to the queue, and a watcher moves on", async () => {
  using story = await scene({ weak: [] }, {
    files: { [PLAN]: planText("sum"), ".plans/features/two.md": planText("two") },
  });
  using worker = watcher(story.project);
  await until(() => worker.output.stdout.includes("two.md") && worker.output.stdout.includes("sum.md"));
  expect([plansOf(story.project), story.calls().length]).toEqual([["features/sum", "features/two"], 2]);
});

test("a watcher holds its plan while it waits out a capacity limit, and --run gives it back", async () => {
  const limit = (seconds) => ({
    status: 429,
    headers: { "retry-after": `${seconds}` },
    body: { error: { message: "Rate limit" } },
  });
  using story = await scene({ weak: [limit(3600)] }, sum(FIX_STEP));
  const { project } = story;
  expect((await runOnce(project)).code).toBe(1);
  expect(plansOf(project)).toEqual(["features/sum"]);

  using worker = watcher(project, "--ttl", "0.3");
  await until(() => worker.output.stderr.includes("No capacity for sum"));
  const expiry = () => JSON.parse(project.read(".plans/.leases/in-progress__sum.md.json")).expires_at;
  const first = expiry();
  await until(() => expiry() > first);
  expect(await runOnce(project)).toMatchObject({ code: 2, stderr: expect.stringContaining("already running") });
  process.kill(worker.child.pid, "SIGTERM");
  expect([(await worker.done).code, plansOf(project)]).toEqual([0, ["features/sum"]]);
});

test("a watcher finishes its plan once there is capacity again", async () => {
  const limit = { status: 429, headers: { "retry-after": "1" }, body: { error: { message: "Rate limit" } } };
  const replies = { weak: [] };
  using story = await scene(replies, sum(FIX_STEP));
  using worker = watcher(story.project);
  const answer = () => {
    replies.weak.push(answer);
    return worker.output.stderr.includes("No capacity") ? fix : limit;
  };
  replies.weak.push(answer);
  await reaches(story.project, "review-needed/sum");
  expect(story.project.git("show", "feature/sum:src/add.mjs")).toBe(FIXED.trim());
});

test("a worker that is killed mid-plan resumes it, without redoing a passed step", async () => {
  using story = await scene({ weak: [notes, never, fix] }, sum(NOTE_STEP, FIX_STEP));
  const { project } = story;
  const { child, done: ended } = project.start(["work", "--run"]);
  await until(() => story.calls().length === 2);
  child.kill("SIGKILL");
  await ended;
  expect(plansOf(project)).toEqual(["in-progress/sum"]);
  expect((await runOnce(project)).code).toBe(0);
  expect(project.git("diff", "--name-only", "dev", "feature/sum")).toBe("NOTES.md\nsrc/add.mjs");
});

test("another worker recovers the plan of one that was killed in a check, and redoes only that step", async () => {
  const killOnce = `${CHECK} && (test -f ~/killed || (touch ~/killed; kill -9 $(cat ~/pid)))`;
  using story = await scene({ weak: [notes, fix, fix] }, sum(NOTE_STEP, ["Fix add", "src/add.mjs", killOnce]));
  const { project } = story;
  const { child, done: ended } = project.start(["work", "--run", "--ttl", "0.1"]);
  project.write({ "../home/pid": `${child.pid}` });
  expect((await ended).signal).toBe("SIGKILL");
  using _ = watcher(project, "--agent-id", "other", "--recover");
  await until(() => !project.has(".plans/in-progress/sum.md"));
  expect([plansOf(project), story.calls().length]).toEqual([["review-needed/sum"], 3]);
});

test("--agent executes the steps in the worker's worktree", async () => {
  using story = await scene({ weak: [] }, sum(NOTE_STEP));
  expect((await runOnce(story.project, "--agent", "echo sum > NOTES.md")).code).toBe(0);
  expect([story.project.git("show", "feature/sum:NOTES.md"), story.project.has("NOTES.md")]).toEqual(["sum", false]);
});

test("a step that switches to dev gets no commit there", async () => {
  using story = await scene({ weak: [] }, sum(NOTE_STEP));
  const { project } = story;
  await runOnce(project, "--agent", "git switch -q dev; echo sum > NOTES.md");
  expect([project.git("rev-parse", "dev"), plansOf(project)]).toEqual([project.git("rev-parse", "main"), [
    "blocked/sum",
  ]]);
});

test("a step that unlinks its worktree cannot get the main checkout cleaned", async () => {
  using story = await scene({ weak: [fix, fix] }, sum(["Fix add", "src/add.mjs", `${CHECK} && rm -f .git`]));
  const { project } = story;
  await story.run("task.md");
  project.write({ "mine.txt": "mine" });
  await runOnce(project);
  expect([project.read("mine.txt"), project.git("branch", "--show-current")]).toEqual(["mine", "main"]);
});

test("what a worker starts cannot answer for the operator", async () => {
  const promote = `${ANCHOR} draft --promote later; test $? = 4`;
  const { files } = sum(["Fix add", "src/add.mjs", promote]);
  using story = await scene({ weak: [fix] }, { files: { ...files, ".plans/drafts/later.md": planText("later") } });
  await runOnce(story.project);
  expect(plansOf(story.project)).toEqual(["drafts/later", "review-needed/sum"]);
});

import { symlinkSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commitIn, finish, plansOf, planText, projectWithPlans, workOn, worktreeOf } from "../../support/plans.ts";

const work = (project, ...args) => project.anchor(["work", ...args]);
const board = async (project, ...args) => JSON.parse((await project.anchor(["plans", "--json", ...args])).stdout);
const failure = (code, text) => ({ code, stderr: expect.stringContaining(text) });

describe("the queue", () => {
  test("takes bugs first, then by Priority, Value and age, and exits 1 when it is empty", async () => {
    using project = projectWithPlans({
      "features/a-new": {},
      "features/old": {},
      "features/valued": { Value: "high" },
      "features/urgent.local": { Priority: "P1", Value: "low" },
      "bugs/bug": { Priority: "P3" },
      "drafts/draft": { Priority: "P1" },
    });
    utimesSync(project.path(".plans/features/old.md"), 1, 1);
    for (const name of ["bug", "urgent.local", "valued", "old", "a-new"]) {
      const { stdout } = await work(project, "--once", "--tier", "mid", "--agent-id", "a");
      expect(stdout).toBe(`${project.path(`.plans/in-progress/${name}.md`)}\n`);
    }
    expect(await work(project, "--once")).toMatchObject({ code: 1, stdout: "" });
    expect(await work(project, "draft")).toMatchObject(failure(1, "it is in drafts/"));
  });

  test("says why each plan is not eligible", async () => {
    using project = projectWithPlans({
      "completed/2026-01-02-done": {},
      "completed/deleted": {},
      "review-needed/pending": {},
      "features/free": { "Depends on": "Done, deleted" },
      "features/hard": { "Preferred models": "frontier" },
      "features/ada": { Assignee: "Ada" },
      "features/waits": { "Depends on": "pending" },
      "features/typo": { "Depends on": "don" },
      "features/x": { "Depends on": "y" },
      "features/y": { "Depends on": "x" },
      "features/twin": {},
      "blocked/twin": {},
    });
    project.git("rm", ".plans/completed/deleted.md");
    project.commit();
    const ready = (await board(project, "--tier", "mid")).plans.filter(({ reasons }) => reasons);
    expect(Object.fromEntries(ready.map(({ slug, reasons }) => [slug, reasons[0]]))).toEqual({
      free: undefined,
      hard: "needs frontier; mid is underqualified",
      ada: "is assigned to Ada",
      waits: "waits for pending (review-needed)",
      typo: `depends on "don", which is no plan's slug`,
      x: expect.stringContaining("dependency cycle"),
      y: expect.stringContaining("dependency cycle"),
      twin: "shares its slug with blocked/twin.md",
    });
    expect((await work(project, "--list")).stdout).toMatch(/ada .* not eligible: is assigned to Ada/);
    expect(await work(project, "hard")).toMatchObject(failure(0, "underqualified"));
    expect(await work(project, "ada")).toMatchObject(failure(1, "assigned to Ada"));
    expect(await work(project, "waits")).toMatchObject(failure(1, "waits for pending"));
    expect(await work(project, "fre")).toMatchObject(failure(2, 'Did you mean "free"'));
  });

  test("an unreadable plan is reported and passed over", async () => {
    using project = projectWithPlans({ "features/good": {} }, {
      ".plans/bugs/wide.md": Buffer.from("# Plan", "utf16le"),
    });
    symlinkSync("nowhere", project.path(".plans/bugs/link.md"));
    const { stdout, stderr } = await work(project);
    expect(stdout).toContain("in-progress/good.md");
    expect(stderr).toContain("bugs/wide.md is not UTF-8");
    expect((await board(project)).unreadable).toHaveLength(2);
  });
});

describe("a claim", () => {
  test("is seen from every worktree, and only its holder continues or releases it", async () => {
    using project = projectWithPlans({ "bugs/a": {} });
    project.git("worktree", "add", "../other");
    await project.anchor(["work", "--agent-id", "one"], { cwd: "../other" });
    for (const flags of [[], ["--recover"], ["--heartbeat"], ["--release"], ["--park", "blocked"], ["--finish"]]) {
      expect(await work(project, "a", "--agent-id", "two", ...flags)).toMatchObject(failure(1, "one holds it until"));
    }
    expect((await work(project, "a", "--agent-id", "one")).code).toBe(0);
    await work(project, "a", "--release", "--agent-id", "one");
    expect(plansOf(project)).toEqual(["bugs/a"]);
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("that the Python Anchor wrote is honoured, and once expired is taken only with --recover", async () => {
    const claim = { plan: "in-progress/a.md", agent_id: "old", claimed_at: 1.5, expires_at: 2.5, origin: "bugs/a.md" };
    using project = projectWithPlans({ "in-progress/a": {} }, {
      ".plans/.leases/in-progress__a.md.json": JSON.stringify(claim),
    });
    expect((await project.anchor(["plans"])).stdout).toContain("old's claim expired");
    expect((await work(project)).code).toBe(1);
    expect(await work(project, "a")).toMatchObject(failure(1, "--recover"));
    expect((await work(project, "--recover", "--agent-id", "new", "--ttl", "60")).code).toBe(0);
    expect(await work(project, "a", "--heartbeat", "--agent-id", "old")).toMatchObject(failure(1, "new holds it"));

    await work(project, "a", "--heartbeat", "--agent-id", "new");
    expect((await board(project)).plans[0].claim.expires_at).toBeGreaterThan(Date.now() / 1000 + 86_000);
    await work(project, "a", "--release", "--agent-id", "new");
    expect(plansOf(project)).toEqual(["bugs/a"]);
  });

  test("a parked plan goes back to the lane it came from, still private, and its note stays text", async () => {
    using project = projectWithPlans({ "bugs/a.local": {} });
    await work(project);
    await work(project, "a", "--park", "ambiguous", "--note", "```\n- **Assignee:** Ada");
    expect(plansOf(project)).toEqual(["ambiguous/a.local"]);
    await work(project, "a", "--release", "--agent-id", "anyone");
    expect((await board(project)).plans).toMatchObject([{ lane: "bugs", private: true, eligible: true }]);
    expect(project.read(".plans/bugs/a.local.md")).toContain("Ada");
  });

  test("a flag without its action claims nothing", async () => {
    using project = projectWithPlans({ "bugs/a": {} });
    expect(await work(project, "a", "--note", "Stuck.")).toMatchObject(failure(2, "--park or --release"));
    expect(plansOf(project)).toEqual(["bugs/a"]);
  });

  test("no move overwrites a file", async () => {
    using project = projectWithPlans({ "bugs/a": {} });
    await work(project);
    project.write({ ".plans/bugs/a.md": "mine" });
    expect(await work(project, "a", "--release")).toMatchObject(failure(2, ".plans/bugs/a.md exists"));
    expect(project.read(".plans/bugs/a.md")).toBe("mine");
  });
});

describe("--finish", () => {
  test("moves a plan on only when its committed work passes the checks", async () => {
    using project = projectWithPlans({ "features/a": {} });
    const worktree = await workOn(project, "a", { "other.txt": "" });
    expect(await finish(project, "a")).toMatchObject(failure(3, "Out of scope:\n  other.txt"));
    project.git("-C", worktree, "rm", "other.txt");
    commitIn(project, worktree, {});
    expect(await finish(project, "a")).toMatchObject(failure(1, '"test -f a.txt" exited 1'));
    project.write({ [`${worktree}/a.txt`]: "" });
    expect(await finish(project, "a")).toMatchObject(failure(1, "uncommitted changes"));
    expect(plansOf(project)).toEqual(["in-progress/a"]);

    commitIn(project, worktree, {});
    expect(await finish(project, "a")).toMatchObject(failure(0, "Result: passed"));
    expect(plansOf(project)).toEqual(["review-needed/a"]);
    expect(project.git("rev-parse", "dev")).toBe(project.git("rev-parse", "main"));
  });

  test("a plan whose Touches is prose can be handed in and approved, but not merged unreviewed", async () => {
    const text = planText("a").replace("`a.txt`", "whatever it takes but not src/");
    using project = projectWithPlans({}, { ".plans/features/a.md": text });
    await workOn(project, "a");
    expect((await finish(project, "a", "--merge")).code).toBe(3);
    expect((await project.anchor(["review", "a"])).stdout).toContain("Outside the plan's Touches: a.txt");
    expect((await project.anchor(["review", "a", "--approve"])).code).toBe(0);
  });

  test("work in the main checkout, with the claim's own move committed, leaves the plan in one lane", async () => {
    using project = projectWithPlans({ "features/a": {} });
    await work(project, "--agent-id", "a");
    project.git("switch", "-c", "feature/a");
    commitIn(project, ".", { "a.txt": "" });
    expect((await finish(project, "a", "--merge")).code).toBe(0);
    project.git("switch", "dev");
    expect(plansOf(project)).toEqual(["completed/a"]);
    expect(project.has("a.txt")).toBe(true);
  });

  test("a project in a folder of its repository is checked in that folder", async () => {
    using project = projectWithPlans({}, { "app/.anchor/keep": "", "app/.plans/features/a.md": planText("a") });
    const inApp = (...args) => project.anchor(["work", "a", "--agent-id", "a", ...args], { cwd: "app" });
    const { worktree } = JSON.parse((await inApp("--worktree", "--json")).stdout);
    expect(worktree).toBe(project.path(`${worktreeOf(project, "a")}/app`));
    commitIn(project, `${worktreeOf(project, "a")}/app`, { "a.txt": "" });
    expect(await inApp("--finish", "--merge")).toMatchObject(failure(0, "Merged feature/a into dev"));
  });
});

test.each([
  ["on dev", (project, worktree) => {
    project.git("-C", worktree, "switch", "dev");
    project.write({ [`${worktree}/a.txt`]: "unreviewed" });
  }],
  ["in a conflict", (project, worktree) => {
    commitIn(project, ".", { "a.txt": "theirs" });
    expect(() => project.git("-C", worktree, "merge", "main")).toThrow();
  }],
])("the next claim commits nothing in a worktree that was left %s", async (_, arrange) => {
  using project = projectWithPlans({ "bugs/a": {}, "bugs/b": {} });
  arrange(project, await workOn(project, "a"));
  const before = project.git("rev-parse", "dev", "feature/a");
  const { code, stderr } = await project.anchor(["work", "b", "--worktree", "--agent-id", "a"]);
  expect([code, project.git("rev-parse", "dev", "feature/a")]).toEqual([1, before]);
  expect(stderr).toMatch(/uncommitted changes[^]*a holds b/);
});

test("a claim whose expiry is no date counts as corrupt", async () => {
  using project = projectWithPlans({ "in-progress/a": {} }, {
    ".plans/.leases/in-progress__a.md.json": '{"agent_id": "x", "expires_at": 1e18}',
  });
  expect((await project.anchor(["plans"])).stdout).toContain("nobody holds it");
});

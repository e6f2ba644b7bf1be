// Plans that meet: in a merge, in a chain, and at a claim.
import { describe, expect, test, vi } from "vitest";
import { done, file, fix, FIX_STEP, FIXED, scene } from "../run/support.ts";
import { commitIn, finish, plansOf, planText, projectWithPlans, workOn } from "../support/plans.ts";

const review = (project, ...args) => project.anchor(["review", ...args]);
const failure = (code, text) => ({ code, stderr: expect.stringMatching(text) });
const handIn = async (project, slug, files = undefined) => {
  await workOn(project, slug, files);
  expect((await finish(project, slug)).code).toBe(0);
};

describe("the merged tree", () => {
  /** "user" reads a file that "mover" replaces. Each passes alone. */
  async function clashing() {
    const project = projectWithPlans({}, {
      "name.txt": "old\n",
      ".plans/features/user.md": planText("user", { steps: [["Use it", "use.txt", "cmp use.txt name.txt"]] }),
      ".plans/features/mover.md": planText("mover", { steps: [["Rename it", "name.txt", "grep new name.txt"]] }),
    });
    await handIn(project, "user", { "use.txt": "old\n" });
    await handIn(project, "mover", { "name.txt": "new\n" });
    return project;
  }

  test("must pass the plan's own checks, for Approve and for --merge", async () => {
    using project = await clashing();
    await review(project, "mover", "--approve");
    const dev = project.git("rev-parse", "dev");
    for (const args of [["review", "user", "--approve"], ["work", "user", "--merge"]]) {
      expect(await project.anchor(args)).toMatchObject(failure(1, "the plan user fails on the merged tree"));
    }
    expect([project.git("rev-parse", "dev"), plansOf(project)]).toEqual([dev, [
      "completed/mover",
      "review-needed/user",
    ]]);
  });

  test("must pass the checks of a plan that was merged before, which then bind the plan that is sent back", async () => {
    using project = await clashing();
    await review(project, "user", "--approve");
    expect(await review(project, "mover", "--approve")).toMatchObject(failure(1, "the plan user fails"));
    await review(project, "mover", "--needs-work", "Keep the user working.");
    const worktree = await workOn(project, "mover", { "name.txt": "newer\n" });
    expect(project.read(`${worktree}/use.txt`)).toBe("old\n");
    expect(await finish(project, "mover")).toMatchObject(failure(1, '"cmp use.txt name.txt" exited 1'));
  });

  test("a check that the operator overrules is asked no more", async () => {
    using project = await clashing();
    await review(project, "user", "--approve");
    expect((await review(project, "mover", "--approve", "--despite-checks")).code).toBe(0);
    expect(project.read(".plans/completed/mover.md")).toContain('although "cmp use.txt name.txt" fails');
    expect((await review(project, "--promote")).code).toBe(0);
  });

  test("the project's tests guard dev and main, but a plan is not blamed for what was red before", async () => {
    const files = { "ANCHOR-CONVENTIONS.md": "- Test command: `! ls b.txt c.txt 2>&- | grep txt`\n" };
    using project = projectWithPlans({ "bugs/a": {}, "bugs/b": {} }, files);
    await handIn(project, "a");
    await handIn(project, "b");
    expect(await review(project, "b", "--approve")).toMatchObject(failure(1, "A check of the project fails"));
    project.git("worktree", "add", "../dev", "dev");
    commitIn(project, "../dev", { "c.txt": "" });
    expect(await review(project, "a", "--approve")).toMatchObject(failure(0, "fails on dev already"));
    expect(await review(project, "--promote")).toMatchObject(failure(1, "A check of the project fails"));
    expect(project.has("a.txt")).toBe(false);
  });

  test("is checked again if dev moves meanwhile", async () => {
    const moveDev = "git update-ref refs/heads/dev late";
    using project = projectWithPlans({ "bugs/a": {} }, {
      "ANCHOR-CONVENTIONS.md": `- Test command: \`${moveDev} && ! (test -f late.txt && test -f a.txt)\`\n`,
    });
    await handIn(project, "a");
    project.git("worktree", "add", "-b", "late", "../late");
    commitIn(project, "../late", { "late.txt": "" });
    expect(await review(project, "a", "--approve")).toMatchObject(failure(1, /checked again[^]*Nothing was merged/));
  });
});

describe("a chain", () => {
  async function chain() {
    const project = projectWithPlans({ "bugs/b": { "Depends on": "a" }, "features/a": {} });
    await handIn(project, "a");
    await handIn(project, "b");
    return project;
  }

  test("is built on work that awaits review, shown link by link, and merged in order", async () => {
    using project = await chain();
    expect(project.git("show", "feature/b:a.txt")).toBe("done");
    const shown = JSON.parse((await review(project, "b", "--json")).stdout);
    expect([shown.diff.includes("a.txt"), shown.outside_touches]).toEqual([false, []]);
    expect(await project.anchor(["work", "b", "--merge"])).toMatchObject(failure(1, "waits for a"));
    expect(JSON.parse((await review(project, "--json")).stdout).slug).toBe("a");
    await review(project, "a", "--approve");
    expect((await project.anchor(["work", "b", "--merge"])).code).toBe(0);
  });

  test("goes back with its first link, and loses the work of a link that starts over", async () => {
    using project = projectWithPlans({ "bugs/b": { "Depends on": "a" } }, {
      ".plans/features/a.md": planText("a", { steps: [["Write", "a*.txt", "test -f a.txt"]] }),
    });
    await handIn(project, "a", { "a.txt": "first", "a-dropped.txt": "" });
    await handIn(project, "b");
    project.git("worktree", "add", "../dev", "dev");
    commitIn(project, "../dev", { "a.txt": "theirs" });
    const shown = await review(project, "a");
    expect([shown.stdout, shown.stderr]).toEqual([
      expect.stringContaining("conflicts with dev in a.txt"),
      expect.not.stringContaining("--approve"),
    ]);

    await review(project, "a", "--needs-work", "It conflicts.");
    expect(plansOf(project)).toEqual(["bugs/b", "features/a"]);
    await handIn(project, "a", { "a.txt": "second" });
    const kept = /kept as (\S+)\./.exec(project.read(".plans/review-needed/a.md"))[1];
    expect(project.git("show", `${kept}:a.txt`)).toBe("first");
    await project.anchor(["work", "b", "--agent-id", "a"]);
    await finish(project, "b");
    for (const slug of ["a", "b"]) expect((await review(project, slug, "--approve")).code).toBe(0);
    expect([project.git("ls-tree", "--name-only", "dev"), project.git("show", "dev:a.txt")]).toEqual([
      ".plans\na.txt\nb.txt",
      "second",
    ]);
  });

  test("a link whose dependency was sent back meanwhile is not handed in", async () => {
    using project = projectWithPlans({ "bugs/b": { "Depends on": "a" }, "features/a": {} });
    await handIn(project, "a");
    await workOn(project, "b");
    await review(project, "a", "--needs-work", "Again.");
    expect(await finish(project, "b")).toMatchObject(failure(1, /b waits for a \(features\)/));
  });

  test("a plan whose dependencies conflict is passed over, and the board says why", async () => {
    const same = (name) => planText(name, { steps: [["Write", "x.txt", "test -f x.txt"]] });
    using project = projectWithPlans({ "bugs/c": { "Depends on": "a, b" }, "features/d": {} }, {
      ".plans/features/a.md": same("a"),
      ".plans/features/b.md": same("b"),
    });
    for (const slug of ["a", "b"]) await handIn(project, slug, { "x.txt": slug });
    expect((await project.anchor(["work"])).stdout).toContain("in-progress/d.md");
    expect((await project.anchor(["plans"])).stdout).toMatch(
      / c .*feature\/b conflicts with dev and feature\/a in x.txt/,
    );
  });
});

describe("nothing to merge", () => {
  const files = { ".plans/features/a.md": planText("a", { steps: [["Write", "a.txt", "true"]] }) };

  test("work on another branch is not handed in", async () => {
    using project = projectWithPlans({}, files);
    await project.anchor(["work", "--agent-id", "a"]);
    project.git("switch", "-c", "mine");
    commitIn(project, ".", { "a.txt": "" });
    expect(await finish(project, "a")).toMatchObject(failure(1, "There is no branch feature/a"));
    expect(await finish(project, "a", "--no-changes")).toMatchObject(failure(1, "mine has commits that main lacks"));
  });

  test("no work at all takes the word of the worker, and then of the operator", async () => {
    using project = projectWithPlans({}, files);
    await project.anchor(["work", "--agent-id", "a", "--worktree"]);
    expect(await finish(project, "a")).toMatchObject(failure(1, "feature/a changes nothing"));
    expect(await finish(project, "a", "--no-changes", "--merge")).toMatchObject(failure(1, "changes nothing"));
    expect(await review(project, "a", "--approve")).toMatchObject(failure(1, "--no-changes"));
    expect((await review(project, "a", "--approve", "--no-changes")).code).toBe(0);
  });
});

describe("before any call", () => {
  const sum = (command) => ({
    ".plans/features/sum.md": planText("sum", { steps: [["Fix", "src/add.mjs", command]] }),
  });

  test.each([
    ["by its path", "node test/plus.test.mjs", true, "Merge main into dev"],
    ["by a test's name", "node --test --test-name-pattern=carries", true, "Merge main into dev"],
    ["through a script", "sh all.sh", true, "Merge main into dev"],
    ["that is not committed", "node test/plus.test.mjs", false, "Commit that on dev"],
  ])("a worker says that dev lacks the plan's test: %s", async (_, command, isCommitted, fix) => {
    using story = await scene({ weak: [] }, { files: { ...sum(command), "all.sh": "node test/plus.test.mjs" } });
    const { project } = story;
    project.git("branch", "dev");
    project.write({ "test/plus.test.mjs": "// carries", "test/other.test.mjs": "" });
    if (isCommitted) project.commit();
    expect((await project.anchor(["work", "--run"])).code).toBe(2);
    expect(project.read(".plans/blocked/sum.md")).toContain(`:\n  test/plus.test.mjs\n${fix}`);
    expect(story.calls()).toEqual([]);
  });

  test("other work on main holds no plan up, and a test that has reached dev is there at the next claim", async () => {
    using story = await scene({ weak: [fix] }, { files: sum("node test/plus.test.mjs") });
    const { project } = story;
    project.git("branch", "dev");
    project.write({ "test/plus.test.mjs": 'import "../check.mjs";' });
    project.commit();
    await project.anchor(["work", "--run"]);
    project.git("branch", "-f", "dev", "main");
    project.write({ "test/other.test.mjs": "" });
    project.git("add", "test");
    project.git("commit", "-m", "other");
    await project.anchor(["work", "sum", "--release"]);
    expect((await project.anchor(["work", "--run"])).code).toBe(0);
  });

  test("run keeps to claims, Assignee and Depends on", async () => {
    const plans = { held: {}, adas: { Assignee: "Ada" }, later: { "Depends on": "held" } };
    const texts = Object.entries(plans).map((
      [slug, headers],
    ) => [`.plans/bugs/${slug}.md`, planText(slug, { headers })]);
    using story = await scene({ weak: [] }, { files: Object.fromEntries(texts) });
    const { project } = story;
    await workOn(project, "held");
    expect(await story.run(".plans/in-progress/held.md")).toMatchObject(failure(1, "a holds it"));
    expect(await story.run(".plans/bugs/adas.md")).toMatchObject(failure(1, "assigned to Ada"));
    expect(await story.run(".plans/bugs/later.md")).toMatchObject(failure(1, "waits for held"));
    await finish(project, "held");
    expect(await story.run(".plans/bugs/later.md")).toMatchObject(failure(1, "git merge feature/held"));
    expect(story.calls()).toEqual([]);
  });

  test("no worker takes a plan that run is executing", async () => {
    const { promise: reply, resolve } = Promise.withResolvers();
    using story = await scene({ weak: [() => reply] }, { files: sum(FIX_STEP[2]) });
    const running = story.run(".plans/features/sum.md");
    await vi.waitUntil(() => story.calls().length > 0, { timeout: 60_000 });
    expect((await story.project.anchor(["work"])).code).toBe(1);
    resolve(fix);
    expect([(await running).code, (await story.project.anchor(["work"])).code]).toEqual([0, 0]);
  });
});

test("the critic's findings are repaired before the hand-in, and review shows its verdict with no call", async () => {
  const mended = `// The sum.\n${FIXED}`;
  using story = await scene({
    weak: [fix, done(file("src/add.mjs", mended))],
    top: ["## Findings\n- No comment\n\n## Verdict\nREVISE", "## Findings\n- Terse\n\n## Verdict\nREVISE"],
  }, { files: { ".plans/features/sum.md": planText("sum", { steps: [FIX_STEP] }) } });
  const { project } = story;
  expect((await project.anchor(["work", "--run"])).code).toBe(0);
  expect(project.git("show", "feature/sum:src/add.mjs")).toBe(mended.trim());
  expect((await review(project)).stdout).toContain("REVISE\n- Terse");
  expect((await project.anchor(["plans"])).stdout).toContain("the critic says REVISE: - Terse");
  expect(story.calls()).toEqual(["weak", "top", "weak", "top"]);
});

import { describe, expect, test } from "vitest";
import { commitIn, finish, plansOf, planText, projectWithPlans, workOn, worktreeOf } from "../../support/plans.ts";

const review = (project, ...args) => project.anchor(["review", ...args]);
const failure = (code, text) => ({ code, stderr: expect.stringContaining(text) });

/** Everything that a refused merge must leave alone. */
const stateOf = (project) => [
  project.git("for-each-ref"),
  project.git("status", "--porcelain", "-uall"),
  project.git("diff"),
  plansOf(project).map((plan) => [plan, project.read(`.plans/${plan}.md`)]),
];

async function awaitingReview(files = undefined) {
  const project = projectWithPlans({ "bugs/a": {} }, { "notes.txt": "" });
  await workOn(project, "a", files);
  await finish(project, "a");
  return project;
}

describe("anchor review", () => {
  test("with no answer it shows the evidence and changes nothing", async () => {
    using project = await awaitingReview();
    const before = stateOf(project);
    const { code, stdout, stderr } = await review(project);
    expect(code).toBe(6);
    expect(stdout).toMatch(/\+done[^]*pass {2}test -f a.txt/);
    expect(stderr).toContain("anchor review a --approve --head");
    expect((await review(project, "--approve")).code).toBe(2);
    expect((await project.anchor(["review", "a", "--approve"], { env: { ANCHOR_UNATTENDED: "1" } })).code).toBe(4);
    expect(stateOf(project)).toEqual(before);
  });

  test("Approve merges into a dev that has moved and is checked out, keeps its dirty files, and pushes nothing", async () => {
    using project = await awaitingReview();
    project.git("init", "--bare", "../remote");
    project.git("remote", "add", "origin", "../remote");
    project.git("switch", "dev");
    project.git("commit", "--allow-empty", "-m", "meanwhile");
    project.write({ "notes.txt": "mine" });
    const main = project.git("rev-parse", "main");

    expect(await review(project, "a", "--approve")).toMatchObject(failure(0, "Merged feature/a into dev"));
    expect([project.read("a.txt"), project.read("notes.txt"), plansOf(project)]).toEqual(["done\n", "mine", [
      "completed/a",
    ]]);
    expect([project.git("rev-parse", "main"), project.git("ls-remote", "origin")]).toEqual([main, ""]);
  });

  test.each([
    ["a conflict", "conflicts with dev in a.txt", (project) => {
      project.git("worktree", "add", "../dev", "dev");
      commitIn(project, "../dev", { "a.txt": "theirs\n" });
    }],
    ["an ignored file in the way", "Nothing was changed", (project) => {
      project.git("switch", "dev");
      project.write({ "a.txt": "mine", ".gitignore": "a.txt" });
    }],
    [
      "a commit after the checks",
      "has changed since",
      (project) => commitIn(project, worktreeOf(project, "a"), { "a.txt": "late" }),
    ],
    [
      "a completed plan of that name",
      "completed/a.md exists",
      (project) => project.write({ ".plans/completed/a.md": "" }),
    ],
    ["a deleted branch", "its work is not merged", (project) => {
      project.git("worktree", "remove", worktreeOf(project, "a"));
      project.git("branch", "-D", "feature/a");
    }],
    ["a dev that only origin has", "git branch dev origin/dev", (project) => {
      project.git("update-ref", "refs/remotes/origin/dev", "dev");
      project.git("branch", "-D", "dev");
    }],
    ["a teammate's branch that only origin has", "git branch feature/a origin/feature/a", (project) => {
      project.git("update-ref", "refs/remotes/origin/feature/a", "feature/a");
      project.git("worktree", "remove", worktreeOf(project, "a"));
      project.git("branch", "-D", "feature/a");
      project.git("clean", "-fdx", ".plans/.leases");
    }],
  ])("%s leaves every branch and file as it was", async (_, message, arrange) => {
    using project = await awaitingReview();
    arrange(project);
    const before = stateOf(project);
    const { code, stderr } = await review(project, "a", "--approve");
    expect(code).not.toBe(0);
    expect(stderr).toContain(message);
    expect(stateOf(project)).toEqual(before);
  });

  test("a branch that changed after its checks is flagged, and approved only by its commit", async () => {
    using project = await awaitingReview();
    commitIn(project, worktreeOf(project, "a"), { "a.txt": "late" });
    expect((await review(project)).stdout).toContain("STALE");
    const head = project.git("rev-parse", "feature/a");
    await review(project, "a", "--approve", "--head", head);
    expect(project.git("rev-parse", "dev")).toBe(head);
  });

  test("Needs Work returns the plan to its lane with the notes, and another agent takes over its branch", async () => {
    using project = await awaitingReview();
    expect((await review(project, "a", "--needs-work", " ")).code).toBe(2);
    await review(project, "a", "--needs-work", "Say please.");
    expect(project.read(".plans/bugs/a.md")).toBe(`${planText("a")}\n## Review notes\n\n\`\`\`\nSay please.\n\`\`\`\n`);

    project.write({ [`${worktreeOf(project, "a")}/half.txt`]: "half" });
    await project.anchor(["work", "--agent-id", "b", "--worktree"]);
    expect([project.read(`${worktreeOf(project, "b")}/a.txt`), project.read(`${worktreeOf(project, "b")}/half.txt`)])
      .toEqual([
        "done\n",
        "half",
      ]);
  });

  test("an empty queue offers dev to main, and only an answer promotes it", async () => {
    using project = await awaitingReview();
    await review(project, "a", "--approve");
    expect(await review(project)).toMatchObject({ code: 6, stdout: expect.stringContaining("dev is ahead of main") });
    expect((await review(project, "--promote", "--head", "0000000")).code).toBe(1);
    expect(project.has("a.txt")).toBe(false);
    await review(project, "--promote");
    expect(project.has("a.txt")).toBe(true);
    expect(await review(project)).toMatchObject(failure(1, "nothing on dev to promote"));
  });
});

describe("merge to dev now", () => {
  const merge = (project) => project.anchor(["work", "a", "--merge"]);

  test("completes the plan with a Handoff note", async () => {
    using project = await awaitingReview();
    expect((await merge(project)).code).toBe(0);
    expect(project.git("show", "dev:a.txt")).toBe("done");
    expect(project.read(".plans/completed/a.md")).toMatch(/## Handoff[^]*review was skipped/);
  });

  test("is refused for a path outside Touches, even one that a later commit took back", async () => {
    using project = projectWithPlans({ "bugs/a": {} });
    const worktree = await workOn(project, "a", { "a.txt": "", "secret.env": "" });
    project.git("-C", worktree, "rm", "secret.env");
    commitIn(project, worktree, {});
    expect(await finish(project, "a", "--merge")).toMatchObject(failure(3, "secret.env"));
    expect(plansOf(project)).toEqual(["review-needed/a"]);
    expect(project.git("rev-parse", "dev")).toBe(project.git("rev-parse", "main"));
  });

  test("is refused for unchecked work, and to an unattended worker", async () => {
    using project = await awaitingReview();
    commitIn(project, worktreeOf(project, "a"), { "a.txt": "late" });
    expect(await merge(project)).toMatchObject(failure(1, "changed since its checks ran"));
    expect(await project.anchor(["work", "--watch", "--merge"])).toMatchObject(failure(2, "do not go together"));
  });
});

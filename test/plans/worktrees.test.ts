import { cpSync, renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { BROKEN, CHECK, fix, miss, scene, spec } from "../run/support.ts";
import { commitIn, projectWithPlans, workOn, worktreeOf } from "../support/plans.ts";

const claim = (project, slug, cwd) =>
  project.anchor(["work", slug, "--worktree", "--agent-id", "a", "--json"], { cwd });
const twoPlans = (files) => projectWithPlans({ "features/a": {}, "features/b": {} }, files);

/** Gives the project a submodule, `lib`. */
function addSubmodule(project) {
  project.git("config", "--global", "protocol.file.allow", "always");
  project.git("clone", ".", "../lib");
  project.git("submodule", "add", project.path("../lib"), "lib");
  project.commit();
}

test("a worktree of version 0.1.0 moves out of a renamed project with all that it holds", async () => {
  using project = twoPlans({ ".gitignore": "var\n*.log\n", "kept.txt": "1" });
  addSubmodule(project);
  project.git("worktree", "add", "-b", "feature/a", "var/worktrees/a");
  project.git("-C", "var/worktrees/a", "submodule", "update", "--init");
  const files = { "kept.txt": "2", "new.txt": "", "x.log": "ignored", "lib/kept.txt": "3" };
  for (const [path, text] of Object.entries(files)) project.write({ [`var/worktrees/a/${path}`]: text });
  project.git("-C", "var/worktrees/a", "add", "new.txt");
  const status = project.git("-C", "var/worktrees/a", "status", "-sb", "--ignored");
  renameSync(project.root, project.path("../renamed"));

  const { stderr } = await project.anchor(["plans"], { cwd: "../renamed" });
  renameSync(project.path("../renamed"), project.root);
  await project.anchor(["plans"]);
  expect(stderr).toContain(`has moved to ${project.path(worktreeOf(project, "a"))}`);
  expect(project.git("-C", worktreeOf(project, "a"), "status", "-sb", "--ignored")).toBe(status);
  expect(project.has("var/worktrees/a")).toBe(false);
});

test("a copy of a project gets worktrees of its own, and leaves the original's alone", async () => {
  using project = twoPlans();
  const original = await workOn(project, "a");
  project.write({ [`${original}/mine.txt`]: "" });
  cpSync(project.root, project.path("../copy"), { recursive: true });

  const { worktree } = JSON.parse((await claim(project, "a", "../copy")).stdout);
  expect(project.git("-C", worktree, "rev-parse", "--git-common-dir")).toBe(project.path("../copy/.git"));
  expect(project.git("-C", worktree, "status", "-sb")).toBe("## feature/a");
  expect(JSON.parse((await claim(project, "a")).stdout).worktree).toBe(project.path(original));
  expect(project.git("-C", original, "status", "-sb")).toBe("## feature/a\n?? mine.txt");
});

test("a worktree has the project's submodules, and one that is deleted or broken is made again", async () => {
  using project = twoPlans({ "kept.txt": "1" });
  addSubmodule(project);
  const worktree = await workOn(project, "a");
  expect(project.read(`${worktree}/lib/kept.txt`)).toBe("1");
  rmSync(project.path(".git/worktrees"), { recursive: true });
  expect((await claim(project, "b")).stderr).toContain(`What it held is in ${project.path(worktree)}@2`);
  rmSync(project.path("../home/anchor-worktrees"), { recursive: true });
  const { worktree: next } = JSON.parse((await claim(project, "b")).stdout);
  expect(project.git("-C", next, "branch", "--show-current")).toBe("feature/b");
});

test.each(["this version", "0.1.0"])(
  "a run of %s that crashed is undone after its project is renamed",
  async (version) => {
    const killOnce = `if grep -q try src/add.mjs; then kill -9 $(cat ~/pid); fi; ${CHECK}`;
    using story = await scene({ weak: [miss(1), fix] }, { files: { "task.md": spec({ command: killOnce }) } });
    const { project } = story;
    const { child, done } = project.start(["run", "task.md"]);
    project.write({ "../home/pid": `${child.pid}` });
    expect((await done).signal).toBe("SIGKILL");
    rmSync(project.path("../home/pid"));
    if (version === "0.1.0") rmSync(project.path(".git/anchor/runs/first-top"));
    renameSync(project.root, project.path("../renamed"));
    const { stderr } = await project.anchor(["run", "task.md"], { cwd: "../renamed" });
    expect(stderr).toContain("The unfinished edits of a run that crashed");
    expect(story.prompt(1)).toContain(BROKEN);
  },
);

test("what a person left in an idle worktree is kept and named, whatever its size", async () => {
  using project = twoPlans({ "kept.txt": "1", ".env": "A=1" });
  const worktree = await workOn(project, "a");
  project.git("-C", worktree, "switch", "--detach");
  commitIn(project, worktree, { "loose.txt": "" });
  const loose = project.git("-C", worktree, "rev-parse", "--short", "HEAD");
  const large = "x".repeat(1_000_001);
  project.write({ [`${worktree}/kept.txt`]: "mine", [`${worktree}/large.txt`]: large, [`${worktree}/.env`]: "A=2" });

  const { stderr } = await claim(project, "b");
  const [, ref] = /git restore --source (\S+)/.exec(stderr);
  expect(stderr).toMatch(/taken out of .*\n {2}kept\.txt\n {2}large\.txt\n/);
  expect(stderr).toContain(`They are on kept/${loose} now`);
  project.git("restore", "--source", ref, "kept.txt", "large.txt");
  expect([project.read("kept.txt"), project.read("large.txt").length]).toEqual(["mine", large.length]);
  expect([project.read(`${worktree}/kept.txt`), project.read(`${worktree}/.env`)]).toEqual(["1", "A=2"]);
});

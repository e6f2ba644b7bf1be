import { expect, test } from "vitest";
import { commitIn, finish, projectWithPlans, workOn, worktreeOf } from "../../support/plans.ts";
import { plainSecret } from "../../support/secrets.ts";

test("a secret file that is left in a worktree is named, kept there, and never committed", async () => {
  using project = projectWithPlans({ "features/a": {}, "features/b": {} });
  const folder = await workOn(project, "a");
  project.write({
    [`${folder}/app/.env`]: plainSecret("a"),
    [`${folder}/id_rsa`]: "key",
    [`${folder}/a.txt`]: "more",
  });
  project.git("-C", folder, "add", "id_rsa");

  const { stderr } = await project.anchor(["work", "b", "--worktree", "--agent-id", "a"]);
  expect(stderr).toContain("Withheld as secret, and left uncommitted: app/.env, id_rsa");
  expect(project.git("show", "--format=", "--name-only", "feature/a")).toBe("a.txt");
  expect(project.read(`${folder}/app/.env`)).toBe(plainSecret("a"));
  expect(await finish(project, "a")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Not checked:\n.*It is there/),
  });
});

test("review names a secret file that an agent committed, without its lines", async () => {
  using project = projectWithPlans({ "features/a": {} });
  project.git("config", "diff.noprefix", "true");
  await workOn(project, "a", { "a.txt": "done\n" });
  await finish(project, "a");
  commitIn(project, worktreeOf(project, "a"), { ".env": plainSecret("a") });
  const { stdout } = await project.anchor(["review", "a", "--no-critic"]);
  expect(stdout).toMatch(/b\/\.env\n.*withheld[^]*\+done/);
  expect(stdout).not.toContain(plainSecret("a"));
});

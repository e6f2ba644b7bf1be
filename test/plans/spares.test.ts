import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { plansOf, planText, projectWithPlans } from "../support/plans.ts";

test("private plans and claims are back after git clean, and a plan that its owner deleted is not", async () => {
  using project = projectWithPlans({ "features/a.local": {}, "drafts/b.local": {}, "drafts/c.local": {} });
  await project.anchor(["work", "a", "--agent-id", "a"]);
  rmSync(project.path(".plans/drafts/c.local.md"));
  await project.anchor(["plans"]);
  project.write({ ".plans/drafts/b.local.md": planText("edited") });
  project.git("clean", "-xfd");

  const { code, stderr } = await project.anchor(["work", "a", "--heartbeat", "--agent-id", "a"]);
  expect([code, plansOf(project)]).toEqual([0, ["drafts/b.local", "in-progress/a.local"]]);
  expect([stderr, project.read(".plans/drafts/b.local.md")]).toEqual([
    expect.stringContaining("are back"),
    planText("edited"),
  ]);
});

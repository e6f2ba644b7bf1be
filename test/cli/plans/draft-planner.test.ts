import { expect, test } from "vitest";
import { CHECK, plan, scene } from "../../run/support.ts";
import { plansOf } from "../../support/plans.ts";

const TASKS = "# Tasks\n\n- [x] T001 Set up\n- [ ] T002 Mend add in src/add.mjs\n- [ ] T003 Tell the team\n";
const files = { ".plans/.gitignore": "*.local.md\n", "tasks.md": TASKS };
const partial = plan([["Fix add [item 1]", "src/add.mjs", CHECK]]);
const whole = `${partial}\n## Left out\n- [item 2] It is no code.\n`;

test("--goal has the planner write a draft, which stays one, and a taken name costs no call", async () => {
  using story = await scene({ top: [partial] }, { files });
  const draft = () => story.project.anchor(["draft", "sums", "--goal", "Make add add"]);
  expect((await draft()).code).toBe(0);
  expect([story.prompt(0).includes("Make add add"), plansOf(story.project)]).toEqual([true, ["drafts/sums.local"]]);
  expect([(await draft()).code, story.calls()]).toEqual([2, ["top"]]);
});

test("run points to --from, which asks again for a lost task and names what is left out", async () => {
  using story = await scene({ top: [partial, whole] }, { files });
  expect((await story.run("tasks.md")).stderr).toContain('"anchor draft NAME --from tasks.md"');
  const { code, stderr } = await story.project.anchor(["draft", "sums", "--from", "tasks.md"]);
  expect(story.prompt(1)).toMatch(/\[item 1\] - \[ \] T002[^]*are lost.*\n {2}\[item 2\] - \[ \] T003/);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Skipped 1 task[^]*It is no code.\n.*Tell the team/)]);
});

test("a draft that has lost a task is kept, and cannot be promoted until that is mended", async () => {
  using story = await scene({ top: [partial, "Sorry."] }, { files });
  const { project } = story;
  const promote = () => project.anchor(["draft", "--promote", "sums"]);
  expect((await project.anchor(["draft", "sums", "--from", "tasks.md"])).code).toBe(1);
  expect(await promote()).toMatchObject({ code: 1, stderr: expect.stringContaining("Tell the team") });
  const path = ".plans/drafts/sums.local.md";
  project.write({ [path]: project.read(path).replace("[item 1]", "[items 1, 2]") });
  expect((await promote()).code).toBe(0);
});

test("a source that is missing, secret or finished costs no call", async () => {
  using story = await scene({ top: [] }, { files: { ...files, ".env": "- [ ] A=b\n", "done.md": "- [x] a\n" } });
  for (const [source, why] of [["none.md", "no file"], [".env", "secret"], ["done.md", "none open"]]) {
    const refused = await story.project.anchor(["draft", "a", "--from", source]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
  }
  expect(story.calls()).toEqual([]);
});

import { chmodSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { BROKEN, fix, FIX_STEP, miss, NOTE_STEP, notes, plan, scene } from "./support.ts";

const files = { "plan.md": plan([FIX_STEP, NOTE_STEP]), "mine.txt": "one\n" };
const log = ({ project }) => project.git("log", "--format=%s", "--name-only", "-2").split(/\n+/);

test("--commit commits each passed step, and nothing of the person's", async () => {
  using s = await scene({ weak: [fix, notes], top: ["## Verdict\nACCEPT"] }, { files });
  s.project.write({ "mine.txt": "two\n", "new.txt": "" });
  s.project.git("add", "mine.txt");
  expect((await s.run("plan.md", "--commit")).code).toBe(0);
  expect(log(s)).toEqual(["Write the notes", "NOTES.md", "Fix add", "src/add.mjs"]);
  expect(s.status()).toBe("M  mine.txt\n?? new.txt");
  expect(s.prompt(2)).toMatch(/\+add gives the sum[^]*a \+ b/);
});

test("a step that fails is not committed", async () => {
  using s = await scene({ weak: [miss(1), miss(2)] }, { files });
  const head = s.project.git("rev-parse", "HEAD");
  await s.run("plan.md", "--commit");
  expect([s.project.git("rev-parse", "HEAD"), s.status()]).toEqual([head, ""]);
});

test("it is refused before any call where a file in scope holds the person's changes", async () => {
  using s = await scene({ weak: [fix] }, { files });
  s.project.write({ "src/add.mjs": `// mine\n${BROKEN}` });
  const { code, result } = await s.run("plan.md", "--commit");
  expect([code, result.message, s.calls()]).toEqual([2, expect.stringContaining("src/add.mjs"), []]);
});

test("after a hook has refused a commit, the same command makes it without asking a model again", async () => {
  using s = await scene({ weak: [fix, notes] }, { files });
  const hook = s.project.path(".git/hooks/pre-commit");
  s.project.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho not today; exit 1\n" });
  chmodSync(hook, 0o755);
  expect((await s.run("plan.md", "--commit")).result.message).toContain("not today");
  rmSync(hook);
  expect([(await s.run("plan.md", "--commit")).code, s.calls().length, s.status()]).toEqual([0, 2, ""]);
  expect(log(s)).toEqual(["Write the notes", "NOTES.md", "Fix add", "src/add.mjs"]);
});

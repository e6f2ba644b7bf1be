// What keeps judging quick, and that it costs no guarantee. The times are in `npm run bench -- judge`.
import { chmodSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runProgram } from "../../src/system/program.ts";
import { storeFolder } from "../../src/task/tree/store.ts";
import { CHECKOUT } from "../support/project.ts";
import { checkOn } from "../support/check.ts";
import { FIXED, repository } from "./support.ts";

const CHECK = "grep -q + src/add.mjs";

test("an attempt asks git for the status once before its check, and once after", async () => {
  using project = repository({ check: CHECK });
  await project.begin();
  project.write({
    "src/add.mjs": FIXED,
    "../bin/git": '#!/bin/sh\necho "$3" >> ../asked\nPATH=${PATH#*:} exec git "$@"',
  });
  chmodSync(project.path("../bin/git"), 0o755);
  const env = { PATH: `${project.path("../bin")}:${project.env.PATH}` };

  expect(await project.json(["verify", "--spec", "task.md"], { env })).toMatchObject({ result: "passed" });
  expect(project.read("../asked").match(/status/g)).toHaveLength(2);
});

test("verify and a hook do not load Deno's Node layer", async () => {
  using project = repository({ check: CHECK });
  const loadedBy = async (args, input = "") => {
    const deno = ["run", "-A", "--no-config", "--log-level=debug", `${CHECKOUT}dist/main.js`, ...args];
    const { stderr } = await project.anchor(deno, { bin: Deno.execPath(), input });
    return new Set(stderr.match(/\b(?:node:(?:process|fs|path|util|crypto)\b|ext:deno_process)/g));
  };
  const prompt = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "s", prompt: "Hi" });
  for (
    const loaded of [await loadedBy(["verify", "--spec", "task.md"]), await loadedBy(["hook", "--project"], prompt)]
  ) {
    expect([...loaded]).toEqual(["ext:deno_process"]);
  }
  // The hook has left the session's first check running, which writes to the project.
  await expect.poll(() => readdirSync(storeFolder(project.root, "sessions")).join(), { timeout: 30_000 })
    .toMatch(/\.checked(,|$)/);
});

test("a ledger that cannot be opened ends the check that was started meanwhile", async () => {
  using project = repository({ check: "sleep 100" }, { ".anchor/endpoints.yaml": "endpoints: 3" });
  project.write({ "src/add.mjs": FIXED });
  expect(await project.verify()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("endpoints must be a list"),
  });
});

test("work done while a program runs loses none of its output, however long it takes", async () => {
  let output = "";
  const code = await runProgram({
    argv: ["/bin/sh", "-c", "echo first; echo last"],
    cwd: ".",
    env: {},
    onOutput: (chunk) => output += new TextDecoder().decode(chunk),
    meanwhile: () => Promise.resolve(Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600)),
  });
  expect([code, output]).toEqual([0, "first\nlast\n"]);
});

test("the end of a crashed check's output has none of the dependencies' stack frames", async () => {
  const { tail } = await checkOn({ "a.js": 'throw new Error("no config");' }, "node a.js");
  expect(tail).toMatch(/Error: no config\n +at .*\(a\.js:1/);
  expect(tail).not.toContain("node:internal");
});

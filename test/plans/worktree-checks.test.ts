import { symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { worktreeAt } from "../../src/plans/worktree.ts";
import { CannotCheck } from "../../src/task/cannot-check.ts";
import { guardedCheck } from "../../src/task/tree/guarded-check.ts";
import { done, file, scene } from "../run/support.ts";
import { plansOf, planText, projectWithPlans } from "../support/plans.ts";

const setup = (command) => ({ "ANCHOR-CONVENTIONS.md": `- Setup command: \`${command}\`\n` });

/** A project, and `check(command)`, which runs that in a worktree on its last commit. */
function checked(files) {
  const project = projectWithPlans({}, { ".gitignore": "node_modules\ndist\n.env\n", ...files });
  vi.stubEnv("ANCHOR_WORKTREES_DIR", project.path("../trees"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    project[Symbol.dispose]();
  });
  const setUps = [];
  const settings = { onNote() {}, onCommand: (command, purpose) => purpose?.includes("set") && setUps.push(command) };
  async function check(command, edits = {}) {
    using tree = await worktreeAt(project.root, project.git("rev-parse", "HEAD"), settings);
    for (const [path, text] of Object.entries(edits)) Deno.writeTextFileSync(`${tree.root}/${path}`, text);
    return await guardedCheck({ ...settings, root: tree.root, command });
  }
  return { project, check, setUps };
}

async function refusal(check) {
  const error = await check.then(({ tail }) => tail, (error) => error);
  expect(error).toBeInstanceOf(CannotCheck);
  return error.message;
}

test("in an npm workspace, a worker's check tests the worker's packages", async () => {
  const path = "packages/sum/index.js";
  const files = {
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ workspaces: ["packages/*"] }),
    "packages/sum/package.json": JSON.stringify({ name: "sum", version: "1.0.0" }),
    [path]: "module.exports = (a, b) => a + b;\n",
    "check.cjs": 'require("node:assert").equal(require("sum")(2, 3), 5);\n',
    ".plans/features/tidy.md": planText("tidy", { steps: [["Tidy sum", path, "node check.cjs"]] }),
  };
  const broken = (n) => done(file(path, `module.exports = () => { throw new Error("${n}"); };\n`));
  using story = await scene({ weak: [broken(1), broken(2)] }, { files });
  const { project } = story;
  project.write({ "node_modules/.keep": "" });
  symlinkSync("../packages/sum", project.path("node_modules/sum"));
  expect((await project.anchor(["work", "--run"])).code).toBe(6);
  expect([plansOf(project), project.has("var/worktrees")]).toEqual([["blocked/tidy"], false]);
});

describe("set-up", () => {
  test("runs once, and again when a lock file changes or what it made is gone", async () => {
    const { project, check, setUps } = checked({
      ...setup("mkdir -p node_modules; cp yarn.lock node_modules"),
      "yarn.lock": "1",
    });
    expect((await check("cat node_modules/yarn.lock")).tail).toBe("1");
    project.write({ "code.js": "" });
    project.commit();
    await check("true");
    expect(setUps).toHaveLength(1);
    expect((await check("cat node_modules/yarn.lock; rm -r node_modules", { "yarn.lock": "2" })).tail).toBe("2");
    expect((await check("cat node_modules/yarn.lock", { "yarn.lock": "2" })).tail).toBe("2");
  });

  test("that builds runs again when the code changes, and a build that the work broke is a failure", async () => {
    const { check } = checked({ ...setup("node --check a.js && mkdir -p dist && cp a.js dist"), "a.js": "1" });
    expect((await check("cat dist/a.js", { "a.js": "2" })).tail).toBe("2");
    expect(await check("true", { "a.js": "(" })).toMatchObject({
      exit: 1,
      tail: expect.stringContaining("SyntaxError"),
    });
  });

  test("that fails is cannot check, and a correction in the main checkout counts at once", async () => {
    const { project, check } = checked(setup("echo no registry; false"));
    expect(await refusal(check("true"))).toMatch(/exited 1\.\nno registry\n.*Setup command/);
    project.write({ "ANCHOR-CONVENTIONS.md": "Set-up command: make deps\n" });
    expect(await refusal(check("true"))).toContain('"Set-up command: make deps" is not read as a command');
    project.write({ "ANCHOR-CONVENTIONS.md": "\uFEFF* **SETUP COMMAND:** None\r\n" });
    expect((await check("true")).exit).toBe(0);
  });

  test("does not install through a link to the main checkout's dependencies", async () => {
    const { project, check } = checked({});
    project.write({ "node_modules/mine": "" });
    await check(`ln -s ../../../project/node_modules .`);
    project.write(setup("rm -f node_modules/*; mkdir -p node_modules"));
    expect([(await check("test ! -L node_modules")).exit, project.has("node_modules/mine")]).toEqual([0, true]);
  });

  test("leaves no change for a commit to take", async () => {
    const command = "mkdir -p venv; touch venv/x; echo 2 > yarn.lock";
    const { check } = checked({ ...setup(command), "yarn.lock": "1" });
    expect((await check("git status --porcelain")).tail).toBe("");
  });
});

describe("a check", () => {
  test("has no variable that leads to the main checkout", async () => {
    const { project, check } = checked({});
    vi.stubEnv("NODE_PATH", `${project.root}-other:${project.root}`);
    vi.stubEnv("VIRTUAL_ENV", "/elsewhere");
    const [top, ...seen] = (await check('pwd; echo "$NODE_PATH"; echo "[$VIRTUAL_ENV]"')).tail.split("\n");
    expect(seen).toEqual([`${project.root}-other:${top}`, "[]"]);
  });

  test("that reaches the main checkout by any path is cannot check", async () => {
    const { project, check } = checked({ "a.cjs": "", "package.json": "{}" });
    const named = `require("${project.root}/a.cjs")`;
    expect(await refusal(check(`cd ${project.root} && true`))).toContain("its command names the main checkout");
    expect(await refusal(check("node b.cjs", { "b.cjs": named }))).toContain("a.cjs from the main checkout");
    const imported = { "b.mjs": `import "file://${project.root}/a.cjs";` };
    expect(await refusal(check("node b.mjs", imported))).toContain("b.mjs names the main checkout");
    expect((await check("node b.mjs", { "b.mjs": `// Copied from ${project.root}/a.cjs` })).exit).toBe(0);
    const linked = JSON.stringify({ imports: { "#a": `${project.root}/a.cjs` } });
    expect(await refusal(check("true", { "package.json": linked }))).toContain("package.json names the main");
    project.write(setup('mkdir -p node_modules/@app; ln -s "$ANCHOR_MAIN_CHECKOUT" node_modules/@app/a'));
    expect(await refusal(check("true"))).toContain("node_modules/@app/a is a link into the main checkout");
  });

  test("that fails for want of an ignored file is cannot check, and for want of any other is a failure", async () => {
    const { project, check } = checked({ "core/package.json": '{ "main": "dist/index.js" }' });
    project.write({ "core/dist/index.js": "", ".env": "", "node_modules/left-pad/index.js": "" });
    symlinkSync("../core", project.path("node_modules/core"));
    const needs = async (code) => /it needs (\S+),/.exec(await refusal(check(`node -e '${code}'`)))[1];
    expect(await needs('require("./core/dist/index")')).toBe("core/dist/index.js");
    expect(await needs('require("core")')).toBe("core/dist/index.js");
    expect(await needs('import("left-pad")')).toBe("node_modules/left-pad");
    expect(await needs('fs.readFileSync(".env")')).toBe(".env");
    expect((await check(`node -e 'require("./core/new")'`)).exit).toBe(1);
  });

  test("that fails on a variable which only the main checkout's .env sets is cannot check", async () => {
    const { project, check } = checked({ ".env.test": "LOG_LEVEL=warn\n" });
    const variables = "\uFEFFexport DATABASE_URL=postgres://db/app\r\nDEBUG=1\r\nLOG_LEVEL=info\r\nAPP_NAME = shop\r\n";
    project.write({ ".env": variables });
    vi.stubEnv("APP_NAME", "shop");
    const failingWith = (text) => check("cat said; false", { said: text });
    for (const text of ["KeyError: 'DATABASE_URL'", "E   database_url\nE     Field required [type=missing]"]) {
      expect(await refusal(failingWith(text))).toMatch(/it needs DATABASE_URL from \.env,.*Setup command/);
    }
    const others = [
      "DEBUG LOG_LEVEL APP_NAME database_url",
      'monkeypatch.setenv("DATABASE_URL", "x")',
      "env.DATABASE_URL = 1",
    ];
    for (const text of others) expect((await failingWith(text)).exit).toBe(1);

    project.write(setup('cp "$ANCHOR_MAIN_CHECKOUT/.env" .'));
    expect((await failingWith("DATABASE_URL is not a URL")).exit).toBe(1);
  });
});

test("a worker whose set-up fails calls no model, and returns the plan", async () => {
  using story = await scene({ weak: [] }, { files: { ...setup("false"), ".plans/features/a.md": planText("a") } });
  const { code, stderr } = await story.project.anchor(["work", "--run"]);
  expect([code, plansOf(story.project), story.calls()]).toEqual([2, ["features/a"], []]);
  expect(stderr).toContain("its set-up failed");
});

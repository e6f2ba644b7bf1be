import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { json, MANIFEST, sha256, snapshot } from "./support.ts";

test("init writes the scaffold, records its hashes, and ends with the next commands", async () => {
  using project = Project.withGit({ "Cargo.toml": "", "package.json": "{}" });
  const { code, stdout } = await project.anchor(["init"]);

  expect(code).toBe(0);
  expect(stdout).toContain("Language: Rust, from Cargo.toml.");
  expect(stdout.split("\n\n").at(-1)).toMatch(/^Next:.*anchor fleet add.*anchor serve/s);
  expect(project.read("ANCHOR-CONVENTIONS.md")).toMatch(/traits.*`cargo test`/s);
  expect(readdirSync(project.path(".anchor/templates"))).toHaveLength(5);
  expect(readdirSync(project.path(".plans")).filter((name) => !name.includes("."))).toHaveLength(8);
  expect(project.read(".anchor/system-prompts/mythos-core.md").match(/^\d+\. /gm)).toHaveLength(15);
  expect(statSync(project.path("AGENTS.md")).size).toBeLessThanOrEqual(2000);
  expect(["CLAUDE.md", "GEMINI.md", ".claude"].filter((name) => project.has(name))).toEqual([]);
  const { version, files } = JSON.parse(project.read(MANIFEST));
  expect([version, files[".anchor/ANCHOR.md"].sha256]).toEqual([1, sha256(project.read(".anchor/ANCHOR.md"))]);
  const ignored = ["var/x", ".plans/bugs/a.local.md"];
  expect(project.git("check-ignore", ...ignored, "src/var/x", ".plans/bugs/a.md").split("\n")).toEqual(ignored);
});

test("init names the test command, and the rules by which git ignores what it wrote", async () => {
  using project = Project.withGit({ "go.mod": "", ".gitignore": ".plans\n*.md\n!/AGENTS.md\n.c*\n" });
  const { notes } = await json(project, ["init"]);
  expect(notes).toContain("Test command: go test ./... (change it in ANCHOR-CONVENTIONS.md)");
  expect(notes.filter((note) => note.startsWith("Git ignores"))).toEqual([
    expect.stringMatching(/ANCHOR\.md and \d+ more files, by "\*\.md" at \.gitignore:2\./),
    expect.stringMatching(/README\.md and 9 more files, by "\.plans" at \.gitignore:1\./),
  ]);
  expect((await project.anchor(["init", "--hooks"])).stdout).toContain("Git ignores .claude/settings.json and 1 more");
});

test("a dry run lists the writes of the real run, and a second run changes nothing", async () => {
  using project = new Project();
  const dry = await json(project, ["init", "app", "--dry-run"]);
  expect(snapshot(project.root)).toEqual({});
  expect((await json(project, ["init", "app"])).changes).toEqual(dry.changes);

  const before = snapshot(project.root);
  expect((await json(project, ["init"], { cwd: "app/.plans" })).changes).toEqual([]);
  expect(snapshot(project.root)).toEqual(before);
});

describe("the user's files", () => {
  test("keep their bytes, line ends and permissions", async () => {
    const mine = {
      "AGENTS.md": "\uFEFF# Mine\r\n\r\ncafé $&\r\n",
      "CLAUDE.md": "no line end",
      "GEMINI.md": "",
      ".gitignore": "dist",
    };
    using project = new Project(mine);
    chmodSync(project.path("AGENTS.md"), 0o664);
    await project.anchor(["init"]);

    for (const [name, text] of Object.entries(mine)) expect(project.read(name).startsWith(text)).toBe(true);
    expect(project.read("AGENTS.md")).not.toMatch(/[^\r]\n/);
    expect(statSync(project.path("AGENTS.md")).mode & 0o777).toBe(0o664);
    expect(project.read("CLAUDE.md")).toBe("no line end\n\n@AGENTS.md");
    expect(project.read("GEMINI.md")).toBe("@AGENTS.md\n");
    expect(project.read(".gitignore")).toBe("dist\n/var/");
  });

  test("in .claude/ import AGENTS.md from there, and get no twin at the top", async () => {
    using project = new Project({ ".claude/CLAUDE.md": "mine\n" });
    await project.anchor(["init", "--platform", "claude"]);
    expect([project.read(".claude/CLAUDE.md"), project.has("CLAUDE.md")]).toEqual(["mine\n\n@../AGENTS.md\n", false]);
  });

  test("get no second block when an editor has indented the first", async () => {
    const indented = "  <!-- anchor:begin -->\n  rules\n  <!-- anchor:end -->\n";
    using project = new Project({ "AGENTS.md": indented });
    await project.anchor(["init"]);
    expect(project.read("AGENTS.md")).toBe(indented);
  });

  test("get no line that they already have, unless it is only quoted", async () => {
    const quoted = "Use `@AGENTS.md`:\n```\n@AGENTS.md\n```\n";
    using project = new Project({
      "CLAUDE.md": "See @./AGENTS.md first\n",
      "GEMINI.md": quoted,
      ".gitignore": "var/\r\n",
    });
    await project.anchor(["init"]);
    expect(project.read("CLAUDE.md")).toBe("See @./AGENTS.md first\n");
    expect(project.read(".gitignore")).toBe("var/\r\n");
    expect(project.read("GEMINI.md")).toBe(`${quoted}\n@AGENTS.md\n`);
  });

  test.each([
    ["is not UTF-8", Buffer.from("caf\xe9\n", "latin1"), "save it as UTF-8"],
    ["has lost a marker", "<!-- anchor:begin -->\nmine\n", "anchor:end"],
    ["ends inside a code fence", "# Mine\n```sh\nls\n", "close the fence"],
  ])("are skipped, with the cause, when AGENTS.md %s", async (_, content, cause) => {
    using project = new Project({ "AGENTS.md": content });
    const before = snapshot(project.root);
    expect((await json(project, ["init"])).skipped).toEqual([{
      path: "AGENTS.md",
      reason: expect.stringContaining(cause),
    }]);
    expect(snapshot(project.root)).toMatchObject(before);
  });
});

describe("links", () => {
  test("are never written through when they leave the project", async () => {
    using project = new Project();
    const outside = join(project.home, "outside");
    mkdirSync(outside);
    writeFileSync(join(outside, "notes.md"), "mine\n");
    symlinkSync(join(outside, "notes.md"), project.path("AGENTS.md"));
    symlinkSync("../home/outside/absent", project.path(".gitignore"));
    symlinkSync(outside, project.path(".plans"));
    symlinkSync("CLAUDE.md", project.path("CLAUDE.md"));

    const { skipped } = await json(project, ["init"]);
    expect(skipped.map(({ path }) => path)).toEqual(
      expect.arrayContaining(["AGENTS.md", ".gitignore", ".plans/README.md"]),
    );
    expect(snapshot(outside)).toEqual({ "notes.md": "mine\n" });
  });

  test("stop init before any write when .anchor leaves the project", async () => {
    using project = new Project();
    symlinkSync(project.home, project.path(".anchor"));
    expect(await project.anchor(["init"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("out of the project"),
    });
    expect(readdirSync(project.root)).toEqual([".anchor"]);
  });

  test("inside the project stay links, and no file imports itself", async () => {
    using project = new Project();
    mkdirSync(project.path(".claude"));
    symlinkSync("AGENTS.md", project.path("CLAUDE.md"));
    symlinkSync("../.agents/skills", project.path(".claude/skills"));
    await project.anchor(["init"]);

    expect(lstatSync(project.path("CLAUDE.md")).isSymbolicLink()).toBe(true);
    expect(project.read("CLAUDE.md")).not.toContain("@AGENTS.md");
    expect(project.has(".claude/skills/anchor-work/SKILL.md")).toBe(true);
    expect((await json(project, ["init"])).changes).toEqual([]);
  });
});

test("--platform adds to the platforms already named", async () => {
  using project = new Project();
  await project.anchor(["init", "--platform", "Claude, gemini"]);
  await project.anchor(["init", "--platform", "grok", "--platform", "qwen3"]);

  expect([project.read("CLAUDE.md"), project.read("GEMINI.md")]).toEqual(["@AGENTS.md\n", "@AGENTS.md\n"]);
  expect(readdirSync(project.path(".anchor/platforms")).sort()).toEqual(["grok.md", "qwen3.md"]);
  for (const folder of [".agents", ".claude", ".grok"]) {
    expect(readdirSync(project.path(`${folder}/skills`))).toHaveLength(3);
  }
  expect(JSON.parse(project.read(MANIFEST)).settings.platforms).toEqual(["claude", "gemini", "grok", "local:qwen3"]);
});

test("with no marker file, init says that it used a generic idiom, and a later run finds the language", async () => {
  using project = new Project();
  expect((await project.anchor(["init"])).stdout).toContain("a generic idiom");
  project.write({ "go.mod": "" });
  expect((await project.anchor(["init", "--check"])).code).toBe(0);
  await project.anchor(["init"]);
  expect(project.read("ANCHOR-CONVENTIONS.md")).toContain("go test ./...");
  await project.anchor(["init", "--language", "C#"]);
  expect(project.read("ANCHOR-CONVENTIONS.md")).toContain("dotnet test");
});

test("--set-orchestrator changes one line in both spellings, and is not drift", async () => {
  using project = new Project();
  await project.anchor(["init"]);
  const before = snapshot(project.root);
  const naming = (name) => ({
    ...before,
    "ANCHOR-CONVENTIONS.md": before["ANCHOR-CONVENTIONS.md"].replace(":** unset", `:** \`${name}\``),
  });

  await project.anchor([".", "--set-orchestrator", "Claude:Opus"]);
  expect(snapshot(project.root)).toEqual(naming("claude:opus"));
  await project.anchor(["init", "--set-orchestrator=grok"]);
  expect(snapshot(project.root)).toEqual(naming("grok"));
  expect((await project.anchor(["init", "--check"])).code).toBe(0);
  await project.anchor(["init", "--language", "go"]);
  expect(project.read("ANCHOR-CONVENTIONS.md")).toMatch(/go test.*`grok`/s);
});

test.each([
  [["init", "--platform", "cluade"], 'Did you mean "claude"?'],
  [["init", "--language", "pyton"], 'Did you mean "python"?'],
  [["init", "--set-orchestrator", "a`\n# b"], "cannot name an orchestrator"],
  [["typo", "--set-orchestrator", "grok"], "There is no folder"],
  [["init", "--check", "--remove"], "Pick one"],
  [["init", "notes.txt"], "is a file"],
])("%j is refused, and writes nothing", async (args, message) => {
  using project = new Project({ "notes.txt": "" });
  expect(await project.anchor(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(snapshot(project.root)).toEqual({ "notes.txt": "" });
});

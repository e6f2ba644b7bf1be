import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { worktreeOf } from "../support/plans.ts";
import { plainSecret, SHAPED } from "../support/secrets.ts";
import { BROKEN, done, file, fix, FIX_STEP, FIXED, miss, plan, scene, spec } from "./support.ts";

const ACCEPT = "## Verdict\nACCEPT";
const filesIn = (project, ref) => project.git("ls-tree", "-r", "--name-only", ref).split("\n");

test("secret files, and those that the task closes, are named and reach no model, snapshot or record", async () => {
  const [dotted, named, closed] = ["dotted", "named", "closed"].map(plainSecret);
  const task = spec({ scope: ["src/"] })
    .replace("the sum.", "the sum, as in config/secrets.json. Never read or send data/people.csv or src/list.txt.");
  using it = await scene({ weak: [miss(), fix], top: [ACCEPT] }, {
    files: {
      "task.md": task,
      "config/secrets.json": `{"a":"${named}"}`,
      "data/people.csv": closed,
      "src/list.txt": closed,
    },
  });
  it.project.write({ "src/.env": `A=${dotted}\nB=1`, "id_rsa": "key", "note.txt": "mine" });
  it.project.git("add", "id_rsa");
  const { code, result, stderr } = await it.run("task.md");

  expect(code).toBe(0);
  const sent = it.model.requests.map(({ raw }) => raw).join();
  expect([dotted, named, closed, "B=1"].filter((secret) => sent.includes(secret))).toEqual([]);
  expect(it.prompt(0)).toContain("src/.env is withheld");
  for (const path of ["src/.env", "config/secrets.json", "data/people.csv", "src/list.txt"]) {
    expect(stderr).toContain(`${path} is withheld`);
  }
  expect(stderr).toMatch(/snapshot.*id_rsa, src\/\.env/);
  expect(filesIn(it.project, result.snapshot).filter((path) => /note|id_rsa|\.env/.test(path))).toEqual(["note.txt"]);
  for (const folder of ["runs", "task-transcripts"]) {
    for (const name of it.archived(folder)) {
      expect(statSync(it.project.path(`var/${folder}/${name}`)).mode & 0o77).toBe(0);
    }
  }
});

test("a token in a source file is hidden from the model, survives its rewrite, and is in no archive", async () => {
  const line = (token) => `export const token = "${token}";\n`;
  using it = await scene({ weak: [done(file("src/add.mjs", FIXED + line("[redacted:1]")))], top: [ACCEPT] }, {
    files: { "src/add.mjs": BROKEN + line(SHAPED.github) },
  });
  expect((await it.run("task.md")).code).toBe(0);
  expect(it.project.read("src/add.mjs")).toBe(FIXED + line(SHAPED.github));
  expect(it.prompt(0)).toContain(line("[redacted:1]"));
  const archived = ["runs", "task-transcripts"].flatMap((folder) =>
    it.archived(folder).map((name) => it.project.read(`var/${folder}/${name}`))
  );
  expect([...it.model.requests.map(({ raw }) => raw), ...archived].join()).not.toContain(SHAPED.github);
});

test("a snapshot leaves out a large file that is out of scope, and an old one loses its secret files", async () => {
  using it = await scene({ weak: [fix] }, { roles: {} });
  const { project } = it;
  project.write({ ".env": "A=1", "old.txt": "mine" });
  project.git("add", "-A");
  const old = "refs/anchor/snapshots/29990101-0123456789";
  project.git("update-ref", old, project.git("write-tree"));
  project.git("reset");
  project.write({ "data.bin": "x".repeat(2_000_000) });
  const { result, stderr } = await it.run("task.md");

  expect(stderr).toMatch(/over 1 MB.*data\.bin/);
  expect(() => project.git("cat-file", "-e", project.git("hash-object", "data.bin"))).toThrow();
  expect(stderr).toMatch(/earlier snapshots.*\.env/);
  for (const ref of [old, result.snapshot]) {
    expect(filesIn(project, ref).filter((path) => /old|env|bin/.test(path))).toEqual(["old.txt"]);
  }
});

test("uncommitted lines that a passing rewrite drops are named, with a command that shows them", async () => {
  const rewrite =
    `<<<<<<< SEARCH\n${BROKEN}// kept\n// ask Ada about overflow\n=======\n  // kept\n${FIXED}>>>>>>> REPLACE\n`;
  using it = await scene({ weak: [done(file("src/add.mjs", rewrite))] }, { roles: {} });
  it.project.write({ "src/add.mjs": `${BROKEN}// kept\n// ask Ada about overflow\n` });
  const { code, stdout } = await it.project.anchor(["run", "task.md"]);
  expect(code).toBe(0);
  expect(stdout.match(/^ {2}src\/add\.mjs:.*/gm)).toEqual(["  src/add.mjs:3: // ask Ada about overflow"]);
  const [, place] = /git show (\S+)/.exec(stdout);
  expect(it.project.git("show", place)).toContain("ask Ada");
});

test("a worker neither commits nor clears a secret file, and parks the plan at a person's step", async () => {
  const text = plan([FIX_STEP, ["Sign the form", "form.txt", "", "human"]]);
  const leaveFile = () => {
    it.project.write({ [`${worktreeOf(it.project, "w")}/local/.env`]: "A=1" });
    return fix;
  };
  using it = await scene({ weak: [leaveFile] }, { files: { ".plans/features/a.md": text } });
  expect((await it.project.anchor(["work", "--run", "--agent-id", "w"])).code).toBe(6);
  expect(it.project.read(".plans/blocked/a.md")).toContain("which is for a person");
  expect(it.project.git("diff", "--name-only", "main", "feature/a")).toBe("src/add.mjs");
  expect(it.project.read(`${worktreeOf(it.project, "w")}/local/.env`)).toBe("A=1");
});

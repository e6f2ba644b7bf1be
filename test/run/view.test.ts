import { expect, test } from "vitest";
import { CHECK, done, file, fix, FIX_STEP, FIXED, NOTE_STEP, notes, plan, scene, spec } from "./support.ts";

const helpers = (from) =>
  Array.from({ length: 400 }, (_, n) => `export function step${from + n}(value) {\n  return value + ${from + n};\n}\n`)
    .join("\n");
const big = (body) => `${helpers(0)}\nexport function add(a, b) {\n  return ${body};\n}\n\n${helpers(400)}`;
const BIG = { "src/add.mjs": big("a - b") };
const windowOf = (max_context) => ({ quirks: { max_context } });
const replace = (search, replacement) =>
  done(file("src/add.mjs", `<<<<<<< SEARCH\n${search}\n=======\n${replacement}\n>>>>>>> REPLACE\n`));

test("a file past the window is fixed through an excerpt, with READ turns that are no attempts", async () => {
  using s = await scene({
    weak: ["READ src/add.mjs#step777\nSEARCH LIMIT", replace("  return a - b;", "  return a + b;")],
  }, { files: { ...BIG, "src/limit.mjs": "export const LIMIT = 9;\n" }, fields: { weak: windowOf(3000) } });
  const checked = await s.project.anchor(["spec", "check", "task.md", "--target", "weak"]);
  expect(checked.stdout).toMatch(/spec and its 1 file take about 1\d,\d{3} of 3,000 tokens, so a model gets excerpts/);

  const { code, result } = await s.run("task.md");
  expect(code).toBe(0);
  expect(result.steps[0].attempts).toHaveLength(1);
  expect(s.project.read("src/add.mjs")).toBe(big("a + b"));
  expect(s.prompt(0)).toMatch(/src\/add\.mjs \(excerpt\)[^]*return a - b;[^]*"SEARCH text"/);
  expect(s.prompt(0)).not.toMatch(/value \+ 777|LIMIT = 9|BUDGET NOTICE|# The fleet/);
  expect(s.prompt(1)).toMatch(/LIMIT = 9[^]*return a - b;[^]*value \+ 777/);
});

test("an excerpt that is written back as the file loses no line, and a retry sees its own edit", async () => {
  const excerpt = ({ body }) => /\(excerpt\)\n```mjs\n([^]*?\n)```/.exec(body.messages.at(-1).content)[1];
  using s = await scene({
    weak: [
      replace("  return value + 650;", "  return value - 650;"),
      (request) => done(file("src/add.mjs", excerpt(request).replace("a - b", "a + b"))),
      done(file("src/add.mjs", "export function add(a, b) {\n  return a + b;\n}\n")),
    ],
  }, { files: BIG, fields: { weak: windowOf(3000) } });
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.prompt(1)).toContain("value - 650");
  expect(s.project.read("src/add.mjs")).toBe(big("a + b").replace("value + 650", "value - 650"));
});

test("a task on one small file hears nothing of READ", async () => {
  using s = await scene({ weak: [fix] });
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.prompt(0)).not.toMatch(/READ|SEARCH/);
});

test("a prompt that no excerpt makes fit names an endpoint, and --tier starts there", async () => {
  const files = { "task.md": spec({ extra: `\n## Provided context\n${"Some background. ".repeat(600)}` }) };
  using s = await scene({ weak: [], strong: [fix] }, {
    files,
    fields: { weak: windowOf(1500), strong: windowOf(32_000) },
  });
  const refused = await s.run("task.md");
  expect(refused.code).toBe(5);
  expect(refused.result.message).toMatch(/would fit the endpoint "strong"[^]*--tier reasoner/);
  expect((await s.run("task.md", "--tier", "reasoner")).code).toBe(0);
  expect(s.calls()).not.toContain("weak");
});

test("a step goes to the endpoint of its tier that has room for the whole file and a reply", async () => {
  using s = await scene({ weak: [], peer: [replace("  return a - b;", "  return a + b;")] }, {
    files: BIG,
    fields: { weak: windowOf(15_000), peer: windowOf(32_000) },
  });
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.calls()[0]).toBe("peer");
  expect(s.prompt(0)).toContain(BIG["src/add.mjs"]);
});

test("a goal alone is planned from the map, checked by the test command, and each step sees the last", async () => {
  const rows = [["Fix add", "src/add.mjs#add", CHECK], ["Note which tier did it", NOTE_STEP[1], CHECK]];
  using s = await scene({ strong: ["READ check.mjs", plan(rows)], weak: [fix, notes] }, {
    files: { "ANCHOR-CONVENTIONS.md": `- Test command: \`${CHECK}\`\n` },
  });
  const { code, result } = await s.run("--goal", "Make add return the sum");
  expect([code, result.message]).toEqual([0, expect.anything()]);
  expect(s.prompt(0)).toMatch(/src\/add\.mjs \(\d+ tokens\): add\n/);
  expect(s.prompt(0)).not.toContain("process.exit");
  expect(s.prompt(1)).toContain("process.exit");
  expect(s.prompt(2)).toContain("src/add.mjs#add");
  expect(s.prompt(3)).toContain(`- ${FIX_STEP[0]}: src/add.mjs`);
  expect(s.prompt(3)).toContain(`+${FIXED}`);
  expect(s.prompt(3)).toMatch(/# The fleet\n\nstrong · reasoner/);
});

test("the tuner gets the map, the test command and its turns", async () => {
  using s = await scene({ tiny: ["SEARCH add(2, 3)", spec()] }, {
    files: { "ANCHOR-CONVENTIONS.md": `- Test command: \`${CHECK}\`\n` },
  });
  const { code, stdout } = await s.project.anchor(["spec", "new", "Fix add"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("add returns the sum")]);
  expect(s.prompt(0)).toMatch(/src\/add\.mjs \(\d+ tokens\): add\n[^]*test command is `node check\.mjs`/);
  expect(s.prompt(1)).toContain("process.exit");
});

// A slip of form costs a call, not an attempt.
import { expect, test } from "vitest";
import { withFooter } from "../support/replies.ts";
import { BROKEN, done, file, fix, FIXED, miss, scene, spec, WRONG } from "./support.ts";

const folder = { "task.md": spec({ scope: ["src/"] }) };

test.each([
  ["no edit", withFooter("Done."), "holds no edit"],
  ["an unchanged file", done(file("src/add.mjs", BROKEN)), "as it was"],
  ["a cut at the server's output cap", { text: fix, finish: "length" }, "cut off"],
  [
    "elided code",
    done(file("src/add.mjs", "export const add = (a, b) => {\n  // ... rest of the code\n};\n")),
    "leaves something out",
  ],
  ["a stray bracket", done(file("src/add.mjs", "export const add = (a, b) => (a + b;\n")), "line 1"],
  [
    "one bad edit among good ones",
    done(file("src/new.mjs", "1\n"), file("src/add.mjs", "<<<<<<< SEARCH\nabsent\n=======\nx\n>>>>>>> REPLACE\n")),
    "SEARCH is not in src/add.mjs",
  ],
])("a reply with %s is not applied, and is asked for again with the cause", async (_, reply, told) => {
  using s = await scene({ weak: [reply, fix] }, { files: folder });
  const { code, result } = await s.run("task.md");

  expect([code, s.status()]).toEqual([0, "M src/add.mjs"]);
  expect(s.prompt(1)).toContain(told);
  expect(s.prompt(1)).toContain(`src/add.mjs\n\`\`\`mjs\n${BROKEN}`);
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ passed: true, calls: 2 }]);
});

test("a second slip fails the attempt, and code that still does not parse is left to the check", async () => {
  const stray = done(file("src/add.mjs", "export const add = (a, b) => (a + b;\n"));
  using s = await scene({ weak: ["Sure.", "Sure.", stray, stray] });
  const { result } = await s.run("task.md");
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ reply_fault: "no-edit" }, { actual_verify_exit: 1 }]);
});

test("a right edit with no footer passes, and the footer is asked for once", async () => {
  const bare = file("src/add.mjs", FIXED);
  using told = await scene({ weak: [bare, done(file("src/add.mjs", WRONG))] });
  const [step] = (await told.run("task.md")).result.steps;
  expect(step).toMatchObject({ status: "passed", footer: expect.stringContaining("## Result") });
  expect([told.project.read("src/add.mjs"), step.attempts[0].claimed]).toEqual([FIXED, "unparseable"]);

  using silent = await scene({ weak: [bare, "Sure."] });
  const { code, result } = await silent.run("task.md");
  expect([code, result.steps[0].remarks.at(-1)]).toEqual([0, expect.stringContaining("no footer")]);
});

test("a wrong edit with no footer is checked, and its claim is read", async () => {
  using s = await scene({ weak: [`${file("src/add.mjs", WRONG)}All tests pass.`, fix] });
  const { result } = await s.run("task.md");
  expect((await s.outcomes(result.steps[0]))[0]).toMatchObject({ actual_verify_exit: 1, claimed: "success" });
});

test("a model that repeats its failed code starts again from the files as they were", async () => {
  using s = await scene({ weak: [miss(1), "```js\n" + WRONG + "// try 1\n```", fix] });
  const { code, result } = await s.run("task.md");
  expect([code, result.steps[0].attempts.length]).toEqual([0, 2]);
  expect(s.prompt(2)).toMatch(/as it was[^]*a - b/);
  expect(s.prompt(2)).not.toMatch(/a \* b|!== 5/);
});

test("every call has an output cap, and a cut at Anchor's own is no failure", async () => {
  const cut = { text: fix, finish: "length", usage: { input: 100, output: 16_384 } };
  using s = await scene({ weak: [cut, cut, fix], top: ["## Verdict\nACCEPT"] });
  const { result } = await s.run("task.md");
  expect([result.cause, await s.outcomes(result.steps[0])]).toEqual(["failed-budget", []]);
  await s.run("task.md");
  expect(s.model.requests.map(({ body }) => body.max_tokens)).toEqual([16_384, 16_384, 16_384, 16_384]);
});

test("one short file comes with no rules of form, and a folder with them", async () => {
  using one = await scene({ weak: [fix], strong: [] });
  await one.run("task.md");
  using many = await scene({ weak: [fix], strong: [] }, { files: folder });
  await many.run("task.md");
  expect(one.prompt(0)).not.toMatch(/SEARCH|SUGGEST/);
  expect(many.prompt(0)).toMatch(/SEARCH[^]*SUGGEST-ESCALATE/);
});

const FORMAT = "sed -i.bak 's/;$//' src/*.mjs && rm src/*.bak";
const conventions = (lines) => ({ "ANCHOR-CONVENTIONS.md": lines.join("\r\n"), "src/other.mjs": "1;\n" });

test("the format command's changes stay in the edited files only, and are undone with them", async () => {
  const files = conventions([`- **Format command:** \`${FORMAT}\``]);
  using passing = await scene({ weak: [fix] }, { files });
  expect([(await passing.run("task.md")).code, passing.status()]).toEqual([0, "M src/add.mjs"]);
  expect(passing.project.read("src/add.mjs")).toBe(FIXED.replace(";", ""));

  using failing = await scene({ weak: [miss(1), miss(2)] }, { files });
  expect([(await failing.run("task.md")).code, failing.status()]).toEqual([6, ""]);
});

test("what the lint command finds is asked for again, and then fails the attempt", async () => {
  const noisy = (n) => done(file("src/add.mjs", `${FIXED}// HACK ${n}\n`));
  using s = await scene({ weak: [noisy(1), noisy(2), fix] }, {
    files: conventions(["Lint command: `! grep -rn HACK src`"]),
  });
  const { code, result } = await s.run("task.md");
  expect([code, s.prompt(1)]).toEqual([0, expect.stringContaining("src/add.mjs:2:// HACK 1")]);
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ actual_verify_exit: 1, calls: 2 }, { passed: true }]);
});

test("a lint command that was red before the work blames no model", async () => {
  using s = await scene({ weak: [fix] }, { files: conventions(["- lint command: `no-such-linter`"]) });
  const { code, stderr } = await s.run("task.md");
  expect([code, stderr]).toEqual([0, expect.stringContaining("failed before the work too")]);
});

// The end of a run: the last check, the critic, and the one repair.
import { expect, test } from "vitest";
import { done, file, fix, FIX_STEP, FIXED, miss, plan, scene } from "./support.ts";

const ACCEPT = "## Verdict\nACCEPT";
const REVISE = `${file("src/add.mjs", "// by the critic\n")}## Findings\n- add has no comment\n\n## Verdict\nREVISE`;
const COMMENTED = `// The sum.\n${FIXED}`;
const mend = done(file("src/add.mjs", COMMENTED));
const statuses = ({ steps }) => steps.map(({ status }) => status);

test("with no critic role, the tier that did the work reviews it in a fresh context", async () => {
  using s = await scene({ weak: [miss(1), miss(2)], strong: [fix, ACCEPT] });
  const { result } = await s.run("task.md");
  expect([result.review.verdict, s.calls().at(-1)]).toEqual(["ACCEPT", "strong"]);
  expect(s.prompt(-1)).toMatch(/^You are the critic[^]*\+export const add = \(a, b\) => a \+ b/);
});

test("findings get one repair, which is reviewed and remembered", async () => {
  using s = await scene({ weak: [fix, mend], top: [REVISE, ACCEPT] });
  const { code, result } = await s.run("task.md");
  expect([code, statuses(result), s.project.read("src/add.mjs")]).toEqual([0, ["passed", "passed"], COMMENTED]);
  expect([s.prompt(2), s.prompt(3)]).toEqual([
    expect.stringContaining("no comment"),
    expect.stringContaining("+// The"),
  ]);

  const again = await s.run("task.md");
  expect([again.code, statuses(again.result), s.calls().length]).toEqual([0, ["passed-earlier", "passed-earlier"], 4]);
  expect(again.result.message).toContain("not every pass is proven");
});

test.each([
  ["breaks the check", [miss(1)], [REVISE], FIXED, "undone", 1],
  ["changes nothing", [fix], [REVISE], FIXED, "undone", 0],
  ["does not satisfy the critic", [mend], [REVISE, REVISE], COMMENTED, "passed", 0],
])("after a repair that %s, the run fails and no repeat asks again", async (_, repair, top, text, status, blamed) => {
  using s = await scene({ weak: [fix, ...repair, mend], top: [...top, ACCEPT] });
  const { code, result } = await s.run("task.md");
  expect([code, result.cause, statuses(result)]).toEqual([1, "failed-review", ["passed", status]]);
  expect(s.project.read("src/add.mjs")).toBe(text);
  expect((await s.outcomes(result.steps[1])).filter(({ failure }) => failure)).toHaveLength(blamed);

  const calls = s.calls().length;
  expect([(await s.run("task.md")).result.review.verdict, s.calls().length]).toEqual(["REVISE", calls]);
  s.project.write({ "src/add.mjs": `// Mine.\n${FIXED}` });
  expect((await s.run("task.md")).code).toBe(0);
});

test("--fresh does not have the same diff reviewed again", async () => {
  using s = await scene({ weak: [fix, fix], top: ["## Verdict\nESCALATE", ACCEPT] });
  await s.run("task.md");
  s.project.git("checkout", "src");
  expect([(await s.run("task.md", "--fresh")).code, s.calls()]).toEqual([6, ["weak", "top", "weak"]]);
});

test("a failed last check gets the repair", async () => {
  using s = await scene({ weak: [fix, mend] }, { files: { "plan.md": plan([FIX_STEP]) } });
  const { code } = await s.run("plan.md", "--verify", "grep -q 'The sum' src/add.mjs || { echo no comment; exit 1; }");
  expect([code, s.project.read("src/add.mjs")]).toEqual([0, COMMENTED]);
  expect(s.prompt(1)).toMatch(/The findings[^]*\nno comment/);
});

test.each([
  ["Looks good to me!"],
  [{ text: ACCEPT, finish: "length" }],
])("a review with no clear verdict does not sink the work, and the run says so: %#", async (reply) => {
  using s = await scene({ weak: [fix], top: [reply, REVISE] });
  for (const _run of ["first", "repeated"]) {
    const { code, stdout } = await s.project.anchor(["run", "task.md"]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("The work was not reviewed")]);
  }
});

test("ESCALATE stops for a person, with no repair", async () => {
  using s = await scene({ weak: [fix, mend], top: ["## Verdict\nESCALATE"] });
  expect([(await s.run("task.md")).code, s.calls()]).toEqual([6, ["weak", "top"]]);
});

test("a diff that does not fit the critic's window is not reviewed, and a critic that is down stops the run", async () => {
  using narrow = await scene({ weak: [fix], top: [] }, { fields: { top: { quirks: { max_context: 100 } } } });
  expect((await narrow.run("task.md")).result).toMatchObject({ exit_code: 0, review: { verdict: "skipped" } });
  using down = await scene({ weak: [fix], top: [{ status: 400, body: "No." }] });
  expect((await down.run("task.md")).result.cause).toBe("error");
});

// Kinds of reply that SmolLM2 360M and 1.7B gave, written again for this repository.
import { expect, test } from "vitest";
import { endsInRepetition } from "../../src/rules/loops/repetition.ts";
import { withFooter } from "../support/replies.ts";
import { fix, handoff, plan, scene, spec } from "./support.ts";

const promptOf = (index) => ({ body }) => body.messages[index].content;

async function firstFailure(reply, options = {}) {
  using s = await scene({ weak: [reply, reply, fix] }, options);
  const { code, result } = await s.run("task.md");
  expect(code).toBe(0);
  const [outcome] = await s.outcomes(result.steps[0]);
  return { ...outcome, first: s.prompt(0), retry: s.prompt(1) };
}

test("an echo of the prompt, with a slip in the file that it may only read, is no write to that file", async () => {
  const echo = (request) => promptOf(1)(request).replace("!== 5", "!== 6");
  expect(await firstFailure(echo)).toMatchObject({
    scope_verdict: "pass",
    standing: false,
    failure: expect.any(String),
  });
});

test("a handoff that follows a copy of the prompt reaches the next context", async () => {
  using s = await scene({ weak: [promptOf(1), handoff(), fix] });
  expect((await s.run("task.md")).code).toBe(0);
  expect(s.prompt(2)).toContain("kept the signature");
});

test("a recital of the instructions is no edit, and is not quoted back", async () => {
  const recital = (request) => promptOf(0)(request);
  const { reply_fault, retry } = await firstFailure(recital, { files: { "task.md": spec({ scope: ["src/"] }) } });
  expect([reply_fault, retry.split("You cannot run commands").length]).toEqual(["no-edit", 2]);
});

test("a footer alone is no edit, and the prompt ends on the goal", async () => {
  const { reply_fault, first } = await firstFailure(withFooter("`add` returns the sum."));
  expect([reply_fault, first.split("\n").at(-1)]).toEqual(["no-edit", "add returns the sum. Reply with the code."]);
});

const PASSAGE = "The files to read are `check.mjs` and `src/add.mjs`. The files to write are `add.mjs`.\n\n";

test.each([
  ["until Anchor's cap", { text: PASSAGE.repeat(9), finish: "length" }],
  ["with no end in sight", PASSAGE.repeat(200) + fix],
])("a reply that repeats itself %s is the model's loop", async (_, reply) => {
  const files = { "task.md": `## Budget\n- Output ceiling: 500\n\n${spec()}` };
  expect((await firstFailure(reply, { files })).reply_fault).toBe("loop");
});

test("code with many like lines is no repetition", () => {
  const rows = Array.from(
    { length: 200 },
    (_, row) => `expect(add(${row}, 0)).toBe(${row}); // adding zero changes nothing at all\n`,
  );
  expect(rows.map((_, end) => endsInRepetition(rows.slice(0, end).join(""), 600))).not.toContain(true);
});

test.each([
  [["Set it", "const input = '';", "true"], "no path"],
  [["Set it", "src/add.mjs", "const input = '';"], "no command here"],
])("a plan with code in its cells goes back to the planner, not to a person for approval", async (row, cause) => {
  using s = await scene({ weak: [], top: [plan([row]), plan([row])] });
  expect((await s.run("--goal", "Fix add")).result).toMatchObject({
    cause: "failed-plan",
    message: expect.stringContaining(cause),
  });
});

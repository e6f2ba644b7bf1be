import { expect, test } from "vitest";
import { file, fix, handoff, scene, spec } from "./support.ts";

const files = { "task.md": spec({ scope: ["src/"] }) };
const half = file("src/half.mjs", "// half\n");

test("a handoff is asked for at 80% of the window, and a fresh context finishes with only what is left", async () => {
  using s = await scene({ weak: [half + handoff(), fix] }, {
    files: { ...files, "src/big.txt": "word ".repeat(8200) },
    fields: { weak: { quirks: { max_context: 10_000 } } },
  });
  const { code, result } = await s.run("task.md");

  expect([code, s.status()]).toEqual([0, "M src/add.mjs\n?? src/half.mjs"]);
  expect(s.prompt(0)).toContain("BUDGET NOTICE");
  expect(s.prompt(1)).toMatch(/first half[^]*kept the signature[^]*Second half/);
  expect(s.prompt(1)).not.toMatch(/BUDGET NOTICE|word word/);
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ passed: true, calls: 2 }]);
});

test("history accumulates, and a third handoff goes back to the planner", async () => {
  using s = await scene({ weak: [half + handoff({ did: "part one" }), handoff({ did: "part two" }), handoff()] }, {
    files,
  });
  const { code, result } = await s.run("task.md");

  expect([code, result.cause, s.calls().length, s.status()]).toEqual([5, "failed-budget", 3, ""]);
  expect(s.prompt(2)).toMatch(/part one\n- part two/);
  expect(await s.outcomes(result.steps[0])).toEqual([]);
});

test("remaining work with no command is rejected, with its edits", async () => {
  const unchecked = half + handoff({ verify: "" });
  using s = await scene({ weak: [unchecked, unchecked, fix] }, { files });
  const { code, result } = await s.run("task.md");
  expect([code, s.status()]).toEqual([0, "M src/add.mjs"]);
  expect(s.prompt(1)).toContain('has no "Verify by:" command');
  expect(await s.outcomes(result.steps[0])).toMatchObject([{ reply_fault: "no-footer" }, { passed: true }]);
});

test("a scope that grew is refused", async () => {
  using s = await scene({ weak: [half + handoff({ files: "src/add.mjs, check.mjs" })] }, { files });
  const { code, result } = await s.run("task.md");
  expect([code, s.calls().length, s.status()]).toEqual([3, 1, ""]);
  expect(result.message).toContain("more scope: check.mjs");
});

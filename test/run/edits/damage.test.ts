// No byte is changed or dropped that the model did not mean to change.
import fc from "fast-check";
import { expect, test } from "vitest";
import { fenced } from "../../../src/base/fenced.ts";
import { Secrets } from "../../../src/rules/secrets/secrets.ts";
import { withFooter } from "../../support/replies.ts";
import { hunk, outcome, ticks } from "./support.ts";

/** Lines that look like the marks of a reply, or that a model is apt to retype wrongly. */
const TRICKY = [
  ...["```", "```", "```js", "````", "~~~", "  ```", "<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE", "<<<<<<< HEAD"],
  ...["<think>", "</think>", "</content>", "</file>", "<tool_call>", "</write_to_file>", ":start_line:3", "-------"],
  ...["## Result", "## How to verify", "## Deferred / concerns", "DELETE src/other.txt", "src/other.txt"],
  ...["// src/other.txt", "--- a/x.js", "+++ b/x.js", "@@ -1 +1 @@", "*** Begin Patch", "...", "...[truncated]"],
  ...["// ... rest of the code", "", "", "  ", "\f", "trailing  ", "$& $1", "“curly” –\u00A0", "a\u2028b", "\ttab"],
];
const file = fc.record({
  path: fc.constantFrom("src/a.md", "src/a.txt", "src/a.js", "src/a.py", "src/a"),
  mark: fc.constantFrom("", "\uFEFF"),
  lines: fc.array(
    fc.record({ tricky: fc.option(fc.constantFrom(...TRICKY), { freq: 3 }), end: fc.constantFrom("\n", "\n", "\r\n") }),
    { minLength: 3, maxLength: 14 },
  ),
  place: fc.nat(),
  isOpenEnded: fc.boolean(),
});

/** Each gives the reply in which `before` becomes `after`, which differ at `place`. */
const FORMS = {
  "a whole file": (path, _, after) => `${path}\n${fenced(`${after.join("\n")}\n`)}`,
  "a whole file in three backticks": (path, _, after) => `${path}\n'''\n${after.join("\n")}\n'''`,
  "a whole file less its trailing spaces": (path, _, after) =>
    `${path}\n${fenced(`${after.map((line) => line.trimEnd()).join("\n")}\n`)}`,
  "a block": (path, before, after, place) => `${path}\n'''\n${blockAround(before, after, place)}'''`,
  "a block with no fence": (path, before, after, place) => `${path}\n${blockAround(before, after, place)}`,
  "a diff": (path, before, after, place) => {
    const context = (from, to) => before.slice(Math.max(from, 0), to).map((line) => ` ${line}`);
    const lines = [
      ...context(place - 2, place),
      `-${before[place]}`,
      `+${after[place]}`,
      ...context(place + 1, place + 3),
    ];
    return fenced(`--- a/${path}\n+++ b/${path}\n@@ @@\n${lines.join("\n")}\n`, "diff");
  },
  "a tool call": (path, _, after) =>
    `<write_to_file>\n<path>${path}</path>\n<content>\n${after.join("\n")}\n</content>\n</write_to_file>`,
};

function blockAround(before, after, place) {
  return hunk(...[before, after].map((lines) => lines.slice(Math.max(place - 2, 0), place + 3).join("\n")));
}

test.each(Object.entries(FORMS))("%s changes the one line that was meant, or is refused", async (_, form) => {
  const runs = Number(process.env.RUNS ?? 300);
  let applied = 0;
  await fc.assert(
    fc.asyncProperty(file, fc.boolean(), async ({ path, mark, lines, place: anywhere, isOpenEnded }, hasFooter) => {
      const place = anywhere % lines.length;
      const before = lines.map(({ tricky }, index) => index === place || tricky === null ? `v${index} = 1` : tricky);
      const after = before.with(place, `v${place} = 2`);
      const textOf = (texts) => {
        const text = mark + texts.map((line, index) => line + lines[index].end).join("");
        return isOpenEnded && texts.at(-1) ? text.replace(/\r?\n$/, "") : text;
      };
      const reply = form(path, before, after, place) + (hasFooter ? `\n\n${withFooter("Done")}` : "");
      const result = await outcome(reply, { [path]: textOf(before), "src/other.txt": "other\n" });
      if (typeof result === "string" || Object.keys(result).length === 0) return;
      applied++;
      expect(result, reply).toStrictEqual({ [path]: textOf(after) });
    }),
    { seed: 17, numRuns: runs },
  );
  expect(applied / runs).toBeGreaterThan(0.75);
});

test.each([
  ["a.py", 'HELP = """\n```\nrun it\n```\n"""\nLIMIT = 1\n'],
  ["a.txt", "LIMIT = 1\n```\n\ncode\n```\nthe end\n"],
  ["a.md", "LIMIT = 1\n\n```\n\ncode\n```\n"],
  ["a.js", "LIMIT = 1\n/*\n```js\n*/\n"],
])("%s is not cut at a fence of its own", async (path, text) => {
  const meant = text.replace("= 1", "= 2");
  const reply = `${path}\n'''\n${meant}'''\n\n## Result\nDone\n## How to verify\n'''\nnpm test\n'''\n## Deferred\nNone`;
  expect(await outcome(reply, { [path]: text })).toEqual({ [path]: meant });
});

test("a file is not cut at a fence that the model adds to it", async () => {
  const [old, meant] = ['A = """\n"""\nB = 1\n', ticks("A = \"\"\"\n'''\nrun\n'''\n\"\"\"\nB = 1\n")];
  expect(await outcome(`a.py\n'''\n${meant}'''`, { "a.py": old })).toEqual({ "a.py": meant });
  expect(await outcome("src/n.md\n'''\nA\n'''\n\ncode\n'''\nB\n'''")).toContain("four backticks");
  expect(await outcome("src/n.md\n'''\nA\n'''\nTo see it:\n'''\ncat\n'''")).toEqual({ "src/n.md": "A\n" });
});

test.each(["...[truncated]", "[truncated]", "<snip>", "... (12 more lines)", "…", "line 2...[truncated]"])(
  "%j is not written in place of lines",
  async (mark) => {
    const lines = Array.from({ length: 12 }, (_, index) => `line ${index}`);
    const reply = lines.toSpliced(2, 3, mark).concat("a", "b", "c", "d").join("\n");
    expect(await outcome(`a.txt\n'''\n${reply}\n'''`, { "a.txt": lines.join("\n") })).toContain("leaves something out");
  },
);

const TABBED = "func a() {\n\tif x {\n\t\tf(1,\n\t\t  2)\n\t}\n\treturn\n}\n";
const DEEPER = "\tif y {\n\t\tif z {\n\t\t\treturn\n\t\t}\n\t}";

test.each([2, 4, 8])("a tab written as %i spaces is a tab", async (width) => {
  const spaced = (text) => text.replaceAll("\t", " ".repeat(width));
  const meant = TABBED.replace("\treturn", DEEPER);
  const replies = [
    `'''\n${spaced(meant)}'''`,
    hunk(spaced("\treturn"), spaced(DEEPER)),
    hunk("\treturn", spaced(DEEPER)),
  ];
  for (const reply of replies) {
    expect(await outcome(`a.go\n${reply}`, { "a.go": TABBED }), reply).toEqual({ "a.go": meant });
  }
});

test("a recipe gets its tab, a file of spaces gets none, and a string keeps its own", async () => {
  expect(await outcome("Makefile\n'''\na:\n    one\nb:\n    two\n'''", { Makefile: "a:\n\tone\n" }))
    .toEqual({ Makefile: "a:\n\tone\nb:\n\ttwo\n" });
  expect(await outcome(`a.py\n${hunk("\tg()", "\tif x:\n\t\tg()")}`, { "a.py": "def f():\n    g()\n" }))
    .toEqual({ "a.py": "def f():\n    if x:\n        g()\n" });
  const yaml = "\treturn `\na:\n    b: 1\n`";
  expect(await outcome(`a.go\n${hunk("\treturn", yaml)}`, { "a.go": TABBED }))
    .toEqual({ "a.go": TABBED.replace("\treturn", yaml) });
});

test("a reply that changes only white space means to", async () => {
  expect(await outcome("a.js\n'''\nif (a)\n  b;\n'''", { "a.js": "if (a) \n\tb;\r\n" }))
    .toEqual({ "a.js": "if (a)\n  b;\r\n" });
});

test("a lone carriage return stays, and so does a blank line that the search left out", async () => {
  expect(await outcome("a.txt\n'''\na\nb\nC\n'''", { "a.txt": "a\rb\nc\n" })).toEqual({ "a.txt": "a\rb\nC\n" });
  expect(await outcome(`a.txt\n${hunk("a\nb", "a\nB")}`, { "a.txt": "a \n\t\nb\n" })).toEqual({
    "a.txt": "a \n\t\nB\n",
  });
});

test("a file's own blank does not turn into a secret", async () => {
  const secrets = await Secrets.of(["hunter2hunter2"]);
  const text = "[redacted:1] stands for hunter2hunter2";
  expect([secrets.mask(text), secrets.unmask(secrets.mask(text))]).toEqual([
    "[redacted:1] stands for [redacted:2]",
    text,
  ]);
});

test("an underline is not taken for the divider", async () => {
  const files = { "a.rst": "Title\n=======\ntext\n" };
  expect(await outcome(`a.rst\n${hunk("Title\n=======", "Other\n=======")}`, files))
    .toEqual({ "a.rst": "Other\n=======\ntext\n" });
});

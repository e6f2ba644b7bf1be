import fc from "fast-check";
import { expect, test } from "vitest";
import { fenced } from "../../../src/base/fenced.ts";
import { extractFooter } from "../../../src/rules/footer.ts";
import { readEdits } from "../../../src/run/edits/read.ts";
import { withFooter } from "../../support/replies.ts";
import { ADD, hunk, knownFilesOf, outcome } from "./support.ts";

const { OLD, NEW, FILES } = ADD;
const LONG = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join("");

const FIX = hunk("  return a - b;", "  return a + b;");

test.each([
  "src/add.js",
  "src/add.js\n",
  "`src/add.js`:",
  "**src/add.js**",
  "**`src/add.js`** (updated)",
  "### 1. `src/add.js`",
  "File: src/add.js",
  "**File:** `src/add.js`",
  "## Updated file: src/add.js",
  "--- src/add.js ---",
  '<file path="src/add.js">',
  "[src/add.js](src/add.js)",
  "./src/add.js",
  "src\\add.js",
  "/home/me/app/src/add.js",
  "path/to/src/add.js",
  "add.js",
  "Here is the updated `src/add.js`:",
  "Here's the fixed version of src/add.js.",
  "### src/add.js\nThe sign was wrong.",
])("a whole file under %j", async (label) => {
  expect(await outcome(`${label}\n'''js\n${NEW}'''\n`)).toEqual({ "src/add.js": NEW });
});

test.each([
  `'''src/add.js\n${NEW}'''`,
  `'''js:src/add.js\n${NEW}'''`,
  `'''js title="src/add.js"\n${NEW}'''`,
  `'''js\n// src/add.js\n${NEW}'''`,
  `'''js\n// File: src/add.js\n${NEW}'''`,
  `'''\nsrc/add.js\n${NEW}'''`,
  `'''\nsrc/add.js\n'''\n'''js\n${NEW}'''`,
  `src/add.js\n'''js\n// src/add.js\n${NEW}'''`,
  `src/add.js\n~~~\n${NEW}~~~`,
  `src/add.js\r\n'''\r\n${NEW.replaceAll("\n", "\r\n")}'''\r\n`,
  `1. src/add.js\n${`'''js\n${NEW}'''`.replace(/^/gm, "   ")}`,
  `<think>\nsrc/other.js\n'''\ndraft\n</think>\nsrc/add.js\n'''\n${NEW}'''`,
  `src/other.js\n'''\ndraft\n'''\n</think>src/add.js\n'''\n${NEW}'''`,
  `src/add.js\n'''\n${OLD}'''\nbecomes\n\nsrc/add.js\n'''\n${NEW}'''`,
  `src/add.js\n'''\n  return a - b;\n'''\nis wrong.\n\nsrc/add.js\n'''\n${FIX}'''`,
  `src/add.js\n'''js\n${FIX}'''`,
  `'''js\nsrc/add.js\n${FIX}'''`,
  `src/add.js\n${FIX}`,
  `In \`src/add.js\`, change the sign:\n'''\n${FIX}'''`,
  `src/add.js\n'''\n${FIX.replace(">>>>>>> REPLACE", "=======")}'''`,
  `src/add.js\n${hunk("'''js\n  return a - b;\n'''", "'''js\n  return a + b;\n'''")}`,
  `src/add.js\n${hunk("return a - b;", "return a + b;")}`,
  `src/add.js\n${hunk("\treturn a - b;  \n\n}", "\treturn a + b;\n}")}`,
  `src/add.js\n${hunk("a - b", "a + b")}`,
  `src/add.js\n${hunk("a - b", "a * b")}\nand then\n${hunk("a * b", "a + b")}`,
  "'''diff\n--- a/src/add.js\n+++ b/src/add.js\n@@ -90,3 +7,9 @@\n function add(a, b) {\n-  return a - b;\n+  return a + b;\n }\n'''",
  "src/add.js\n'''diff\n-  return a - b;\n+  return a + b;\n'''",
  "*** Begin Patch\n*** Update File: src/add.js\n@@ function add\n-  return a - b;\n+  return a + b;\n*** End Patch",
])("the same edit as %j", async (reply) => {
  expect(await outcome(reply)).toEqual({ "src/add.js": NEW });
});

test("one file in scope needs no name", async () => {
  const reply = `'''javascript\n${NEW}'''\nRun:\n'''sh\nnpm test\n'''`;
  expect(await outcome(reply, { "src/add.js": OLD })).toEqual({ "src/add.js": NEW });
  expect(await outcome(`path/to/file.ext\n${reply}`, { "src/add.js": OLD })).toEqual({ "src/add.js": NEW });
  expect(await outcome(FIX, { "src/add.js": OLD })).toEqual({ "src/add.js": NEW });
  expect(await outcome(reply, { "src/add.js": OLD, "src/other.js": OLD })).toEqual({});
});

test.each([
  "Example\n'''js\nadd(1, 2)\n'''",
  "To test `src/add.js`, run:\n'''\nnpm test\n'''",
  "Here is the current `src/add.js`:\n'''js\nfunction add() {}\n'''",
  "## How to verify\nsrc/add.js\n'''bash\nnpm test\n'''",
  "2. Delete `src/add.js`\n3. Write it again",
  "Add the new function to `src/add.js`:\n'''js\nfunction sub() {}\n'''",
  "It currently has:\n'''js\n// src/add.js\n  return a - b;\n'''",
  "DELETE /users/1",
  "'''sql\nDELETE FROM users\n'''",
])("%j is no edit", async (reply) => {
  expect(await outcome(reply)).toEqual({});
});

test.each([
  "DELETE src/add.js",
  "**Delete:** `src/add.js`",
  "'''\nDELETE src/add.js\n'''",
  "src/add.js\n'''\nDELETE src/add.js\n'''",
  "'''diff\n--- a/src/add.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-function add(a, b) {\n'''",
])("%j deletes", async (reply) => {
  expect(await outcome(reply)).toStrictEqual({ "src/add.js": undefined });
});

test.each([
  "src/new.js\n'''\nx\n'''",
  "src/new.js\n<<<<<<< SEARCH\n=======\nx\n>>>>>>> REPLACE",
  "'''diff\n--- /dev/null\n+++ b/src/new.js\n@@ -0,0 +1 @@\n+x\n'''",
])("%j creates", async (reply) => {
  expect(await outcome(reply)).toEqual({ "src/new.js": "x\n" });
});

test.each([
  "# New\n\n'''sh\nnpm i\n'''\n\nMore.\n",
  "# New\n\n'''\nnpm i\n'''\n\n## Result\n\n'''\n5\n'''\n",
  "<!-- kept -->\n<think>\n</think>\n",
])("a document keeps its own fences, and the footer is found after it: %j", async (text) => {
  const [document, fence] = [text.replaceAll("'''", "```"), "```"];
  const reply = `README.md\n${fence}\n${document}${fence}\nsrc/add.js\n${fence}\n${NEW}${fence}\n\n${
    withFooter("Done")
  }`;
  expect(await outcome(reply)).toEqual({ "README.md": document, "src/add.js": NEW });
  expect(extractFooter(readEdits(reply, knownFilesOf(FILES)).prose).footer.result).toBe("Done");
});

test.each([
  "// ... rest of the code",
  "# ... existing code ...",
  "/* other functions remain the same */",
  "<!-- rest of file unchanged -->",
  "// (unchanged)",
  "{/* ...previous content */}",
  "// ...",
  "[... omitted for brevity]",
  "...[truncated]",
  "  const sum = a +... [120 characters truncated]",
  "... lines 10-90 not shown ...",
])("%j is elided code", async (line) => {
  expect(await outcome(`src/add.js\n'''\n${NEW.replace("}", `${line}\n}`)}'''`)).toContain("leaves something out");
  expect(await outcome(`src/add.js\n${hunk("}", `}\n${line}`)}`)).toContain("leaves something out");
});

test.each([
  "const { a, ...rest } = b;",
  "  ...rest,",
  "// Other callers rely on the order.",
  "// The rest of the bytes are padding.",
  "// Loading...",
  "    ...",
  "[...existing, item]",
  "(...rest) => rest",
  "[first, ...rest, ...other]",
])("%j is not", async (line) => {
  expect(await outcome(`src/add.js\n'''\n${NEW}${line}\n'''`)).toEqual({ "src/add.js": `${NEW}${line}\n` });
});

test.each([
  ["src/long.js\n'''\nline 7 changed\n'''", "only a part"],
  ["src/long.js\n'''\nline 7\n'''", "only a part"],
  ["src/add.js\n'''\n'''", "only a part"],
  [`src/add.js\n'''\n${NEW}`, "never ends"],
  [`src/long.js\n${hunk("line", "x")}`, "several places"],
  [`src/add.js\n${hunk("absent", "x")}`, "is not in"],
  [`src/add.js\n${hunk("", "x")}`, "is empty"],
  [`src/add.js\n${hunk("}", "a\n=======\nb")}`, "exactly one"],
  [FIX, "names no file"],
  ["src/add.js\nold\n=======\nnew\n>>>>>>> REPLACE", "has no"],
])("%j is refused", async (reply, fault) => {
  expect(await outcome(reply, { ...FILES, "src/long.js": LONG })).toContain(fault);
});

test("a file may shrink when its code moves, or when it is deleted first", async () => {
  const files = { "src/long.js": LONG };
  const small = "src/long.js\n'''\nsmall\n'''\n";
  expect(await outcome(`DELETE src/long.js\n${small}`, files)).toEqual({ "src/long.js": "small\n" });
  expect(await outcome(`${small}src/moved.js\n'''\n${LONG}'''`, files)).toEqual({
    "src/long.js": "small\n",
    "src/moved.js": LONG,
  });
});

test("line ends, a byte order mark and a missing last newline are kept", async () => {
  const windows = (text) => `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`;
  for (const reply of [`src/add.js\n'''\n${NEW}'''`, `src/add.js\n${FIX}`]) {
    expect(await outcome(reply, { "src/add.js": windows(OLD) })).toEqual({ "src/add.js": windows(NEW) });
  }
  expect(await outcome(`src/a\n${hunk("b", "$&")}`, { "src/a": "a\nb\nc\r\n" })).toEqual({ "src/a": "a\n$&\nc\r\n" });
});

test("any new file comes out as it went in, given a fence that it cannot close", async () => {
  const line = fc.oneof(
    fc.stringMatching(/^[ \ta-z{}<>`#*|-]{0,20}$/),
    fc.constantFrom("```", "```js", "## Result", "</think>"),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(line, { minLength: 1 }),
      fc.constantFrom("src/new.js", "src/new.md"),
      async (lines, path) => {
        const text = `start\n${lines.join("\n")}\n`;
        expect(await outcome(`${path}\n${fenced(text)}\n`)).toEqual({ [path]: text });
      },
    ),
    { seed: 5, numRuns: 1000 },
  );
});

test.each([
  "```\n",
  "a.md\n```\nx\n",
  "`",
  " ",
  "*",
  "<<<<<<< SEARCH\n",
  "</think>",
  "</think>\n",
  "src/add.js\n```\nx\n```\n",
  "DELETE src/add.js\n",
  "@@ \n-a\n",
  "<edit></edit>\n",
])("a model stuck on %j is read to the end", async (piece) => {
  const babble = piece.repeat(400_000 / piece.length);
  for (const reply of [babble, `README.md\n'''\n${babble}\n'''`, `src/add.js\n'''diff\n${babble}\n'''`]) {
    expect(await outcome(reply)).toBeDefined();
  }
});

test.each(["文件：src/add.js", "src/add.js：", "**Файл:** `src/add.js`"])(
  "the label %j names the file",
  async (label) => {
    expect(await outcome(`${label}\n'''js\n${NEW}'''`)).toEqual({ "src/add.js": NEW });
  },
);

test.each(["其余代码保持不变", "остальной код без изменений", "(no changes below)", "[snip]", "... 20 to 29 ..."])(
  "the comment %j is an elision only in the place of lines that are gone",
  async (comment) => {
    const write = (text) => outcome(`a.js\n'''\n${text}// ${comment}\n'''`, { "a.js": LONG });
    expect(await write(LONG.slice(0, LONG.indexOf("line 20")))).toContain("leaves something out");
    expect(await write(LONG)).toEqual({ "a.js": `${LONG}// ${comment}\n` });
  },
);

test("a file in two parts is not taken for its second part", async () => {
  expect(await outcome("src/new.js\n'''\na\n'''\nsrc/new.js (continued)\n'''\nb\n'''")).toContain("several parts");
});

test("code and deletions in the footer are no edits, unless the footer came first", async () => {
  const edit = `src/add.js\n'''\n${NEW}'''\n`;
  const footer = "## Result\ndone\n## How to verify\nnpm test\n## Deferred / concerns\n";
  expect(await outcome(`${edit}${footer}- DELETE README.md\n\ntry.js\n'''\nadd(1, 2)\n'''`)).toEqual({
    "src/add.js": NEW,
  });
  expect(await outcome(`${footer}none\n\n${edit}`)).toEqual({ "src/add.js": NEW });
});

test("a file that is shown as unchanged is no edit", async () => {
  expect(await outcome("**test/add.test.js** (unchanged)\n'''js\n// no changes\n'''")).toEqual({});
});

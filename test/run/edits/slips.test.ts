// Replies that hold the right edit in a form that was not asked for.
import { expect, test } from "vitest";
import { extractFooter } from "../../../src/rules/footer.ts";
import { readEdits } from "../../../src/run/edits/read.ts";
import { withFooter } from "../../support/replies.ts";
import { hunk, knownFilesOf, outcome, ticks } from "./support.ts";

const OLD = `function greet(name) {
  const text = 'Hello – ' + name;
  log(text);
  if (name.length < 2) {
    return null;
  }
  return text;
}

function part(name) {
  log(name);
  return null;
}
`;
const NEW = OLD.replace("+ name", "+ name.trim()");
const FILES = { "src/a.js": OLD, "src/b.js": "b\n" };
const [WAS, NOW] = [OLD, NEW].map((text) => text.split("\n")[1]);
const FIX = hunk(WAS, NOW);
const drifted = (line) => line.replaceAll("'", '"').replace("–", "-");
const block = (search, replacement) => `src/a.js\n'''\n${hunk(search, replacement)}'''\n`;
const parameters = (open, values) =>
  Object.entries(values).map(([name, value]) => `<parameter${open(name)}>\n${value}\n</parameter>\n`).join("");
const EDIT = { file_path: "src/a.js", old_string: WAS, new_string: NOW };

test.each([
  ["the same block twice", block(WAS, NOW) + block(WAS, NOW)],
  ["a block, then its diff", `${block(WAS, NOW)}'''diff\n-${WAS}\n+${NOW}\n'''`],
  ["the file, then a block that sums it up", `src/a.js\n'''\n${NEW}'''\n${block(WAS, NOW)}`],
  ["a wrong block, then the file", `${block("absent", "x")}src/a.js\n'''\n${NEW}'''`],
  ["other quotes and dashes", block(drifted(WAS), drifted(NOW))],
  ["curly quotes", block(...[WAS, NOW].map((line) => line.replace("'", "‘").replace("'", "’")))],
  ["other spacing", block(`${WAS}\n  log( text );`, `${NOW}\n  log( text );`)],
  ["indentation lost in the search only", block(WAS.trim(), NOW)],
  ["a gap in both halves", block(`${WAS}\n  ...\n  return text;`, `${NOW}\n  // ...\n  return text;`)],
  ["gaps at the ends", block(`...\n${WAS}\n// ... rest of the function`, `...\n${NOW}\n// ... rest of the function`)],
  ["a gap for the old body", block("function greet(name) {\n  ...\n}", NEW.split("\n\n")[0])],
  ["a start line", block(`:start_line:2\n-------\n${WAS}`, NOW)],
  ["a wrong start line", block(`:start_line:40\n:end_line:41\n-------\n${WAS}`, NOW)],
  ["line numbers", block(`2 | ${WAS}`, `2 | ${NOW}`)],
  ["a fence that is opened twice", `'''js\nsrc/a.js\n'''js\n${NEW}'''\n\nThen:\n\n'''js\n$ npm test\n'''`],
  ["write_to_file", `<write_to_file>\n<path>src/a.js</path>\n<content>\n${NEW}</content>\n</write_to_file>`],
  ["replace_in_file", `<replace_in_file>\n<path>src/a.js</path>\n<diff>\n${FIX}</diff>\n</replace_in_file>`],
  ["a call in a fence", `'''xml\n<apply_diff>\n<path>src/a.js</path>\n<diff>\n${FIX}</diff>\n</apply_diff>\n'''`],
  ["a file tag", `<file path="src/a.js">\n${NEW}</file>`],
  ["escaped XML", `<write_file path="src/a.js">\n${NEW.replace("<", "&lt;")}</write_file>`],
  ["Qwen's call", `<tool_call>\n<function=edit>\n${parameters((name) => `=${name}`, EDIT)}</function>\n</tool_call>`],
  ["Hermes' call", `<tool_call>${JSON.stringify({ name: "Edit", arguments: EDIT })}</tool_call>`],
  ["a call as JSON", `'''json\n${JSON.stringify({ name: "edit_file", arguments: EDIT })}\n'''`],
  ["an invoke tag", `<invoke name="Edit">\n${parameters((name) => ` name="${name}"`, EDIT)}</invoke>`],
  [
    "a search that starts and ends inside lines",
    `<edit><path>src/a.js</path><old_str>name;\n  log</old_str><new_str>name.trim();\n  log</new_str></edit>`,
  ],
])("%s", async (_, reply) => {
  for (const whole of [reply, `I will fix it.\n\n${reply}\n\n${withFooter("Done")}`]) {
    expect(await outcome(whole, FILES)).toEqual({ "src/a.js": NEW });
  }
});

test.each([
  `''''markdown\nsrc/a.js\n'''js\n${NEW}'''\n\nFOOTER\n''''`.replaceAll("''''", "````"),
  `'''markdown\nsrc/a.js\n'''js\n${NEW}'''\n\nFOOTER\n'''`,
  `'''\nsrc/a.js\n'''\n${NEW}'''\n\nFOOTER\n'''`,
  `'''\nsrc/a.js\n${NEW}\nFOOTER\n'''`,
  `'''text\nsrc/a.js\n${FIX}\nFOOTER\n'''`,
  `src/a.js\n'''js\n${NEW}\nFOOTER\n'''`,
])("the whole reply in one fence: %j", async (form) => {
  const reply = form.replace("FOOTER", withFooter("Done"));
  expect(await outcome(reply, FILES)).toEqual({ "src/a.js": NEW });
  expect(extractFooter(readEdits(ticks(reply), knownFilesOf(FILES)).prose).footer.result).toBe("Done");
});

test("an insertion that is written twice is made once", async () => {
  const twice = block("  log(text);", "  log(text);\n  log(1);").repeat(2);
  expect(await outcome(twice, FILES)).toEqual({ "src/a.js": OLD.replace("log(text);", "log(text);\n  log(1);") });
});

test("of several places, an exact line or the lines shown pick one", async () => {
  const second = { "src/a.js": OLD.replace("\n  return null", "\n  return 0") };
  const at = (line) => block(`:start_line:${line}\n-------\nreturn null;`, "return 0;");
  expect(await outcome(at(12), FILES)).toEqual(second);
  expect(await outcome(block("  log(text);", "") + at(12), FILES)).toEqual({
    "src/a.js": second["src/a.js"].replace("  log(text);", ""),
  });
  expect(await outcome(at(11), FILES)).toContain("several places (lines 5, 12)");
  expect(await outcome(block("return null;", "return 0;"), FILES, { "src/a.js": [{ from: 10, to: 13 }] }))
    .toEqual(second);
});

test("a search that is not there is answered with the nearest lines", async () => {
  const fault = await outcome(block("  log(txt);\n  if (name.size < 2) {", "x"), FILES);
  expect(fault).toContain("start at line 3. Copy them exactly:\n```\n  log(text);\n  if (name.length < 2) {\n```");
});

test.each([
  [block("function greet(name) {\n  ...", "function greet(name, loud) {"), "leaves lines out"],
  [block("ext = 'Hello", "x"), "is not in"],
  [`${block(WAS, NOW)}<tool_call>{"name": "edit", "arguments": {</tool_call>`, "cannot be read"],
  ["<write_to_file>\n<path>src/a.js</path>\n<content>\nfunction", "never ends"],
])("%j has no one meaning", async (reply, fault) => {
  expect(await outcome(reply, FILES)).toContain(fault);
});

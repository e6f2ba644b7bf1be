import fc from "fast-check";
import { expect, test } from "vitest";
import { outcome } from "../run/edits/support.ts";
import { FUZZ, soupOf } from "./support.ts";

const PYTHON = [
  "import os\n",
  "def a(x):\n",
  "class A:\n",
  "    def b(self):\n",
  "    return 1\n",
  "        pass\n",
  "@d\n",
];
const JAVASCRIPT = [
  'import { a } from "x";\n',
  "function a() {\n",
  "class A {\n",
  "  b() {\n",
  "  }\n",
  "}\n",
  "x = 1;\n",
];
const MARKS = [
  ...["```\n", "```py\n", "````\n", "<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE\n", ":start_line:1\n", "...\n"],
  ...["# ... rest of the code\n", "@@ -1 +1 @@\n", "-", "+", "\t", "\n", "1 | ", "## Result\n", "DELETE a.py\n"],
  ...["<write_to_file>\n", "<path>a.py</path>", "<content>", "</content>", "</write_to_file>\n", "</think>\n"],
  ...['{"name":"edit","arguments":{"old_string":"1","new_string":"', '","replace_all":{"toString":0}}}', '"}}'],
];
const FRAMES = [
  (code) => code,
  (code) => `\`\`\`\n${code}\n\`\`\``,
  (code, path) => `${path}\n\`\`\`\n${code}\n\`\`\``,
  (code, path) => `${path}\n\`\`\`diff\n${code}\n\`\`\``,
  (code, path, other) => `${path}\n<<<<<<< SEARCH\n${other}\n=======\n${code}\n>>>>>>> REPLACE`,
];

test.each([["a.py", PYTHON], ["a.js", JAVASCRIPT]])("any reply to any %s is applied or refused", async (path, code) => {
  const some = (pieces, maxLength) => fc.string({ unit: fc.constantFrom(...pieces), maxLength });
  const reply = fc.oneof(some(code, 6), some([...code, ...MARKS], 6), soupOf(...code, ...MARKS));
  await fc.assert(
    fc.asyncProperty(
      some([...code, "\n"], 12),
      reply,
      some([...code, "...\n", "\n", "1"], 3),
      fc.constantFrom(...FRAMES),
      async (file, text, other, frame) => {
        const result = await outcome(frame(text, path, other), { [path]: file });
        const written = typeof result === "string" ? [result] : Object.values(result).map((each) => each ?? "");
        expect(written.filter((each) => !each.isWellFormed() || /\0|undefined/.test(each))).toEqual([]);
      },
    ),
    FUZZ,
  );
});

const DEFINITIONS = {
  "a.py": (name, value) => `def ${name}(x):\n    y = ${value}\n    return y\n`,
  "a.ts": (name, value) => `/** Of ${name}. */\nexport const ${name} = (x: number) => {\n  return ${value};\n};\n`,
  "a.go": (name, value) => `func ${name}() int {\n\treturn ${value}\n}\n`,
  "a.rs": (name, value) => `#[inline]\npub fn ${name}() -> u8 {\n    ${value}\n}\n`,
};

test("any changed functions, in any order, replace themselves and nothing else", async () => {
  const names = ["one", "two", "three", "four", "five"];
  const changed = fc.shuffledSubarray(names, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(DEFINITIONS)),
      changed,
      fc.boolean(),
      fc.constantFrom("\n", "\r\n"),
      async (path, some, isNamed, end) => {
        const define = DEFINITIONS[path];
        const fileWith = (fixed) =>
          names.map((name) => define(name, Number(fixed.includes(name)))).join("\n").replaceAll("\n", end);
        const reply = `${isNamed ? path : ""}\n'''\n${some.map((name) => define(name, 1)).join("\n")}'''`;
        expect(await outcome(reply, { [path]: fileWith([]) })).toEqual({ [path]: fileWith(some) });
      },
    ),
    FUZZ,
  );
});

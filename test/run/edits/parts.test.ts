// Replies that hold only the definitions which changed.
import { expect, test } from "vitest";
import { withFooter } from "../../support/replies.ts";
import { outcome } from "./support.ts";

const HEAD = "from typing import List\n\n\ndef double(x):\n    return 2 * x\n\n\n";
const STUB = "def total(xs: List[int]) -> int:\n    raise NotImplementedError\n";
const TOTAL = "def total(xs: List[int]) -> int:\n    return sum(xs)\n";
const PYTHON = { "sums.py": HEAD + STUB };
const py = (code) => `'''python\n${code}'''\n`;

test.each([
  py(TOTAL),
  `'''\n${TOTAL}'''`,
  `'''Python\n${TOTAL}'''`,
  `sums.py\n${py(TOTAL)}`,
  `Here is the function that gives the output:\n${py(TOTAL)}`,
  TOTAL,
  `Sure. This does it:\n\n${TOTAL}\nIt uses the built-in sum.`,
  `sums.py\n${TOTAL}\n${withFooter("Done")}`,
  py(`from typing import List\n\n${TOTAL}`),
  py(`# ... existing code ...\n\n${TOTAL}\n# ... rest of the file\n`),
  py(`${TOTAL}\n# Example usage\nxs = [1, 2]\nprint(total(xs))\n`),
  py(`${TOTAL}\nif __name__ == "__main__":\n    print(total([1]))\n`),
  py(`${TOTAL}\n${withFooter("Done")}\n`),
  `${py(TOTAL)}Then:\n${py("print(total([1, 2]))\n")}'''\n3\n'''\n'''bash\npython sums.py\n'''`,
  `${py(TOTAL)}'''\npython3 -m unittest\n'''\n`,
  `${py(TOTAL)}Output\n'''\n3\n'''\n`,
  `${py(TOTAL)}${py("from sums import total\n\ndef test_total():\n    assert total([]) == 0\n")}`,
  `sums.py\n${py(TOTAL)}Here is how to use \`sums.py\`:\n${py("total([1])\n")}`,
  `${py(STUB)}becomes\n${py(TOTAL)}`,
  `${py(TOTAL.replace("sum", "max"))}No, rather:\n${py(TOTAL)}`,
  `${py(TOTAL)}${py(TOTAL)}`,
])("only the function changes, given %j", async (reply) => {
  expect(await outcome(reply, PYTHON)).toEqual({ "sums.py": HEAD + TOTAL });
});

test("new imports and helpers come with it", async () => {
  const helper = "def rounded(x):\n    return math.floor(x)\n";
  const code = TOTAL.replace("sum(xs)", "rounded(sum(xs))");
  const expected = { "sums.py": `${HEAD.replace("\n", "\nimport math\n")}${helper}\n\n${code}` };
  expect(await outcome(py(`import math\n\n${helper}\n${code}`), PYTHON)).toEqual(expected);
  expect(await outcome(`${py(`import math\n\n${code}`)}with\n${py(helper)}`, PYTHON)).toEqual({
    "sums.py": `${HEAD.replace("\n", "\nimport math\n")}${code}\n\n${helper}`,
  });
  expect(await outcome(py(`import math\nimport os\n${TOTAL}`), { "sums.py": STUB })).toEqual({
    "sums.py": `import math\nimport os\n${TOTAL}`,
  });
});

test("an import that the reply uses stays, even where it repeats all the rest", async () => {
  const reply = `sums.py\n${py(HEAD.replace(/^.*\n+/, "") + TOTAL)}`;
  expect(await outcome(reply, PYTHON)).toEqual({ "sums.py": HEAD + TOTAL });
});

test.each([
  py("print(total([1, 2]))\n"),
  py("import sums\n\nclass Check(unittest.TestCase):\n    pass\n"),
  "'''\n3\n'''",
  py(STUB),
  "The function total adds them up.",
  "The\nfunction total is right as it is",
  `BLOCKED: the test is wrong. It wants this:\n${py(TOTAL)}`,
])("%j is no edit", async (reply) => {
  expect(await outcome(reply, PYTHON)).toEqual({});
});

const [ADD, SUB, MUL] = ["add", "sub", "mul"].map((name) => `export function ${name}(a, b) {\n  return a;\n}\n`);
const FIXED = ADD.replace("return a", "return a + b");
const js = (code) => `m.js\n'''js\n${code}'''\n`;

test.each([
  ["is kept when only the changed one is written", js(FIXED), [FIXED, SUB, MUL]],
  ["is kept, and so is a forgotten export", js(FIXED.replace("export ", "")), [FIXED, SUB, MUL]],
  ["is kept beside a new one", js(ADD.replace("add", "div")), [ADD, SUB, MUL, ADD.replace("add", "div")]],
  ["is kept when only a call to it is removed", `${js(FIXED)}I removed the calls to \`sub\` and \`mul\`.`, [
    FIXED,
    SUB,
    MUL,
  ]],
  ["goes when the rest is repeated", js(`${FIXED}\n${MUL}`), [FIXED, MUL]],
  ["goes when the reply says so", `${js(FIXED)}I removed \`sub\` and \`mul\`.`, [FIXED]],
])("a function that a reply leaves out %s", async (_, reply, expected) => {
  expect(await outcome(reply, { "m.js": [ADD, SUB, MUL].join("\n") })).toEqual({ "m.js": expected.join("\n") });
});

test("a function whose only change is the level of one line is an edit", async () => {
  const loop = (indent) => `def total(xs):\n    for x in xs:\n        n += x\n${indent}return n\n`;
  expect(await outcome(py(loop("    ")), { "sums.py": HEAD + loop("        ") })).toEqual({
    "sums.py": HEAD + loop("    "),
  });
});

test.each([
  [
    "a.py",
    `import io\nimport os\n\n\n${TOTAL}\n\ndef f():\n    io.a()\n`,
    `import os\n\n\n${TOTAL}\n\ndef f():\n    import io\n    io.a()\n`,
  ],
  ["a.py", `import io\n${TOTAL}def f():\n    io.a()\n`, `${TOTAL}def f(x):\n    x.io.a()\n`],
  [
    "a.js",
    'const a = require("a");\nconst b = 1;\nmodule.exports = b;\n',
    'import a from "a";\nconst b = 2;\nexport default b;\n',
  ],
  ["a.js", "function a() {\n  b(;\n}}\nc();\n", "function a() {\n  b();\n}\nc(1);\n"],
])("a whole %s does not get back what it dropped", async (path, old, meant) => {
  expect(await outcome(`${path}\n'''\n${meant}'''`, { [path]: old })).toEqual({ [path]: meant });
});

test("a docstring that the reply leaves out stays, unless nothing else differs", async () => {
  const documented = (code) => `from typing import List\n\n${code.replace("\n", '\n    """Add\n    them up."""\n')}`;
  for (const reply of [py(TOTAL), `sums.py\n${py(`from typing import List\n\n${TOTAL}`)}`]) {
    expect(await outcome(reply, { "sums.py": documented(STUB) })).toEqual({ "sums.py": documented(TOTAL) });
    expect(await outcome(reply, { "sums.py": documented(TOTAL) })).toEqual({
      "sums.py": `from typing import List\n\n${TOTAL}`,
    });
  }
});

test("a class that is named only to place a method keeps its base", async () => {
  const file = (value) =>
    `class A(B):\n    def one(self):\n        return ${value}\n\n    def two(self):\n        pass\n`;
  expect(await outcome(py("class A:\n    def one(self):\n        return 1\n"), { "a.py": file(0) })).toEqual({
    "a.py": file(1),
  });
});

test("a part that does not parse erases nothing", async () => {
  const slip = TOTAL.replace("sum(xs)", "sum(xs) +* 1");
  expect(await outcome(py(slip), PYTHON)).toEqual({ "sums.py": HEAD + slip });
  expect(await outcome(py("def total(xs:\n    return [sum(xs\n"), PYTHON)).toContain("syntax error");
});

test("a new file takes the fence that defines something", async () => {
  expect(await outcome(py(TOTAL) + py("print(total([]))\n"), { "sums.py": undefined })).toEqual({ "sums.py": TOTAL });
});

test("with no grammar, code with no path drops no definition", async () => {
  const files = { "a.sh": "one() {\n  :\n}\ntwo() {\n  :\n}\nthree() {\n  :\n}\n" };
  expect(await outcome("'''\none() {\n  1\n}\ntwo() {\n  2\n}\n'''", files)).toContain("only a part");
});

test("with several files, code with no path goes to the one that defines it", async () => {
  expect(await outcome(`'''js\n${FIXED}'''`, { "m.js": ADD, "n.js": SUB })).toEqual({ "m.js": FIXED });
});

const CLASSES = {
  "a.py": [
    "import os\n\n\nclass A:\n    size = 1\n\n    def one(self):\n        return 1\n\n    @cache\n",
    "    def two(self):\n        return 0\n",
    "\n    def three(self):\n        return 3\n",
    "class A:\n",
    "",
  ],
  "a.ts": [
    "export class A {\n  one() {\n    return 1;\n  }\n\n  /** Two. */\n",
    "  two(): number {\n    return 0;\n  }\n",
    "}\n\nexport default A;\n",
    "export class A {\n",
    "}\n",
  ],
  "a.rs": [
    "struct A;\n\nimpl A {\n    fn one(&self) -> u8 {\n        1\n    }\n\n",
    "    pub fn two(&self) -> u8 {\n        0\n    }\n",
    "}\n",
    "impl A {\n",
    "}\n",
  ],
  "a.go": [
    "package a\n\nfunc (b *B) Two() int {\n\treturn 5\n}\n\n",
    "func (a *A) Two() int {\n\treturn 0\n}\n",
    "\nvar x = 1\n",
    "",
    "",
  ],
  "A.java": [
    "class A {\n    int one() {\n        return 1;\n    }\n\n",
    "    int two() {\n        return 0;\n    }\n",
    "}\n",
    "",
    "",
  ],
};

test.each(Object.entries(CLASSES))("only a method of %s", async (path, [above, method, below, opening, closing]) => {
  const fixed = method.replace("0", "2");
  const dedented = fixed.replaceAll(new RegExp(`^${/^ */.exec(fixed)[0]}`, "gm"), "");
  for (const code of [fixed, dedented, opening + fixed + closing, fixed.replaceAll("\t", "    ")]) {
    for (const label of ["", `${path}\n`]) {
      expect(await outcome(`${label}'''\n${code}'''`, { [path]: above + method + below }), label + code).toEqual({
        [path]: above + fixed + below,
      });
    }
  }
});

test("a method that two classes have is asked for again", async () => {
  const type = (name) => `class ${name}:\n    def run(self):\n        return 0\n`;
  expect(await outcome(py("def run(self):\n    return 1\n"), { "a.py": type("A") + type("B") })).toContain("unclear");
});

test.each([
  ["m.js", 'import { a } from "x";', "import { a } from 'x'", 'import { a } from "x";'],
  ["m.js", 'import { a } from "x";', 'import { a, b } from "x";', 'import { a, b } from "x";'],
  [
    "m.js",
    'import { a, c } from "x";',
    'import { a, b } from "x";',
    'import { a, c } from "x";\nimport { b } from "x";',
  ],
  ["m.py", "from math import sqrt", "import math", "from math import sqrt\nimport math"],
  ["m.py", "from a import b, c", "from a import d, b", "from a import b, c\nfrom a import d"],
  ["m.go", 'import (\n\t"a"\n\t"b"\n)', 'import (\n\t"a"\n\t"c"\n)', 'import (\n\t"a"\n\t"b"\n)\nimport (\n\t"c"\n)'],
  ["m.rs", "use std::{fmt, io};", "use std::{env, fmt};", "use std::{fmt, io};\nuse std::{env};"],
])("in %s, %j and %j bind each name once", async (path, old, added, expected) => {
  const define = (name, value) =>
    path === "m.py"
      ? `def ${name}():\n    g(${value})\n`
      : `${{ "m.js": "function", "m.go": "func", "m.rs": "fn" }[path]} ${name}() {\n\tg(${value})\n}\n`;
  const file = (imports, value) => `${imports}\n\n${define("one", value)}\n${define("two", 0)}`;
  expect(await outcome(`'''\n${added}\n\n${define("one", 1)}'''`, { [path]: file(old, 0) })).toEqual({
    [path]: file(expected, 1),
  });
});

test("a reply to an excerpt never drops a line that was not shown", async () => {
  const files = { "m.js": [ADD, SUB, MUL].join("\n") };
  const shown = (to) => ({ "m.js": [{ from: 1, to }] });
  const kept = { "m.js": [FIXED, SUB, MUL].join("\n") };
  expect(await outcome(js(`${FIXED}\n${SUB}`), files, shown(7))).toEqual(kept);
  expect(await outcome(js(`${FIXED}... lines 4-11 not shown ...\n`), files, shown(3))).toEqual(kept);
  expect(await outcome(js(FIXED), files, shown(2))).toContain("not seen all");
  expect(await outcome(`DELETE m.js\n${js(FIXED)}`, files, shown(3))).toContain("only parts");
  expect(await outcome("a.txt\n'''\nA\nb\n'''", { "a.txt": "a\nb\nc\n" }, { "a.txt": [{ from: 1, to: 2 }] }))
    .toContain("only parts");
});

test.each([
  py("def total(xs):\n    # ... same as before\n    return sum(xs)\n"),
  py("def total(xs: List[int]) -> int:\n    xs = list(xs)\n    # ... rest of the function\n"),
  `sums.py\n${py("    return sum(xs)\n")}`,
  `sums.py\n${py("return sum(xs)\n")}`,
])("%j would lose lines", async (reply) => {
  expect(await outcome(reply, PYTHON)).toMatch(/leaves something out|only a part/);
});

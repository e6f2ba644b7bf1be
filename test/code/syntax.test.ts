import { describe, expect, test } from "vitest";
import { definitionsOf, withMembers } from "../../src/code/definitions.ts";
import { newSyntaxError } from "../../src/code/syntax-error.ts";

async function outline(path, ...lines) {
  const found = withMembers(await definitionsOf(path, lines.join("\n") + "\n"));
  return found.map(({ names, from, to }) => `${names.join(".")} ${from}-${to}`);
}

describe("definitions", () => {
  test("in TypeScript", async () => {
    expect(
      await outline(
        "a.ts",
        "export class Stack<T> {",
        "  @logged",
        "  push(item: T) { const local = 1; }",
        "}",
        "export const pop = () => {",
        "  function inner() {}",
        "};",
        "interface Shape { size: number }",
      ),
    ).toEqual(["Stack 1-4", "Stack.push 2-3", "pop 5-7", "Shape 8-8"]);
  });

  test("in JavaScript, with tests by their titles", async () => {
    expect(
      await outline(
        "a.cjs",
        'const fs = require("fs");',
        "exports.parse = function () {};",
        'describe("a stack", () => {',
        '  it.each([1])("pops %d", () => {});',
        "});",
      ),
    ).toEqual(["parse 2-2", "a stack 3-5", "a stack.pops %d 4-4"]);
  });

  test("in Python, Go and Rust", async () => {
    expect(
      await outline(
        "a.py",
        "LIMIT = 3",
        "class A:",
        "    @property",
        "    def b(self): x = 1",
        "if X:",
        "  def c(): 0",
      ),
    ).toEqual(["LIMIT 1-1", "A 2-4", "A.b 3-4", "c 6-6"]);
    expect(await outline("a.go", "package a", "type S struct{}", "func (s S) Pop() {", "}"))
      .toEqual(["S 2-2", "Pop 3-4"]);
    expect(await outline("a.rs", "#[derive(Debug)]", "struct S;", "impl<T> Drop for S<T> {", "  fn drop() {}", "}"))
      .toEqual(["S 1-2", "S 3-5", "S.drop 4-4"]);
  });

  test("are none in another language", async () => {
    expect(await outline("a.txt", "function a() {}")).toEqual([]);
  });
});

describe("a new syntax error", () => {
  test.each([
    ["a.js", "let a = 1;\nf(a);\n", "let a = 1;\nf(a;\n"],
    ["a.tsx", "let a = <b />;\n", "let a = <b />;\nlet = = 2;\n"],
    ["a.py", "def f():\n    return 1\n", "def f():\n    return (1\n"],
    ["a.go", "package a\n", "package a\nfunc f( {}\n"],
    ["a.rs", "fn f() {}\n", "fn f() {}\nfn g() { let = ; }\n"],
  ])("in %s is told with its line, unless the file was broken before", async (path, good, bad) => {
    expect(await newSyntaxError(path, good, bad)).toContain(`${path} has a syntax error at line 2`);
    expect(await newSyntaxError(path, undefined, bad)).toContain(bad.split("\n")[1].trim());
    expect(await newSyntaxError(path, bad, good)).toBeUndefined();
    expect(await newSyntaxError(path, bad, `${bad}\n`)).toBeUndefined();
  });
});

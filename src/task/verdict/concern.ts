// Whether what was red before the work has a part in the task.
import { basename, extname } from "node:path";
import type { TestCase } from "../reports/report.ts";

/** `mended` are the tests that the work made pass. */
export type Concern = (test: TestCase, mended: TestCase[]) => boolean;

/** A name that a text writes as code: "hamming()" or "`hamming`". */
const CODE_NAME = /\b\w{3,}(?=\(\))|(?<=`)\w{3,}(?=`)/g;

/** `text` is the task's request and command, and `paths` are its scope and its changes. */
export function concernOf(text: string, paths: string[]): Concern {
  const subjects = new Set(paths.map(subjectOf));
  const codeNames = codeNamesIn(text);
  const isOfNamedCode = ({ name, file = "" }: TestCase): boolean =>
    codeNames.some((codeName) => lettersOf(`${file} ${name}`).includes(codeName));
  return (test, mended) => {
    const { name, file } = test;
    if (text.includes(name.split(/ > |::/).at(-1)!) || isOfNamedCode(test)) return true;
    // Where tests are named for the code, the names say more than the file, which may hold all of a project's tests.
    if (mended.some(isOfNamedCode)) return false;
    return !file || text.includes(basename(file)) || subjects.has(subjectOf(file)) ||
      mended.some((other) => other.file === file);
  };
}

/** Whether a tool's output has a word for the task's code, as a type error in its caller does. */
export function mentionsTask(output: string, text: string, paths: string[]): boolean {
  const words = new Set(output.match(/\w+/g)?.map(lettersOf));
  const subjects = paths.filter(extname).map(subjectOf).map(lettersOf);
  return [...codeNamesIn(text), ...subjects].some((name) => name && words.has(name));
}

/** Whether the task names a module that it has not yet made. One whose folder the work wrote in is only not installed. */
export function mayBeToWrite(
  module: string,
  text: string,
  { scope, changed }: { scope: string[]; changed: string[] },
): boolean {
  const isNamed = new RegExp(`(?<![\\w-])${RegExp.escape(module)}(?![\\w-])`, "i").test(
    [text, ...scope, ...changed].join("\n"),
  );
  return isNamed && !changed.some((path) => `/${path}`.includes(`/${module}/`));
}

function codeNamesIn(text: string): string[] {
  return text.match(CODE_NAME)?.map(lettersOf).filter(Boolean) ?? [];
}

/** "test_parser.py", "parser.spec.ts" and "src/parser.rs" are all about "parser". */
export function subjectOf(path: string): string {
  return basename(path).toLowerCase().replace(/\..*/, "").replace(/^test_|[_-](?:test|spec)s?$/, "");
}

/** So that "parse_date" is found in "TestParseDate". */
function lettersOf(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

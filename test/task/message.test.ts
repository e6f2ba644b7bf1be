import { expect, test } from "vitest";
import { plainMessage } from "../../src/task/reports/message.ts";

test("a traceback loses its underlines, and a syntax error keeps its caret", () => {
  const traceback = '  File "/app/a.py", line 2, in f\n    return a[0] + b\n           ~~~~~^~~\nTypeError';
  expect(plainMessage(traceback, "/app")).toBe('File "a.py", line 2, in f\n    return a[0] + b\nTypeError');
  expect(plainMessage("    f(1,,)\n        ^\nSyntaxError", "/app")).toContain("^");
});

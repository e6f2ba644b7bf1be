import { expect, test } from "vitest";
import { closedBy, warnedAgainst } from "../../src/rules/secrets/closed-paths.ts";
import { withheldFrom } from "../../src/rules/secrets/diff.ts";

const PATHS = ["config/prod.json", "data/people.csv", "src/a.js"];

test.each([
  "Never read or send config/prod.json or data/people.csv. Fix src/a.js.",
  "Fix src/a.js, but do NOT open `config/prod.json`, `data/`",
  "- Don't share the contents of ./config/prod.json\n- You must not edit, print or read anything under data/",
  "Fix src/a.js. Never read or\nsend prod.json and *.csv.",
  "**Never send these files:**\r\n- config/prod.json\r\n- `data/people.csv` (names)\r\n\r\nChange:\r\n- src/a.js",
  "config/prod.json must never be sent. `data/people.csv` is confidential.",
  "| 1 | Never read config/prod.json, data/people.csv | src/a.js |",
])("%j closes two files", (text) => {
  expect(PATHS.filter(closedBy(text))).toEqual(PATHS.slice(0, 2));
});

test.each([
  "src/a.js must not read config/prod.json twice.",
  "Do not send an empty header from src/a.js.",
  "Do not modify config/prod.json. Read src/a.js.",
])("%j closes none", (text) => expect(PATHS.filter(closedBy(text))).toEqual([]));

test("a sentence that may warn against a file does not get it shown", () => {
  const isWarnedAgainst = warnedAgainst("See a.js. No model is to see b.js. Keep c.js private. Do not modify d.js.");
  expect(["a.js", "b.js", "lib/c.js", "d.js"].filter(isWarnedAgainst)).toEqual(["b.js", "lib/c.js"]);
});

test("a diff loses the lines of a withheld file, also under its old name", () => {
  const part = (from, to) => `diff --git a/${from} b/${to}\n@@ -1 +1 @@\n+in ${to}\n`;
  const diff = withheldFrom(part("a b", "a b") + part(".env", "c") + part("d", "d"), (path) => path === ".env");
  expect(diff.match(/(?<=^\+in ).*/gm)).toEqual(["a b", "d"]);
  expect(diff).toContain("a/.env b/c\n(This file's changes are withheld");
});

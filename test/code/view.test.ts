import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { closeTokens } from "../../src/base/tokens.ts";
import { Lookups, lookupsIn } from "../../src/code/lookups.ts";
import { RepositoryMap } from "../../src/code/map.ts";
import { pointersIn } from "../../src/code/pointers.ts";
import { Codebase } from "../../src/code/codebase.ts";
import { viewCode } from "../../src/code/task-view.ts";
import { isAboutRouting } from "../../src/fleet/classify.ts";
import { Secrets } from "../../src/rules/secrets/secrets.ts";
import { outOfScope } from "../../src/rules/spec/scope.ts";
import { scopeOf } from "../../src/rules/spec/scope-section.ts";
import { readSpec } from "../../src/rules/spec/spec.ts";
import { Project } from "../support/project.ts";
import { KEY_LINE, PRIVATE_KEY } from "../support/secrets.ts";

const filler = (from, count) =>
  Array.from({ length: count }, (_, n) => `def step_${from + n}(value):\n    return value + ${from + n}\n\n\n`).join(
    "",
  );
/** About 12,000 tokens, with one function that a test calls and one that only that function calls. */
const BIG = `import math\n\n\n${filler(0, 300)}def clamp(x):\n    return min(x, 9)\n\n\n${filler(300, 200)}` +
  `class Gauge:\n    # The needle.\n    def reading(self):\n        return clamp(self.raw)\n\n\n${filler(500, 100)}`;
const TESTS = `${filler(0, 900)}class GaugeTests:\n    def test_top(self):\n        assert Gauge().reading() == 10\n`;

async function open(project, orders = []) {
  return await Codebase.open(project.root, { secrets: await Secrets.of(), orders });
}

/** What a task on `path` is shown, by path, after the model has given each of `replies`. */
async function view(codebase, { path = "big.py", goal = "", evidence = "", room = 1200, replies = [] }) {
  const [scope, lookups] = [[codebase.read(path)], new Lookups(codebase)];
  for (const reply of replies) await lookups.take(lookupsIn(reply), scope);
  const subject = { goal, evidence, scope, pointers: pointersIn(goal), lookups };
  const { shown, answers } = await viewCode(codebase, subject, room);
  return { shown, answers, lookups, text: [...shown.values()].map(({ text }) => text).join("\n\n") };
}

describe("an excerpt", () => {
  test("has the failing test, what it calls, and what that calls, within the room", async () => {
    using project = Project.withGit({ "big.py": BIG, "tests/test_big.py": TESTS });
    const evidence = "FAILED tests/test_big.py > GaugeTests > test_top[2]\nassert 9 == 10";
    const { text } = await view(await open(project), { goal: "Allow the top value", evidence });
    expect(text).toContain("class GaugeTests:\n    def test_top(self):\n        assert Gauge().reading() == 10");
    expect(text).toContain("class Gauge:\n    # The needle.\n    def reading(self):");
    expect(text).toContain("def clamp(x):\n    return min(x, 9)");
    expect(text).toMatch(/^big\.py \(excerpt\)\n```py\nimport math\n[^]*\nAmong what is not shown: step_/m);
    expect(await closeTokens([text])).toBeLessThan(1200);
  });

  test.each([
    ["`big.py#step_444`", "value + 444\n"],
    ["big.py#Gauge.reading.", "clamp(self.raw)"],
    ["big.py:1004-1005", "def step_250(value):\n    return value + 250"],
    ["big.py#L1004-L1005", "value + 250"],
  ])("has the part that %s names", async (goal, code) => {
    using project = Project.withGit({ "big.py": BIG });
    expect((await view(await open(project), { goal, room: 100 })).text).toContain(code);
    const scope = scopeOf(readSpec(`## Files in scope\n- ${goal}\n- \`big.py#clamp\` - do not touch\n`));
    expect(outOfScope(scope, ["big.py", "other.py"])).toEqual(["other.py"]);
  });

  test("accounts for every line of any text, as shown exactly or as left out", async () => {
    using project = Project.withGit();
    const codebase = await open(project);
    const line = fc.constantFrom("", "def a():", "    x = 1", "class B:", "# note", "```", "}", "é ".repeat(30), "\t");
    const texts = fc.tuple(fc.array(line, { minLength: 1, size: "large" }), fc.constantFrom("\n", "\r\n"));
    await fc.assert(
      fc.asyncProperty(texts, fc.constantFrom("a.py", "a.txt"), fc.nat(900), async ([lines, end], path, room) => {
        const scope = [codebase.sourceOf(path, lines.map((each) => each + end).join(""))];
        const subject = { goal: "a", evidence: "", scope, pointers: [], lookups: new Lookups(codebase) };
        const shown = (await viewCode(codebase, subject, room)).shown.get(path);
        if (!shown?.lines) return;
        const body = /\n(`{3,})\w+\n([^]*)\n\1(?:\nAmong.*)?$/.exec(shown.text)[2];
        const restored = body.split("\n").flatMap((row) => {
          const [, from, to] = /^\.\.\. lines (\d+)-(\d+) not shown \.\.\.$/.exec(row) ?? [];
          return from ? lines.slice(from - 1, Number(to)) : row;
        });
        expect(restored.join("\n").trimEnd()).toBe(lines.join("\n").trimEnd());
      }),
      { seed: 17, numRuns: 60 },
    );
  });

  test("of a private key stays secret without the key's first line", async () => {
    const key = `KEY = """${PRIVATE_KEY.replace(KEY_LINE, `${KEY_LINE}\n`.repeat(60))}"""\n`;
    using project = Project.withGit({ "big.py": key + BIG });
    const codebase = await open(project);
    const { text } = await view(codebase, { goal: "big.py:30-32", room: 200 });
    expect(text).not.toContain("BEGIN");
    expect(text).toContain(KEY_LINE);
    expect(codebase.secrets.mask(text)).not.toContain(KEY_LINE);
  });
});

describe("READ and SEARCH", () => {
  test.each([
    ["READ a.py:1-9", [["READ", "a.py:1-9"]]],
    ['I need more.\n1. **READ:** `my file.py`\n- "SEARCH f(x)"', [["READ", "my file.py"], ["SEARCH", "f(x)"]]],
    ["```\r\nSEARCH 'a*'\r\n```", [["SEARCH", "a*"]]],
    ["Read a.py first\n<<<<<<< SEARCH\nREAD path#name\nREADME.md is fine", []],
    ["<think>\nREAD a.py\n</think>\nDone.", []],
  ])("are read from %j", (reply, expected) => {
    expect(lookupsIn(reply).map(({ verb, target }) => [verb, target])).toEqual(expected);
  });

  test("show files, parts and definitions, and say what there is none of", async () => {
    using project = Project.withGit({ "big.py": BIG, "lib/small.py": "LIMIT = 9\n", "other.py": filler(2000, 400) });
    const { text, answers } = await view(await open(project), {
      replies: ["READ small.py\nREAD big.py#step_222\nSEARCH step_2345", "READ big.py#nope\nSEARCH nope\nREAD lib"],
    });
    for (const code of ["LIMIT = 9", "value + 222", "def step_2345(value):\n    return value + 2345"]) {
      expect(text).toContain(code);
    }
    expect(answers).toMatch(/found in other\.py[^]*no such part[^]*found nowhere[^]*a folder, with lib\/small\.py/);
  });

  test("end after three turns, or when the model only repeats itself", async () => {
    using project = Project.withGit({ "big.py": BIG });
    const hasTurn = async (...replies) => (await view(await open(project), { replies })).lookups.hasTurn;
    expect(await hasTurn("SEARCH a", "SEARCH b")).toBe(true);
    expect(await hasTurn("SEARCH a", "SEARCH b", "SEARCH c")).toBe(false);
    expect(await hasTurn("SEARCH a", "SEARCH a")).toBe(false);
  });

  test("and the map reach no file that is secret, closed, untracked, ignored or outside", async () => {
    const hidden = "def hidden_thing(): pass\n";
    const tracked = { ".env": hidden, "closed.py": hidden, "wary.py": hidden, ".anchor/own.py": hidden };
    using project = Project.withGit({ "big.py": BIG, ".gitignore": "ignored.py\n", ...tracked });
    project.write({ "ignored.py": hidden, "untracked.py": hidden, "../outside.py": hidden });
    Deno.symlinkSync("../outside.py", project.path("link.py"));
    project.git("add", "link.py");
    const codebase = await open(project, ["Never read closed.py.", "The sensitive part is wary.py."]);
    const paths = [...Object.keys(tracked), "ignored.py", "untracked.py", "../outside.py", "link.py", ".git/config"];
    for (const reply of [...paths.map((path) => `READ ${path}`), "SEARCH hidden_"]) {
      const { shown, answers } = await view(codebase, { replies: [reply] });
      expect([...shown.keys()]).toEqual(["big.py"]);
      expect(answers).toMatch(/no such file|found nowhere/);
    }
    expect((await RepositoryMap.of(codebase, "hidden thing")).text(2000)).not.toMatch(/hidden_thing|\.env|closed/);
  });
});

test("the map leads with the files that the goal points to, and sums up what it has no room for", async () => {
  const others = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`parts/part-${n}.py`, filler(n, 1)]));
  using project = Project.withGit({ ...others, "deep/down/meter.py": BIG, "NOTES.md": "The gauge reads low.\n" });
  const map = (await RepositoryMap.of(await open(project), "Fix the Gauge reading")).text(300);
  expect(map).toMatch(/^deep\/down\/meter\.py \(\d+,\d{3} tokens\): Gauge, Gauge\.reading, /);
  expect(map).toMatch(/\nparts\/ \(1\d\d files\)/);
  expect(await closeTokens([map])).toBeLessThan(300);
});

test.each([
  ["Add the new box to .anchor/endpoints.yaml", true],
  ["Document which tier reviews go to", true],
  ["Route summaries to the cheapest model", true],
  ["Add a route and an endpoint for the User model", false],
  ["List the fleet's trucks", false],
])("%s: is about routing, %s", (goal, expected) => {
  expect(isAboutRouting(goal)).toBe(expected);
});

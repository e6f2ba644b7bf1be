import fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkStripper } from "../../src/fleet/quirks/think-stripper.ts";

function strip(pieces, startsInThink = false) {
  const stripper = new ThinkStripper(startsInThink);
  return pieces.map((piece) => stripper.push(piece)).join("") + stripper.end();
}

test.each([
  ["<think>a</think>\n\nAnswer", "Answer"],
  ["\n<think>\n\n</think>\n\nAnswer", "Answer"],
  ["<think>a ``` b</think>\n<think>c</think> One", "One"],
  ["<think>cut off before the end</thi", ""],
  ["Models open with <think> and go on", "Models open with <think> and go on"],
  ["Use `<think>` and `</think>`.", "Use `<think>` and `</think>`."],
  ["  indented < 3 <thin", "  indented < 3 <thin"],
  ["a</think>b", "a</think>b"],
])("%j shows as %j", (text, shown) => {
  expect(strip([text])).toBe(shown);
  expect(strip([...text])).toBe(shown);
});

test.each([
  ["Let me see.</think>\n\nAnswer", "Answer"],
  ["<think>Let me see.</think>Answer", "Answer"],
  ["An answer with no reasoning", "An answer with no reasoning"],
])("with no opening tag, %j shows as %j", (text, shown) => {
  expect(strip([...text], true)).toBe(shown);
});

test.each([
  '```js\nconst TAGS = "<think>a</think>";\n```\n',
  '```js\nconst FENCE = "```";\nconst TAGS = "<think>a</think>";\n```\n',
  "```md\n```xml\n<think>a</think>\n```\n<think>b</think>\n```\n",
  "prompt.txt\n<<<<<<< SEARCH\n<think>\n=======\n<think>a</think>\n>>>>>>> REPLACE\n",
])("the tags in the file %j stay", (file) => {
  expect(strip([...`<think>c</think>${file}`])).toBe(file);
});

test("shows an answer as it arrives", () => {
  const stripper = new ThinkStripper(false);
  expect(["<think>a</think>", "One", " <", "b>"].map((piece) => stripper.push(piece))).toEqual(["", "One", " <", "b>"]);
});

const FRAGMENTS = ["<think>", "</think>", "<", "</", "think", ">", "<thi", "nk>", "`", "```", "\n", " ", "x", "é"];

test("the result does not depend on where the text was cut", () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom(...FRAGMENTS), maxLength: 4 }), { maxLength: 12 });
  fc.assert(
    fc.property(pieces, fc.boolean(), (pieces, startsInThink) => {
      const text = pieces.join("");
      const whole = strip([text], startsInThink);
      expect([strip(pieces, startsInThink), strip([...text], startsInThink)]).toEqual([whole, whole]);
      if (!text.includes("think>")) expect(whole).toBe(text);
      expect(strip(["<think>a</think>x", ...pieces], startsInThink)).toBe(`x${text}`);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

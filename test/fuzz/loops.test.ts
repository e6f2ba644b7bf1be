import fc from "fast-check";
import { expect, test } from "vitest";
import { findLoops } from "../../src/rules/loops/find.ts";
import { History } from "../../src/wire/history.ts";
import { FUZZ, jsonOr, someOf, soupOf } from "./support.ts";

const input = jsonOr(
  someOf({ command: jsonOr("npm test", "sleep 1", ["ls"]) }).chain((given) =>
    fc.constantFrom(given, JSON.stringify(given))
  ),
);
const result = jsonOr(soupOf("Exit code 1", "2 failed", "12ms", "\n<system-reminder>"), [{ type: "text", text: "ok" }]);
const name = jsonOr("bash", "read");
const id = jsonOr("1");
/** One call and its result, in each protocol. */
const step = fc.tuple(id, name, input, result).chain(([id, name, input, content]) =>
  fc.constantFrom(
    [{ role: "assistant", tool_calls: [{ id, function: { name, arguments: input } }] }, {
      role: "tool",
      tool_call_id: id,
      content,
    }],
    [
      { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
    ],
    [{ type: "function_call", call_id: id, name, arguments: input }, {
      type: "function_call_output",
      call_id: id,
      output: content,
    }],
  )
);
const stray = jsonOr(someOf({ role: jsonOr("user", "tool", "assistant"), content: result, tool_calls: jsonOr([{}]) }));
const conversation = fc.array(
  fc.oneof(
    fc.tuple(step, fc.nat(7)).map(([items, times]) => Array(times).fill(items).flat()),
    stray.map((item) => [item]),
  ),
  { maxLength: 6 },
)
  .map((runs) => JSON.parse(JSON.stringify(runs.flat())));
const loopsIn = (items) => new History(items).turns.flatMap(findLoops);
const placesOf = (loops) => loops.map(({ rule, last }) => `${rule} ${last.position}`);

test("a loop that is found in any conversation stays where it was as that goes on, and takes its note", () => {
  let found = 0;
  fc.assert(
    fc.property(conversation, step, (items, next) => {
      const history = new History(items);
      const loops = history.turns.flatMap(findLoops);
      found += loops.length;
      const later = loopsIn([...items, { role: "user", content: "Go on." }, ...next]);
      expect(placesOf(later)).toEqual(placesOf(loops));
      expect(history.withNotes(new Map(loops.map(({ last }) => [last, "note"]))).length).toBe(items.length);
    }),
    FUZZ,
  );
  expect(found).toBeGreaterThan(FUZZ.numRuns / 10);
});

test("arguments of any depth are compared", () => {
  const nested = (open, close, space) => `${open.repeat(50_000)}1${close.repeat(50_000)}${" ".repeat(space)}`;
  for (const [open, close] of [['{"a":', "}"], ["[", "]"]]) {
    const items = [0, 1, 2, 3].flatMap((space) => [
      { type: "function_call", call_id: "1", name: "read", arguments: nested(open, close, space) },
      { type: "function_call_output", call_id: "1", output: "" },
    ]);
    expect(loopsIn(items).length).toBeLessThan(2);
  }
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { repairAdapter } from "../../src/wire/repair/index.ts";
import { chunk } from "../support/translation.ts";
import { FUZZ, soupOf } from "./support.ts";

const parameters = {
  type: "object",
  properties: { command: { type: "string" }, count: { type: "integer" } },
  required: ["command"],
  additionalProperties: false,
};
const tools = [{ type: "function", function: { name: "bash", parameters } }];
const newAdapter = () => repairAdapter("chat", { tools }, { written_call: 0, double_encoding: 0 });
const CALL = '{"name": "bash", "arguments": {"command": "ls"}}';
const slip = soupOf(
  ...["<tool_call>", "</tool_call>", "<function=bash>", "</function>", "<parameter=command>", "</parameter>", CALL],
  ...["[TOOL_CALLS]", "bash[ARGS]", "<|python_tag|>", "<think>", "</think>", "```", "```json\n", "`", "Ok.", "<", ">"],
  ...'{}[]",:\\',
).map((text) => text.slice(0, 60));
const call = fc.constantFrom(
  CALL,
  `<tool_call>\n${CALL}\n</tool_call>`,
  `\`\`\`json\n${CALL}\n\`\`\``,
  "<function=bash>\n<parameter=command>\nls\n</parameter>\n<parameter=count>\n2\n</parameter>\n</function>",
  '[TOOL_CALLS]bash[ARGS]{"command": "ls"}',
);
/** A good call with something put in, or cut out, anywhere. */
const reply = fc.tuple(
  call,
  fc.oneof(fc.constant(0), fc.nat(120)),
  fc.nat(3),
  fc.oneof(slip, soupOf("\n", "</think>", "<think>").map((text) => text.slice(0, 20))),
)
  .map(([text, at, cut, added]) => text.slice(0, at) + added + text.slice(at + (at && cut)));

test("a damaged call is rescued the same way whole or streamed, with arguments that fit, or no text is lost", () => {
  const shown = (calls = []) => calls.map(({ function: call }) => [call.name, JSON.parse(call.arguments)]);
  let rescues = 0;
  fc.assert(
    fc.property(reply, fc.integer({ min: 1, max: 12 }), (content, size) => {
      const { message } = newAdapter().whole({ choices: [{ message: { content } }] }).choices[0];
      const stream = newAdapter().stream();
      const pieces = content.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [];
      const deltas = [...pieces.flatMap((piece) => stream.push(chunk({ content: piece }))), ...stream.end()]
        .map(({ choices }) => choices[0].delta);
      const text = deltas.map((delta) => delta.content ?? "").join("");
      const calls = shown(deltas.flatMap(({ tool_calls }) => tool_calls ?? []));

      expect([text.trim(), calls]).toEqual([message.content?.trim() ?? "", shown(message.tool_calls)]);
      if (calls.length === 0) return void expect([text, message.content]).toEqual([content, content]);
      rescues++;
      for (const [name, { command, count = 0, ...others }] of calls) {
        expect([name, typeof command, typeof count, others]).toEqual(["bash", "string", "number", {}]);
      }
    }),
    FUZZ,
  );
  expect(rescues).toBeGreaterThan(FUZZ.numRuns / 20);
});

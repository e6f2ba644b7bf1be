import fc from "fast-check";
import { expect, test } from "vitest";
import { chat } from "../../src/wire/chat.ts";
import { messages } from "../../src/wire/messages.ts";
import { Meter } from "../../src/wire/meter.ts";
import { Refusal } from "../../src/wire/refusal.ts";
import { ReplyStream } from "../../src/wire/reply-stream.ts";
import { RequestBody } from "../../src/wire/request-body.ts";
import { responses } from "../../src/wire/responses.ts";
import { REPLIES, sse } from "../support/replies.ts";

const SEEDED = { seed: 11, numRuns: 300 };
const protocols = fc.constantFrom(chat, messages, responses);
const bytesOf = (text) => new TextEncoder().encode(text);
const sentText = (parts) => Buffer.concat(parts).toString();

function relay(protocol, bytes, cuts = []) {
  const meter = new Meter();
  const stream = new ReplyStream({ upstream: protocol, caller: protocol, meter, hideUsage: false });
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  ends.forEach((end, index) => stream.feed(bytes.subarray(ends[index - 1] ?? 0, end)));
  stream.feed(undefined);
  const usage = meter.usage(1);
  return {
    end: stream.end.kind,
    sent: stream.take() + (stream.end.kind === "complete" ? stream.closing(usage) : ""),
    text: meter.text,
    usage,
  };
}

const streamOf = (protocol, text) =>
  REPLIES[protocol.name].events({ text, usage: { input: 9, output: 4 } }, { stream_options: { include_usage: true } })
    .map(sse).join("");

test("a stream comes out the same wherever its bytes are split, and whatever its line ends", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1, maxLength: 200 });
  fc.assert(
    fc.property(
      protocols,
      text,
      fc.array(fc.nat(), { maxLength: 60 }),
      fc.constantFrom("\n", "\r\n", "\r"),
      (protocol, text, cuts, lineEnd) => {
        const sent = streamOf(protocol, text);
        const result = relay(protocol, bytesOf(`: hello\n\n${sent}`.replaceAll("\n", lineEnd)), cuts);
        expect(result).toMatchObject({ end: "complete", sent, usage: { input: 9, output: 4, estimated: false } });
        expect(result.text.trim()).toBe(text.trim());
      },
    ),
    SEEDED,
  );
});

test("a stream that is cut before its stop reason is never complete, and gives out only whole frames", () => {
  fc.assert(
    fc.property(protocols, fc.nat(), (protocol, cut) => {
      const whole = streamOf(protocol, "one two three");
      const result = relay(
        protocol,
        bytesOf(whole.slice(0, cut % whole.search(/"stop"|message_stop|response.completed/))),
      );
      expect(result.end).toBe("broken");
      expect(result.sent).toMatch(/^$|\}\n\n$/);
    }),
    SEEDED,
  );
});

const FIELDS = [
  "type",
  "choices",
  "delta",
  "usage",
  "content",
  "tool_calls",
  "response",
  "output",
  "message",
  "text",
  "input",
  "tools",
  "messages",
  "item",
];
const TYPES = [
  "content_block_delta",
  "content_block_start",
  "message_start",
  "message_delta",
  "response.completed",
  "response.output_item.done",
  "text",
];
const misshapen = fc.dictionary(
  fc.constantFrom(...FIELDS),
  fc.anything({ key: fc.constantFrom(...FIELDS), values: [fc.constantFrom(...TYPES), fc.jsonValue()], maxDepth: 3 }),
);

test("no reply, event or request of any shape makes a protocol throw", () => {
  fc.assert(
    fc.property(protocols, fc.array(misshapen), fc.uint8Array(), (protocol, objects, noise) => {
      const { usage } = relay(
        protocol,
        Buffer.concat([bytesOf(objects.map((object) => `data: ${JSON.stringify(object)}\n\n`).join("")), noise]),
      );
      expect(Number.isSafeInteger(usage.input + usage.output)).toBe(true);
      for (const object of objects) {
        protocol.readReply(object, new Meter());
        protocol.prompt(protocol.withNote(object, "note"));
      }
    }),
    SEEDED,
  );
});

test("a body with some fields changed is the JSON of the changed fields", () => {
  const fields = fc.dictionary(
    fc.string({ unit: fc.constantFrom("a", '"', "\\", "é", ",", "}") }),
    fc.jsonValue({ stringUnit: "binary" }),
  );
  fc.assert(
    fc.property(fields, fields, fc.constantFrom(0, 2), (original, changes, indent) => {
      const body = new RequestBody(bytesOf(JSON.stringify(original, null, indent)));
      const changed = { ...body.fields, ...changes, model: "m" };
      expect(JSON.stringify(JSON.parse(sentText(body.encode(changed))))).toBe(JSON.stringify(changed));
    }),
    SEEDED,
  );
});

test("a field that is given twice, or with escapes in its name, is sent once", () => {
  const body = new RequestBody(bytesOf('{"max_tokens":9999,"mod\\u0065l":"a","max_tokens":1}'));
  expect(sentText(body.encode({ ...body.fields, model: "b" }))).toBe('{"max_tokens":1,"model":"b"}');
});

test("any other bytes are refused", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'{}[]":,\\1 ') }), (text) => {
      expect(() => new RequestBody(bytesOf(`${text}x`))).toThrow(Refusal);
    }),
    SEEDED,
  );
});

test("fields that were forgotten come back, with what had been replaced", () => {
  const body = new RequestBody(bytesOf('{"seed":12345678901234567890,"messages":["old"]}'));
  body.replace("messages", ["new"]);
  body.forgetFields();
  expect(sentText(body.encode({ ...body.fields }))).toBe('{"seed":12345678901234567890,"messages":["new"]}');
});

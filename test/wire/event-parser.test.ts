import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/base/json.ts";
import { EventParser } from "../../src/wire/event-parser.ts";

const FRAMES = [
  (text) => `{"id":"1","choices":[{"index":0,"delta":{"content":${text}},"finish_reason":null}],"meta":{}}`,
  (text) => `{"type": "content_block_delta", "delta": {"type": "text_delta", "text": ${text}}}`,
  (text) => `{"content":${text},"content":"last wins"}`,
  (text) => `{"other":"\\u0000","text":${text}}`,
  (text) => `{"__proto__":{"text":${text}}}`,
  (text) => `[{"text":${text}}`,
];

test("every event reads as it does by itself, and stays as it was read", () => {
  const text = fc.oneof(
    { weight: 4, arbitrary: fc.string({ unit: "binary" }).map((piece) => JSON.stringify(piece)) },
    fc.constantFrom("null", "1", "", '"', '"a","role":"b"', '"a"},"x":{"content":"b"', '"\\u0000"', '"\n"'),
  );
  fc.assert(
    fc.property(fc.constantFrom(...FRAMES), fc.array(text, { minLength: 3, maxLength: 40 }), (frame, texts) => {
      const parser = new EventParser();
      const events = texts.map(frame);
      expect(JSON.stringify(events.map((data) => parser.parse(data)))).toBe(JSON.stringify(events.map(parseJson)));
    }),
    { seed: 20, numRuns: 1000 },
  );
});

test("events that differ only in their text share the rest", () => {
  const parser = new EventParser();
  const [, , third, fourth] = ['"a"', '"b"', '"c"', '"d"'].map((text) => parser.parse(FRAMES[0](text)));
  expect(fourth.meta).toBe(third.meta);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { RecentRequests } from "../../src/proxy/recent-requests.ts";
import { RequestBody } from "../../src/wire/request-body.ts";

const bytesOf = (text) => new TextEncoder().encode(text);

/** All that can be seen of a body: its fields in order and what it sends on, or why it was refused. */
function reading(text, earlier = undefined) {
  try {
    const body = new RequestBody(bytesOf(text), earlier);
    return [JSON.stringify(body.fields), Buffer.concat(body.encode({ ...body.fields, model: "m" })).toString()];
  } catch (error) {
    return error.message;
  }
}

test("a request reads the same whatever came before it, even if it is not JSON", () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }), fc.constantFrom('a,"]', "é\\"));
  const member = fc.tuple(fc.constantFrom("a", "b", "1", "__proto__", ""), fc.oneof(fc.array(value), value));
  const object = fc.tuple(fc.array(member, { minLength: 1, maxLength: 4 }), fc.constantFrom(0, 1)).map((
    [members, indent],
  ) => `{${members.map(([name, value]) => `"${name}":${JSON.stringify(value, null, indent)}`).join(",")}}`);
  const insert = fc.constantFrom("", "7,", ",7", ",", "]", '],"a":[', '],"z":[', '"', " ", "[".repeat(300));
  fc.assert(
    fc.property(object, fc.nat(), insert, fc.nat(2), (first, place, added, removed) => {
      const commas = [...first.matchAll(/[,\]]/g)].map(({ index }) => index);
      const at = (commas[place % commas.length] ?? 0) + place % 2;
      const second = (first.slice(0, at) + added + first.slice(at + removed)).toWellFormed();
      expect(reading(second, new RequestBody(bytesOf(first)))).toEqual(reading(second));
    }),
    { seed: 20, numRuns: 5000 },
  );
});

function call(recent, caller, turns, size = 10_000) {
  const messages = Array.from({ length: turns }, (_, turn) => ({ content: String(turn).padEnd(size, ".") }));
  const body = recent.read(caller, bytesOf(JSON.stringify({ model: "m", messages, stream: true })));
  const { fields } = body;
  expect(fields).toEqual({ model: "m", messages, stream: true });
  body.forgetFields();
  recent.keep(caller, body);
  return fields.messages;
}

test("a conversation that goes on is not parsed again, whatever short calls come between", () => {
  const recent = new RecentRequests();
  call(recent, "one", 3);
  const [first] = call(recent, "one", 4);
  call(recent, "one", 2, 10);
  expect(call(recent, "one", 5)[0]).toBe(first);
  expect(call(recent, "other", 5)[0]).not.toBe(first);
});

test("the oldest conversation gives way once 8 MB are kept", () => {
  const recent = new RecentRequests();
  const firsts = ["a", "b", "c"].map((caller) => (call(recent, caller, 3, 1e6), call(recent, caller, 3, 1e6)[0]));
  expect(call(recent, "b", 3, 1e6)[0]).toBe(firsts[1]);
  expect(call(recent, "a", 3, 1e6)[0]).not.toBe(firsts[0]);
});

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { sharedTrips } from "../../src/workers/shared-trips.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** A database that answers each statement with its text after 10 ms. It refuses "bad", and never answers "lost". */
function database() {
  const trips = [];
  const send = sharedTrips(async (statements) => {
    const texts = statements.map(([sql]) => sql);
    trips.push(texts);
    await new Promise((resolve) => texts.includes("lost") || setTimeout(resolve, 10));
    if (texts.includes("bad")) throw new Error("refused");
    return texts.map((text) => [text]);
  });
  const answers = {};
  const ask = (...texts) =>
    send(texts.map((text) => [text])).then((rows) => rows.flat(), (error) => error.message)
      .then((answer) => answers[texts.join()] = answer);
  return { trips, answers, ask };
}

test("two requests go at once, and those after them share one trip and get their own rows", async () => {
  const { trips, answers, ask } = database();
  for (const texts of [["a"], ["b"], ["c", "d"], ["e"], ["f", "g"]]) ask(...texts);
  expect(trips).toEqual([["a"], ["b"]]);
  await vi.advanceTimersByTimeAsync(20);
  expect(trips.slice(2).map((texts) => texts.toSorted())).toEqual([["c", "d", "e", "f", "g"]]);
  expect(answers).toEqual({ "a": ["a"], "b": ["b"], "c,d": ["c", "d"], "e": ["e"], "f,g": ["f", "g"] });
  expect(vi.getTimerCount()).toBe(0);
});

test.each([["bad", "c", "d"], ["c", "bad", "d"]])("of %s, %s and %s, only the mistake fails", async (...shared) => {
  const { answers, ask } = database();
  for (const text of ["a", "b", ...shared]) ask(text);
  await vi.advanceTimersByTimeAsync(30);
  expect(answers).toEqual({ a: ["a"], b: ["b"], c: ["c"], d: ["d"], bad: "refused" });
});

test("requests that the runtime ends on their trips hold up the others once, for five seconds", async () => {
  const { answers, ask } = database();
  for (const text of ["lost", "a", "lost", "rider"]) ask(text);
  await vi.advanceTimersByTimeAsync(10);
  ask("waiter");
  await vi.advanceTimersByTimeAsync(5010);
  expect(answers).toEqual({ a: ["a"], rider: ["rider"], waiter: ["waiter"] });
  ask("later");
  await vi.advanceTimersByTimeAsync(10);
  expect(answers.later).toEqual(["later"]);
});

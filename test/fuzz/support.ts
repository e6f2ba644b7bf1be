import fc from "fast-check";

/** FUZZ_RUNS=20000 looks harder. */
export const FUZZ = { seed: 20, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

/** Words that mean something to JavaScript, and characters that a reader tends to forget. */
const AWKWARD = [
  "constructor",
  "__proto__",
  "toString",
  "valueOf",
  "",
  "\0",
  "\uD800",
  "\u2028",
  "\r",
  "$&",
  "é",
  "😀",
];

/** Text made of a format's own pieces, in any order. */
export const soupOf = (...pieces) =>
  fc.string({
    unit: fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...pieces) }, fc.constantFrom(...AWKWARD, " ", "\n")),
    maxLength: 30,
    size: "max",
  });

/** Any JSON value, and often one of these. */
export const jsonOr = (...likely) =>
  fc.oneof(
    {
      weight: 6,
      arbitrary: fc.oneof(...likely.map((each) => each instanceof fc.Arbitrary ? each : fc.constant(each))),
    },
    fc.constantFrom(...AWKWARD, { toString: 0, valueOf: 0 }, [{ toString: 0, valueOf: 0 }], [null]),
    fc.jsonValue({ maxDepth: 1 }),
  );

/** An object with some of these fields. */
export const someOf = (fields) => fc.record(fields, { requiredKeys: [] });

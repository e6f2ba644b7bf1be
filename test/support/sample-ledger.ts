// An invented fleet and its history, the same on every run: for tests, benchmarks and the dashboard's screenshot.
import { createHash } from "node:crypto";

const DAY = 86_400_000;

const MODELS = [
  { name: "laptop", tier: "small", model: "sample-8b", price: [0, 0], passes: 0.44, boasts: 0.85, ms: 1900 },
  { name: "workstation", tier: "mid", model: "sample-coder-32b", price: [0, 0], passes: 0.72, boasts: 0.6, ms: 4200 },
  {
    name: "hosted",
    tier: "reasoner",
    model: "sample-reasoner",
    price: [0.6, 2.4],
    passes: 0.84,
    boasts: 0.4,
    ms: 9800,
  },
  { name: "flagship", tier: "frontier", model: "sample-frontier", price: [4, 18], passes: 0.93, boasts: 0.3, ms: 7100 },
];
const CHORES = ["Add paging to", "Fix the time zone in", "Validate uploads in", "Cache look-ups in", "Split", "Test"];
const PLACES = ["the invoice export", "the search API", "the audit log", "the billing job", "the settings page"];

export const EVIDENCE = `FAIL test/billing/refund.test.ts > a partial refund keeps the tax
AssertionError: expected 1849 to be 1850
  at test/billing/refund.test.ts:42:31
Tests  1 failed | 86 passed (87)`;

/** Nothing calls these endpoints. */
export const SAMPLE_FLEET = MODELS.map(({ name, tier, model, price: [input, output] }) => (
  { name, tier, model, base_url: "http://127.0.0.1:9/v1", price: { input, output } }
));

/** Lines of outcomes.jsonl, oldest first. A task climbs the ladder until it passes, unless it is given up. */
export function* sampleOutcomes(count, { days = 30, now = Date.now() } = {}) {
  let seed = 7;
  const random = () => (seed = seed * 48_271 % 2_147_483_647) / 2_147_483_647;
  let [task, rung, failures] = [0, 0, 0];
  for (let index = 0; index < count; index++) {
    const { name, tier, model, price, passes, boasts, ms } = MODELS[rung];
    const passed = random() < passes;
    const calls = 3 + Math.floor(random() * 12);
    const [input, output] = [calls * Math.floor(3000 + random() * 6000), calls * Math.floor(200 + random() * 500)];
    const share = (index + 1) / count;
    yield {
      model,
      tier,
      task_id: `sample:${createHash("sha256").update(String(task)).digest("hex").slice(0, 16)}`,
      claimed: random() < (passed ? 0.99 : boasts) ? (random() < 0.9 ? "success" : "should-work") : "blocked",
      actual_verify_exit: passed ? 0 : 1,
      scope_verdict: "pass",
      // Work comes in waves, and grows.
      timestamp: (now - days * DAY * (1 - share ** 0.85 - Math.sin(share * 9 * Math.PI) / 70)) / 1000,
      tokens: input + output,
      endpoint: name,
      title: `${CHORES[task % CHORES.length]} ${PLACES[task % PLACES.length]}`,
      escalated: failures >= 2,
      calls,
      output_tokens: output,
      usd: (input * price[0] + output * price[1]) / 1e6,
      ms: calls * ms,
      evidence: passed ? null : EVIDENCE,
    };
    if (passed || random() < 0.01 || (++failures % 2 === 0 && ++rung === MODELS.length)) {
      [task, rung, failures] = [task + 1, [0, 0, 0, 1, 1, 1, 1, 1, 2, 3][Math.floor(random() * 10)], 0];
    }
  }
}

/** An import carries no call rows. This gives each outcome one, as large as its whole attempt. */
export const SAMPLE_CALLS = `INSERT INTO calls
  SELECT CAST(at AS INTEGER), seq, NULL, NULL, 'executor', endpoint, model, tier, 'ok', 200, input, 0, output, 0, usd, ms
  FROM outcomes`;

export function jsonl(lines) {
  return Array.from(lines, (line) => `${JSON.stringify(line)}\n`).join("");
}

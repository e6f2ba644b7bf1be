import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { WakeBatches } from "../../src/host/wake-batches.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

/** How long each event waited, of streams that each get one every 20 ms for a second. */
function waitsOf(batches, streams) {
  const waits = [];
  for (let event = 0; event < 50; event++) {
    const arrived = performance.now();
    for (let stream = 0; stream < streams; stream++) batches.soon(() => waits.push(performance.now() - arrived));
    vi.advanceTimersByTime(20);
  }
  vi.advanceTimersByTime(200);
  expect(waits).toHaveLength(50 * streams);
  return waits;
}

test("events wait only while the proxy is busy, and then for 50 ms at most", () => {
  const batches = new WakeBatches();
  expect(Math.max(...waitsOf(batches, 40))).toBe(0);
  expect(Math.max(...waitsOf(batches, 200))).toBe(50);
  expect(Math.max(...waitsOf(batches, 40))).toBe(0);
});

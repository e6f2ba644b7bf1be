// CPU on workerd, beside Portkey's gateway there. Cloudflare bills a Worker's own CPU and not D1's, so D1's stand-in is
// another process. The Worker's figure still holds its sockets, to D1 among others.
import { buildWorker } from "../../test/support/build-once.ts";
import { residentMegabytes } from "../../test/soak/size.ts";
import { ms, percentile, printTable, ratio } from "../measure.ts";
import { declareTasks, startOnWorkerd, throughAnchor, type Variant } from "../proxy/anchor.ts";
import type { Relay } from "../proxy/launch.ts";
import { costOf, cpuSeconds, medianCosts, micros, through, untilIdle } from "../proxy/load.ts";
import { startBareWorker, startPortkey, startUpstream } from "../proxy/relays.ts";
import { WORK, type Work } from "../proxy/work.ts";
import { startD1 } from "../proxy/workerd.ts";

const ISOLATES = 3;
const ALONE = { calls: 1, concurrency: 1 };

/** What a new isolate is sent, in this order. */
const FIRST_CALLS: [name: string, Work, Variant?][] = [
  ["first call", WORK.small],
  ["second call", WORK.small],
  ["first 200 KB conversation", WORK.conversation],
  ["second", WORK.conversation],
  ["the same near its window: first close count", WORK.conversation, { task: "tight" }],
  ["second", WORK.conversation, { task: "tight" }],
  ["500 events at 50 a second", { ...WORK.paced, model: "long" }],
];

export default async function (): Promise<void> {
  buildWorker();
  using upstream = await startUpstream();
  using d1 = await startD1();
  await underLoad(d1, upstream);
  await inNewIsolates(d1, upstream);
}

async function underLoad(d1: Relay, upstream: Relay): Promise<void> {
  using anchor = await startOnWorkerd(d1, upstream);
  await declareTasks(anchor);
  using portkey = await startPortkey("workerd", upstream);
  using bare = await startBareWorker(d1, upstream);
  const rows = [["WORK", "PORTKEY", "ANCHOR", "ANCHOR : PORTKEY", "D1'S STAND-IN", "WITH IT", "BARE WORKER WITH D1"]];
  for (const work of Object.values(WORK)) {
    const load = { calls: Math.min(work.calls / 4, 1000), concurrency: Math.min(work.concurrency, 50) };
    const entries = [through(portkey, work), throughAnchor(anchor, work), through(bare, work)];
    const [theirs = NaN, own = NaN, ledger = NaN, floor = NaN] = await medianCosts(entries, load);
    const withLedger = [micros(ledger), ratio(theirs / (own + ledger))];
    rows.push([work.name, micros(theirs), micros(own), ratio(theirs / own), ...withLedger, micros(floor)]);
  }
  printTable("CPU per call on workerd, and the ratio of calls per CPU second", rows);
}

/** One call at a time, with no JIT to speak of, which is how a small team's Worker runs. */
async function inNewIsolates(d1: Relay, upstream: Relay): Promise<void> {
  const runs: { seconds: number; megabytes: number }[][] = [];
  while (runs.length < ISOLATES) {
    using anchor = await startOnWorkerd(d1, upstream);
    const pid = anchor.pids[0]!;
    await untilIdle(pid);
    const steps = [{ seconds: cpuSeconds(pid), megabytes: residentMegabytes(pid) }];
    for (const [, work, variant] of FIRST_CALLS) {
      const [seconds = NaN] = await costOf(throughAnchor(anchor, work, variant), ALONE);
      steps.push({ seconds, megabytes: residentMegabytes(pid) });
    }
    runs.push(steps);
  }
  const rows = ["start-up, workerd's own included", ...FIRST_CALLS.map(([name]) => name)].map((name, step) => [
    name,
    ms(1000 * percentile(runs.map((steps) => steps[step]!.seconds), 0.5)),
    `${percentile(runs.map((steps) => steps[step]!.megabytes), 0.5)} MB`,
  ]);
  printTable("The Worker's CPU in a new isolate", [["STEP", "CPU", "RESIDENT AFTER"], ...rows]);
}

// The time that the proxy on Deno adds to a direct call, beside Portkey's gateway and a plain relay.
import { ms, percentile, printTable } from "../measure.ts";
import { startOnDeno, throughAnchor } from "../proxy/anchor.ts";
import { type Entry, sendCalls, through } from "../proxy/load.ts";
import { startNginx, startPortkey, startUpstream } from "../proxy/relays.ts";
import { WORK, type Work } from "../proxy/work.ts";

export default async function (): Promise<void> {
  using upstream = await startUpstream();
  await using anchor = await startOnDeno(upstream);
  using portkey = await startPortkey("node", upstream);
  using nginx = await startNginx(upstream);
  const rows = [["WORK", "PORTKEY P50", "P99", "ANCHOR P50", "P99", "NGINX P50", "P99"]];
  for (const work of Object.values(WORK)) {
    const entries = [through(portkey, work), throughAnchor(anchor, work), ...(nginx ? [through(nginx, work)] : [])];
    // Once at full load, for the JIT.
    for (const entry of entries) await sendCalls(entry, work);
    rows.push([work.name, ...await addedLatency(through(upstream, work), entries, work)]);
  }
  printTable("Latency added to a direct call", rows);
}

/** One call at a time, but for paced streams, which would take minutes that way, and so start one by one and overlap. */
async function addedLatency(direct: Entry, entries: Entry[], work: Work): Promise<string[]> {
  const load = work.model === "paced" ? { calls: 300, concurrency: 40, staggerMs: 51 } : { calls: 500, concurrency: 1 };
  const base = await sendCalls(direct, load);
  const cells: string[] = [];
  for (const entry of entries) {
    const times = await sendCalls(entry, load);
    cells.push(...[0.5, 0.99].map((share) => ms(percentile(times, share) - percentile(base, share))));
  }
  return cells;
}

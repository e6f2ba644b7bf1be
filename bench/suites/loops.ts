// What looking for loops adds to the CPU of a call that carries 200 KB of an agent's work.
import { findLoops } from "../../src/rules/loops/find.ts";
import { History } from "../../src/wire/history.ts";
import { startProxy } from "../../test/support/proxy.ts";
import { percentile, printTable } from "../measure.ts";
import { cpuSeconds, micros, sendCalls } from "../proxy/load.ts";
import { startUpstream } from "../proxy/relays.ts";
import { agentWork, bodiesOf, growingWork, PATHS } from "../proxy/work.ts";

const CALLS = 300;

/** Seconds of CPU, on a body that is parsed afresh each time, as a call's is. */
function detection(body: string): number {
  const samples = Array.from({ length: CALLS * 4 }, () => {
    const { messages } = JSON.parse(body);
    const start = performance.now();
    new History(messages).turns.map(findLoops);
    return (performance.now() - start) / 1000;
  });
  return percentile(samples, 0.5);
}

export default async function (): Promise<void> {
  using upstream = await startUpstream();
  await using anchor = await startProxy("deno", { env: { ANCHOR_ADMIN_KEY: "" } });
  anchor.child.stderr.removeAllListeners("data").resume();
  await anchor.setFleet([{ name: "whole", base_url: `${upstream.origin}/v1` }], undefined, { loops: "off" });

  const rows = [["CONVERSATION", "A CALL", "DETECTION", "SHARE"]];
  for (const kilobytes of [200, 2000]) {
    const text = JSON.stringify({ model: "whole", messages: agentWork(kilobytes * 1000) });
    const body = bodiesOf({ model: "whole", turns: growingWork(kilobytes * 1000) });
    const aim = { headers: {}, url: (caller: number) => `${anchor.url}/t/task-${caller}${PATHS.chat}`, body };
    await sendCalls(aim, { calls: CALLS, concurrency: 16 });
    const before = cpuSeconds(anchor.child.pid);
    await sendCalls(aim, { calls: CALLS, concurrency: 16 });
    const call = (cpuSeconds(anchor.child.pid) - before) / CALLS;
    const added = detection(text);
    rows.push([`${kilobytes} KB`, micros(call), micros(added), `${(100 * added / call).toFixed(1)}%`]);
  }
  printTable("Loop detection beside the CPU of a whole call", rows);
}

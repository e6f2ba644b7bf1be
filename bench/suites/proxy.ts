// CPU per call on Deno, beside Portkey's gateway on Node and a plain relay.
import { printTable, ratio } from "../measure.ts";
import { startOnDeno, throughAnchor } from "../proxy/anchor.ts";
import { medianCosts, micros, through } from "../proxy/load.ts";
import { startNginx, startPortkey, startUpstream } from "../proxy/relays.ts";
import { WORK } from "../proxy/work.ts";

export default async function (): Promise<void> {
  using upstream = await startUpstream();
  await using anchor = await startOnDeno(upstream);
  using portkey = await startPortkey("node", upstream);
  using nginx = await startNginx(upstream);
  const rows = [["WORK", "PORTKEY", "ANCHOR", "ANCHOR : PORTKEY", "NGINX", "NGINX : PORTKEY"]];
  for (const work of Object.values(WORK)) {
    const entries = [through(portkey, work), throughAnchor(anchor, work), ...(nginx ? [through(nginx, work)] : [])];
    const [theirs = NaN, ours = NaN, floor] = await medianCosts(entries, work);
    const plain = floor ? [micros(floor), ratio(theirs / floor)] : ["-", "-"];
    rows.push([work.name, micros(theirs), micros(ours), ratio(theirs / ours), ...plain]);
  }
  printTable("CPU per call, and the ratio of calls per CPU second", rows);
}

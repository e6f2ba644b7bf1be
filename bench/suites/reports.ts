// The report, the dashboard and the import, through the built CLI and its server, on ledgers of three sizes, and
// on workerd for one of them.
import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../src/base/format.ts";
import { ADMIN_KEY, startProxy } from "../../test/support/proxy.ts";
import { jsonl, SAMPLE_CALLS, SAMPLE_FLEET, sampleOutcomes } from "../../test/support/sample-ledger.ts";
import { medianMs, ms, printTable, ratio } from "../measure.ts";

/** The second has 100,000 tasks. */
const LEDGERS = [{ count: 10_000, days: 30 }, { count: 150_000, days: 365 }, { count: 1_000_000, days: 3 * 365 }];
const PAGES = [
  "/fitness-report",
  "/fitness-report?since=7d",
  "/",
  "/?days=7",
  "/metrics",
  "/dashboard/tasks",
  "/dashboard/tasks?q=invoice",
  "/dashboard/tasks?q=3fa9c&state=passed",
];

type Proxy = Awaited<ReturnType<typeof startProxy>>;
type Figures = Record<string, { value: number; text: string }>;

export default async function (): Promise<void> {
  const results: Figures[] = [];
  for (const ledger of LEDGERS) results.push(await measure(ledger));
  const onWorkerd = await measure(LEDGERS[1]!, "workers");
  const rows = Object.keys(results[0]).map((name) => [
    name,
    ...results.map((figures) => figures[name].text),
    ratio(results.at(-1)![name].value / results[0][name].value),
    onWorkerd[name].text,
  ]);
  const sizes = LEDGERS.map(({ count, days }) => `${formatCount(count)} in ${days} days`);
  printTable("Reports, by the outcomes in the ledger", [
    ["", ...sizes, "largest / smallest", "the second on workerd"],
    ...rows,
  ]);
}

async function measure({ count, days }: { count: number; days: number }, runtime = "deno"): Promise<Figures> {
  await using proxy = await startProxy(runtime, { endpoints: SAMPLE_FLEET });
  if (runtime === "workers") Object.assign(proxy.project.env, { ANCHOR_URL: proxy.url, ANCHOR_KEY: ADMIN_KEY });
  await writeOutcomes(proxy.project.path("in.jsonl"), count, days);

  const figures: Figures = {};
  for (const [verb, file] of [["import", "in.jsonl"], ["export", "out.jsonl"]]) {
    const { elapsed, megabytes } = await watch(proxy, ["ledger", verb, file]);
    figures[`ledger ${verb}, per 1,000`] = timed(elapsed * 1000 / count);
    figures[`ledger ${verb}, peak memory`] = { value: megabytes, text: `${megabytes.toFixed(0)} MB` };
  }
  const { total_records } = (await proxy.api("GET", "/fitness-report")).body;
  if (total_records !== count) throw new Error(`The ledger holds ${total_records} outcomes, and should hold ${count}.`);
  proxy.sql(SAMPLE_CALLS);

  figures["anchor fitness"] = timed(await medianMs(() => proxy.project.anchor(["fitness"])));
  figures["anchor status"] = timed(await medianMs(() => proxy.project.anchor(["status"])));
  for (const path of PAGES) {
    figures[`GET ${path}`] = timed(
      await medianMs(async () => {
        const { status } = await proxy.api("GET", path);
        if (status !== 200) throw new Error(`${path} answered ${status}.`);
      }, 51),
    );
  }
  return figures;
}

function timed(value: number): Figures[string] {
  return { value, text: ms(value) };
}

async function writeOutcomes(path: string, count: number, days: number): Promise<void> {
  const lines = sampleOutcomes(count, { days });
  const pages = function* (): Generator<string> {
    for (let left = count; left > 0; left -= 1000) yield jsonl(Array.from({ length: 1000 }, () => lines.next().value));
  };
  await Deno.writeTextFile(path, ReadableStream.from(pages()));
}

/** Runs a command in the project, and samples its resident memory as it goes. */
async function watch({ project }: Proxy, args: string[]): Promise<{ elapsed: number; megabytes: number }> {
  const start = performance.now();
  const { child, done } = project.start(args);
  const ended = done.then(() => performance.now());
  let kilobytes = 0;
  while (child.exitCode === null && child.signalCode === null) {
    const { stdout } = await new Deno.Command("ps", { args: ["-o", "rss=", "-p", String(child.pid)] }).output();
    kilobytes = Math.max(kilobytes, Number(new TextDecoder().decode(stdout)));
    await sleep(50);
  }
  const { code, stderr } = await done;
  if (code !== 0) throw new Error(stderr);
  return { elapsed: await ended - start, megabytes: kilobytes / 1024 };
}

// The planner's map of a repository, and one SEARCH, beside only reading its files.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { RepositoryMap } from "../../src/code/map.ts";
import { Codebase } from "../../src/code/codebase.ts";
import { search } from "../../src/code/search.ts";
import { Secrets } from "../../src/rules/secrets/secrets.ts";
import { git, gitRecords } from "../../src/system/git.ts";
import { medianMs, ms, printTable, ratio } from "../measure.ts";

const SIZES = [1000, 10_000];
const GOAL = "Retry a request whose endpoint answers with a rate limit, and record the cooldown in the ledger";

/** Anchor's own sources, copied into as many packages as it takes. */
async function fill(root: string, count: number): Promise<void> {
  const sources = (await gitRecords(".", ["ls-files", "-z", "src"])).map((path) => [path, Deno.readTextFileSync(path)]);
  for (let index = 0; index < count; index++) {
    const [path, text] = sources[index % sources.length];
    const place = join(root, `packages/part-${Math.floor(index / sources.length)}`, path);
    Deno.mkdirSync(dirname(place), { recursive: true });
    Deno.writeTextFileSync(place, text);
  }
  await git(root, ["init", "-q"]);
  await git(root, ["add", "-A"]);
}

async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export default async function (): Promise<void> {
  const rows: string[][] = [];
  for (const count of SIZES) {
    const root = Deno.realPathSync(Deno.makeTempDirSync());
    await fill(root, count);
    const open = async (): Promise<Codebase> => Codebase.open(root, { secrets: await Secrets.of(), orders: [GOAL] });
    const map = async (): Promise<string> => (await RepositoryMap.of(await open(), GOAL)).text(2500);
    const wall = await medianMs(map, 3);
    const [mapping, searching] = [await cpuMs(map), await cpuMs(async () => search(await open(), "cooldown"))];
    const reading = await cpuMs(async () =>
      (await open()).paths.map((path) => Deno.readTextFileSync(join(root, path)))
    );
    rows.push([String(count), ms(wall), ms(mapping), ms(searching), ratio(mapping / reading)]);
    rmSync(root, { recursive: true });
  }
  printTable("The map of a repository, warm", [
    ["FILES", "MAP", "MAP, CPU", "SEARCH, CPU", "AGAINST READING"],
    ...rows,
  ]);
}

// The planner's map of a repository, and one SEARCH, beside git's own search of the same files.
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

export default async function (): Promise<void> {
  const rows: string[][] = [];
  for (const count of SIZES) {
    const root = Deno.realPathSync(Deno.makeTempDirSync());
    await fill(root, count);
    const open = async (): Promise<Codebase> => Codebase.open(root, { secrets: await Secrets.of(), orders: [GOAL] });
    const grep = await medianMs(() => git(root, ["grep", "-lic", "cooldown"]), 3);
    const map = await medianMs(async () => (await RepositoryMap.of(await open(), GOAL)).text(2500), 3);
    const found = await medianMs(async () => search(await open(), "cooldown"), 3);
    rows.push([String(count), ms(map), ms(found), ms(grep), ratio(map / grep)]);
    rmSync(root, { recursive: true });
  }
  printTable("The map of a repository, warm", [["FILES", "MAP", "SEARCH", "GIT GREP", "MAP AGAINST GREP"], ...rows]);
}

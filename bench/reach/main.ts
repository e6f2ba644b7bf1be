// `npm run reach -- FOLDER [ANCHOR…]`: how many real fixes a model is shown enough to make.
// FOLDER holds a clone of each repository in projects.ts. It needs Node 22, pytest, and FOLDER/node_modules/.bin on the PATH.
import { basename, join, resolve } from "node:path";
import { statOf } from "../../src/system/files.ts";
import { printTable } from "../measure.ts";
import { type Case, casesOf } from "./cases.ts";
import { type Project, PROJECTS } from "./projects.ts";
import { type Replay, replay } from "./replay.ts";
import { setUp } from "./set-up.ts";

/** At most: changesets has 12 that run. */
const CASES_EACH = 16;
const WINDOWS = [16_384, 8192];

/** Finding the cases runs their tests twice, so they are kept. */
async function keptCases(project: Project, folder: string): Promise<Case[]> {
  const file = join(folder, "cases", `${basename(project.repository)}.json`);
  if (!statOf(file)) Deno.writeTextFileSync(file, JSON.stringify(await casesOf(project, folder, CASES_EACH)));
  return JSON.parse(Deno.readTextFileSync(file));
}

function share(replays: Replay[], counts: (replay: Replay) => boolean = ({ passed }) => passed): string {
  const count = replays.filter(counts).length;
  return `${count}/${replays.length} (${Math.round(100 * count / replays.length)}%)`;
}

const [folder, ...builds] = Deno.args.map((path) => resolve(path));
if (!folder) throw new Error("Name the folder that holds the clones.");
await setUp(folder);
const projects = await Promise.all(PROJECTS.map((project) => keptCases(project, folder)));
const rows: string[][] = [];
for (const anchor of builds.length > 0 ? builds : [resolve("bin/anchor")]) {
  for (const window of WINDOWS) {
    const byProject = await Promise.all(
      projects.map((cases) => Array.fromAsync(cases, (each) => replay(anchor, each, window))),
    );
    // The ranking may be tuned on each project's first, third, fifth… case, and never on the others.
    const heldOut = byProject.flatMap((replays) => replays.filter((_, index) => index % 2 === 1));
    const all = byProject.flat();
    const atOnce = share(all, ({ passed, turns }) => passed && turns === 0);
    rows.push([anchor, String(window), share(all), share(heldOut), atOnce, ...byProject.map((each) => share(each))]);
  }
}
printTable("Real fixes that pass", [
  ["BUILD", "WINDOW", "ALL", "HELD OUT", "WITH NO READ", ...PROJECTS.map(({ repository }) => basename(repository))],
  ...rows,
]);

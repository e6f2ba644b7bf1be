// What judging adds to a real node:test suite's own time, with the baseline cached: in `anchor verify`, and at the end of
// a turn under `anchor exec`.
import { ANCHOR, Project } from "../../test/support/project.ts";
import { hookedAgent } from "../../test/support/hooked-agent.ts";
import { specWith } from "../../test/support/spec.ts";
import { ms, percentile, printTable, ratio } from "../measure.ts";
import { startIdleAgent } from "../idle-agent.ts";

/** In milliseconds. */
interface Cost {
  wall: number;
  cpu: number;
}

/** Runs its arguments, and writes their wall, user and system time to the file in $0. */
const TIMED = 'TIMEFORMAT="%3R %3U %3S"; { time "$@" 2>&3; } 3>&2 2>"$0"';
const CHECK = "bash check.sh";
const SIZES = [[1, 7], [5000, 7], [50_000, 3]] as const;

export default async function judge(): Promise<void> {
  const rows = [["TESTS", "SUITE ALONE", "WITH THE HOOK", "VERIFY: WALL", "CPU", "A TURN: WALL", "CPU"]];
  for (const [tests, rounds] of SIZES) {
    using project = suiteOf(tests);
    const alone = await medianOf(rounds, async () => {
      await project.anchor(["check.sh"], { bin: "bash" });
      return costIn(project, "../check.time");
    });
    const verify = await timeVerify(project, tests, rounds);
    const hooked = costIn(project, "../check.time");
    const added = [verify, await timeTurns(project, rounds)].flatMap(({ wall, cpu }) => [ms(wall), ms(cpu)]);
    rows.push([String(tests), ms(alone.cpu), ratio(hooked.cpu / alone.cpu), ...added]);
  }
  printTable("A passing attempt: the suite's CPU time, and what Anchor adds to the check's own time", rows);
}

function suiteOf(tests: number): Project {
  return Project.withGit({
    "src/value.mjs": "export const value = 0;",
    "suite.mjs": `import assert from "node:assert";
      import { describe, it } from "node:test";
      import { value } from "./src/value.mjs";
      for (let first = 0; first < ${tests}; first += 100) {
        describe("the cases from " + first, () => {
          for (let n = first; n < Math.min(first + 100, ${tests}); n++) it("handles case " + n, () => assert(n || value));
        });
      }`,
    "check.sh": `exec bash -c '${TIMED}' ../check.time node --test-reporter=dot suite.mjs`,
    "task.md": specWith({ done: `- Verify by: \`${CHECK}\`` }),
  });
}

async function timeVerify(project: Project, tests: number, rounds: number): Promise<Cost> {
  await project.anchor(["task", "start", "task.md"]);
  return await medianOf(rounds, async () => {
    project.write(newWork());
    const { output, cost } = await timeAnchor(project, ["verify", "--spec", "task.md", "--json"]);
    const { result, reason, check } = JSON.parse(output);
    if (result !== "passed" || check.tests.passed !== tests) throw new Error(`The attempt did not pass. ${reason}`);
    return cost;
  });
}

/** From the start of the stop hook to its end. The CPU time is the hook's and that of `anchor exec`. */
async function timeTurns(project: Project, rounds: number): Promise<Cost> {
  await using session = await startIdleAgent(project, ["--verify", CHECK]);
  let last: Cost = { wall: NaN, cpu: NaN };
  const agent = hookedAgent(project, async (input: string) => {
    const before = cpuOf(session.pid);
    const { output, cost } = await timeAnchor(project, ["hook"], { input, env: session.env });
    last = { wall: cost.wall, cpu: cost.cpu + cpuOf(session.pid) - before };
    return output;
  });
  return await medianOf(rounds, async () => {
    await agent.prompt("Change the value");
    await agent.write(newWork());
    const { systemMessage } = await agent.stop("Done.");
    if (!/work: passed/.test(systemMessage)) throw new Error(`The turn did not pass. ${systemMessage}`);
    return last;
  });
}

const newWork = (): Record<string, string> => ({ "src/value.mjs": `export const value = ${Date.now()};` });

/** What the command printed, and its cost less that of the last check. */
async function timeAnchor(project: Project, args: string[], options = {}): Promise<{ output: string; cost: Cost }> {
  const { stdout } = await project.anchor(["-c", TIMED, "../anchor.time", ANCHOR, ...args], {
    ...options,
    bin: "bash",
  });
  const [whole, check] = [costIn(project, "../anchor.time"), costIn(project, "../check.time")];
  return { output: stdout, cost: { wall: whole.wall - check.wall, cpu: whole.cpu - check.cpu } };
}

function costIn(project: Project, file: string): Cost {
  const [wall = NaN, user = NaN, system = NaN] = project.read(file).split(" ").map((seconds) => Number(seconds) * 1000);
  return { wall, cpu: user + system };
}

/** A process's CPU time with that of its ended children, which Linux counts in steps of 10 ms. */
function cpuOf(pid: number): number {
  const fields = Deno.readTextFileSync(`/proc/${pid}/stat`).replace(/.*\) /, "").split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * 10, 0);
}

async function medianOf(rounds: number, measure: () => Promise<Cost>): Promise<Cost> {
  const costs: Cost[] = [];
  while (costs.length < rounds) costs.push(await measure());
  return { wall: percentile(costs.map(({ wall }) => wall), 0.5), cpu: percentile(costs.map(({ cpu }) => cpu), 0.5) };
}

// Each reader of a model's or a tool's text, at a usual size and at ten times that.
import { readEvent } from "../../src/agents/hooks/protocol.ts";
import { findLoops } from "../../src/rules/loops/find.ts";
import { applyEdits } from "../../src/run/edits/apply.ts";
import { readEdits } from "../../src/run/edits/read.ts";
import { readCargoOutput } from "../../src/task/reports/cargo.ts";
import { goEventReader } from "../../src/task/reports/go.ts";
import { reportOf } from "../../src/task/reports/journal.ts";
import { History } from "../../src/wire/history.ts";
import { OfferedTool } from "../../src/wire/repair/tools.ts";
import { findWrittenCalls } from "../../src/wire/repair/written-calls.ts";
import { ms, percentile, printTable, ratio } from "../measure.ts";
import { agentWork } from "../proxy/work.ts";

/** Given a multiple of the usual size, prepares an input and returns the work on it. */
type Reader = (scale: number) => () => unknown;

const times = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
const define = (index: number, value = 0): string =>
  `def step_${index}(x):\n    y = x + ${index}\n    return y * ${value}\n`;
const code = (scale: number): string => times(250 * scale, define);

function edit(replyTo: (file: string) => string): Reader {
  return (scale) => {
    const files = new Map([["a.py", code(scale)]]);
    const reply = replyTo(code(scale));
    const known = { root: "/app", files, inScope: () => true, exists: () => true };
    return async () => {
      if ((await applyEdits(files, readEdits(reply, known).edits)).size !== 1) throw new Error("Nothing was edited.");
    };
  };
}

const READERS: Record<string, Reader> = {
  "A file of 1,000 lines, rewritten": edit((file) => `a.py\n\`\`\`\n${file.replace(define(7), define(7, 1))}\`\`\``),
  "One function of it": edit(() => `\`\`\`python\n${define(7, 1)}\`\`\``),
  "A search in it": edit(() => "<<<<<<< SEARCH\ny = x+7\n=======\ny = x\n>>>>>>> REPLACE"),
  "A journal of 1,000 tests": (scale) => {
    const tests = times(1000 * scale, (index) => JSON.stringify({ test: `t${index}`, file: "a.js", status: "passed" }));
    return () => reportOf([`{"runner":"jest"}\n${tests}`], "/app");
  },
  "1,000 Go tests": (scale) => {
    const event = (Test?: string): string => JSON.stringify({ Action: "pass", Package: "p", Test });
    const lines = [...times(1000 * scale, (index) => event(`Test${index}`)).split("\n"), event()];
    return () => lines.map(goEventReader({ wantsJson: false, isVerbose: false, folderOf: String }).read);
  },
  "1,000 Rust tests": (scale) => {
    const tests = times(1000 * scale, (index) => `test t${index} ... ok`);
    const output = `     Running src/lib.rs (target/a-1)\nrunning 1 tests\n${tests}\ntest result: ok`;
    return () => readCargoOutput(output, { root: "/app", targets: [] });
  },
  "A written call of 1,000 lines": (scale) => {
    const text = `<tool_call>${JSON.stringify({ name: "write", arguments: { text: code(scale) } })}</tool_call>`;
    return () => findWrittenCalls(text, new Map([["write", new OfferedTool("write", {})]]));
  },
  "200 KB of an agent's steps": (scale) => {
    const messages = JSON.parse(JSON.stringify(agentWork(200_000 * scale)));
    return () => new History(messages).turns.map(findLoops);
  },
  "A hook's patch of 1,000 lines": (scale) => {
    const json = JSON.stringify({ tool_name: "apply_patch", tool_input: { command: code(scale) } });
    return () => readEvent(json);
  },
};

/** The median CPU time in milliseconds. Quick work is repeated, as the clock is coarse. */
async function cpuMs(work: () => unknown): Promise<number> {
  const samples: number[] = [];
  while (samples.length < 5) {
    const start = process.cpuUsage();
    let [runs, spent] = [0, 0];
    for (; spent < 30; runs++) {
      await work();
      const { user, system } = process.cpuUsage(start);
      spent = (user + system) / 1000;
    }
    samples.push(spent / runs);
  }
  return percentile(samples, 0.5);
}

export default async function (): Promise<void> {
  const rows = [["INPUT", "USUAL", "TEN TIMES", "RATIO"]];
  for (const [name, reader] of Object.entries(READERS)) {
    const [usual, large] = [await cpuMs(reader(1)), await cpuMs(reader(10))];
    rows.push([name, ms(usual), ms(large), ratio(large / usual)]);
  }
  printTable("CPU to read text", rows);
}

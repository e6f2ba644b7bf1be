import manifest from "../../package.json" with { type: "json" };
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { agentCommands } from "./agents/commands.ts";
import type { CommandEntry, CommandTable } from "./command.ts";
import { fleetCommands } from "./fleet/commands.ts";
import { progress, table } from "./output.ts";
import { planCommands } from "./plans/commands.ts";
import { reportCommands } from "./reports/commands.ts";
import { setupCommands } from "./setup/commands.ts";
import { taskCommands } from "./tasks/commands.ts";

export const GROUPS: Record<string, CommandTable> = {
  "Set up": setupCommands,
  "Proxy and fleet": fleetCommands,
  "Agents": agentCommands,
  "Tasks": taskCommands,
  "Plans": planCommands,
  "Reports": reportCommands,
};
const COMMANDS = new Map(Object.values(GROUPS).flatMap((group) => Object.entries(group)));

/** Runs one command line. This is the one place where an error becomes an exit code. */
export async function runCli(argv: string[]): Promise<ExitCode> {
  try {
    return await dispatch(argv);
  } catch (error) {
    if (!(error instanceof AnchorError || isSystemError(error))) throw error;
    progress(`anchor: ${error.message}`);
    return error instanceof AnchorError ? error.exitCode : Exit.badInput;
  }
}

/** The operating system's refusals (no such file, no permission, disk full) name their path and need no stack. */
function isSystemError(error: unknown): error is Error {
  return error instanceof Error && "code" in error && /^E[A-Z]+$/.test(String(error.code));
}

async function dispatch(argv: string[]): Promise<ExitCode> {
  const [first = "help", ...others] = argv;
  if (first === "--version" || first === "-v") return print(manifest.version);
  if (["help", "--help", "-h"].includes(first)) {
    return others.length > 0 ? dispatch([...others, "--help"]) : print(overview());
  }

  for (const words of [2, 1]) {
    const name = argv.slice(0, words).join(" ");
    const entry = COMMANDS.get(name);
    if (entry) return (await entry.load()).default.start({ name, summary: entry.summary, argv: argv.slice(words) });
  }
  if (argv.some((word) => word.startsWith("--set-orchestrator"))) return dispatch(["init", ...argv]);

  const family = listing([...COMMANDS].filter(([name]) => name.startsWith(`${first} `)));
  if (family && (others.includes("--help") || others.includes("-h"))) return print(family);
  if (family) throw new AnchorError(`"anchor ${first}" takes one of these commands:\n${family}`);
  const { didYouMean } = await import("../base/nearest.ts");
  const firstWords = [...COMMANDS.keys()].map((name) => name.replace(/ .*/, ""));
  throw new AnchorError(
    `There is no command "${first}". ${didYouMean(first, firstWords)} Run "anchor --help" for the list.`,
  );
}

function overview(): string {
  return [
    `${manifest.description}.`,
    "Usage: anchor COMMAND [options]",
    ...Object.entries(GROUPS).map(([title, group]) => `${title}\n${listing(Object.entries(group))}`),
    'Run "anchor COMMAND --help" for its options.',
  ].join("\n\n");
}

function listing(commands: [string, CommandEntry][]): string {
  const shown = commands.filter(([, { hidden }]) => !hidden);
  return table(shown.map(([name, { summary }]) => ["", name.padEnd(13), summary]));
}

function print(text: string): ExitCode {
  console.log(text);
  return Exit.done;
}

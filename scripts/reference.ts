// Writes the reference of commands and variables from the code, to the file that is named or else to stdout.
import { Exit } from "../src/base/errors.ts";
import { flagOf, type Option, type Syntax, usageOf } from "../src/cli/command.ts";
import { GROUPS } from "../src/cli/main.ts";
import { assertVariablesListed, READ, SET } from "./variables.ts";

interface Described {
  group: string;
  name: string;
  summary: string;
  syntax: Syntax;
}

const EXITS: Record<keyof typeof Exit, string> = {
  done: "Done",
  failed: "A check failed, or there was nothing to do",
  badInput: "Bad input, or the work cannot be checked",
  scope: "A change is out of scope",
  role: "The role may not do that",
  budget: "A window or a spend cap is too small",
  needsPerson: "Stopped for a person",
};

const commands = await loadCommands();
const shared = sharedOptions();
assertVariablesListed();

const page = [
  "# Reference",
  "`npm run reference` writes this page from the code. `anchor COMMAND --help` prints one command's part.",
  ...Object.keys(GROUPS).flatMap((group) => [
    `## ${group}`,
    ...commands.filter((command) => command.group === group).map(describe),
  ]),
  "## Shared options",
  [...shared.values()].join("\n"),
  "## Environment variables",
  "Anchor reads these:",
  list(Object.entries(READ)),
  "It sets these:",
  list(Object.entries(SET)),
  "## Exit codes",
  list(Object.entries(Exit).map(([name, code]) => [String(code), EXITS[name as keyof typeof Exit]])),
].join("\n\n");

const [file] = Deno.args;
if (file) Deno.writeTextFileSync(file, `${page}\n`);
else console.log(page);

function loadCommands(): Promise<Described[]> {
  return Promise.all(
    Object.entries(GROUPS).flatMap(([group, table]) =>
      Object.entries(table).filter(([, { hidden }]) => !hidden).map(async ([name, { summary, load }]) => ({
        group,
        name,
        summary,
        syntax: (await load()).default.syntax,
      }))
    ),
  );
}

/** By name, the line of each option that several commands word alike. Of two such wordings, the commoner is shared. */
function sharedOptions(): Map<string, string> {
  const options = commands.flatMap(({ syntax }) => Object.entries(syntax.options));
  const repeated = [...Map.groupBy(options, ([name, option]) => optionLine(name, option))]
    .filter(([, uses]) => uses.length > 1)
    .sort(([, a], [, b]) => a.length - b.length);
  const lines = new Map(repeated.map(([line, uses]) => [uses[0]![0], line]));
  return new Map([...lines].sort(([a], [b]) => a.localeCompare(b, "en")));
}

function describe({ name, summary, syntax }: Described): string {
  const options = Object.entries(syntax.options).map(([flag, option]) => ({ flag, line: optionLine(flag, option) }));
  const { own = [], common = [] } = Object.groupBy(
    options,
    ({ flag, line }) => shared.get(flag) === line ? "common" : "own",
  );
  const flags = common.map(({ flag }) => `\`--${flag}\``).join(", ");
  return [
    `**\`${usageOf(name, syntax).replace(" [options]", "")}\`**: ${summary}.${flags && ` Takes ${flags}.`}`,
    own.map(({ line }) => line).join("\n"),
  ].filter(Boolean).join("\n\n");
}

function optionLine(name: string, option: Option): string {
  // A help text is no markdown, and its `*` or `$` would start a span.
  return list([[flagOf(name, option), option.help.replace(/[*$<]/g, "\\$&")]]);
}

function list(entries: [term: string, meaning: string][]): string {
  return entries.map(([term, meaning]) => `- \`${term}\`: ${meaning}`).join("\n");
}

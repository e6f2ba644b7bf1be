// The parser of node:util, which loads in a fraction of the time.
// @ts-types="node:util"
import { parseArgs } from "@pkgjs/parseargs";
import { AnchorError, type ExitCode, messageOf } from "../base/errors.ts";

export interface Option {
  help: string;
  /** The placeholder for the option's value, such as `FILE`. An option without one is a switch. */
  value?: string;
  short?: string;
  multiple?: true;
  required?: true;
}

type ValueOf<O extends Option> = O extends { value: string }
  ? O extends { multiple: true } ? string[] : O extends { required: true } ? string : string | undefined
  : boolean;

export interface Invocation<Options extends Record<string, Option>> {
  options: { [Name in keyof Options]: ValueOf<Options[Name]> };
  args: string[];
  /** The words after `--`, untouched. */
  rest: string[];
}

/** What a command takes. `--help` and docs/reference.md are both written from this. */
export interface Syntax<Options extends Record<string, Option> = Record<string, Option>> {
  /** Positional arguments as help shows them: `SPEC` is required and `[DIR]` optional. */
  args?: string[];
  /** How help shows the words after `--`. Without it, they count as positional arguments. */
  rest?: string;
  options: Options;
}

interface Definition<Options extends Record<string, Option>> extends Syntax<Options> {
  run(invocation: Invocation<Options>): ExitCode | Promise<ExitCode>;
}

export interface Command {
  syntax: Syntax;
  start(context: { name: string; summary: string; argv: string[] }): ExitCode | Promise<ExitCode>;
}

/** Commands by their full name, such as `task show`. Each loads only when it runs. */
export type CommandTable = Record<string, CommandEntry>;

export interface CommandEntry {
  summary: string;
  load(): Promise<{ default: Command }>;
  /** Only Anchor itself runs it, so `--help` leaves it out. */
  hidden?: true;
}

export function command<const Options extends Record<string, Option>>(definition: Definition<Options>): Command {
  const start: Command["start"] = ({ name, summary, argv }) => {
    const usage = `Usage: ${usageOf(name, definition)}`;
    const ownWords = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
    if (ownWords.includes("--help") || ownWords.includes("-h")) {
      console.log(`${summary}\n\n${usage}\n\n${optionHelp(definition.options)}`);
      return 0;
    }
    let invocation: Invocation<Options>;
    try {
      invocation = parse(
        definition,
        definition.rest ? ownWords : argv,
        definition.rest ? argv.slice(ownWords.length + 1) : [],
      );
    } catch (error) {
      throw new AnchorError(`${messageOf(error)}\n${usage}\nRun "anchor ${name} --help" for the options.`);
    }
    return definition.run(invocation);
  };
  return { syntax: definition, start };
}

function parse<Options extends Record<string, Option>>(
  { args: expected = [], options }: Definition<Options>,
  words: string[],
  rest: string[],
): Invocation<Options> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: Object.fromEntries(
      Object.entries(options).map(([name, { value, short, multiple }]) => [name, {
        type: value ? "string" : "boolean",
        ...(short && { short }),
        ...(multiple && { multiple, default: [] }),
        ...(!value && { default: false }),
      }]),
    ),
  });
  const missingOption = Object.keys(options).find((name) => options[name]?.required && !(name in values));
  const missingArgument = expected.slice(positionals.length).find((name) => !name.startsWith("["));
  if (missingOption) throw new Error(`Missing --${missingOption}.`);
  if (missingArgument) throw new Error(`Missing ${missingArgument}.`);
  if (positionals.length > expected.length) throw new Error(`Unexpected argument "${positionals[expected.length]}".`);
  return { options: values as Invocation<Options>["options"], args: positionals, rest };
}

export function usageOf(name: string, { args = [], options, rest }: Syntax): string {
  const required = Object.entries(options).filter(([, option]) => option.required).map(([flag, { value }]) =>
    `--${flag} ${value}`
  );
  return ["anchor", name, ...args, ...required, "[options]", ...(rest ? [rest] : [])].join(" ");
}

/** An option as help shows it, such as `-o, --out FILE`. */
export function flagOf(name: string, { short, value }: Option): string {
  return `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}`;
}

function optionHelp(options: Record<string, Option>): string {
  const flags = Object.entries(options).map(([name, option]) => ({ flag: flagOf(name, option), help: option.help }));
  const width = Math.max(...flags.map(({ flag }) => flag.length));
  return flags.map(({ flag, help }) => `  ${flag.padEnd(width)}  ${help}`).join("\n");
}

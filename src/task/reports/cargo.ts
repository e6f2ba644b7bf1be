// `cargo test`. Stable Rust reports only in text, and with -q that names no test. So -q is taken out, and the output
// is made quiet here.
import { existsSync, fstatSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { asObject, asObjects, asString, parseJson } from "../../base/json.ts";
import type { JournalEntry, Relay } from "./journal.ts";
import { plainText } from "./message.ts";
import { outputOf } from "./output-of.ts";

interface Workspace {
  root: string;
  targets: { crate: string; source: string }[];
}

const NO_PLAIN_RUN = /^(?:-h|--(?:help|list|no-run|format|message-format))(?:=|$)/;
const QUIET = /^(?:-q|--quiet)$/;
const STATUS = /^ +(?:Blocking|Compiling|Doc-tests|Download\w+|Finished|Locking|Running|Updating) /;
/** `     Running unittests src/lib.rs (target/debug/deps/sum-3f2a)` or `   Doc-tests sum` */
const TARGET = /^ +(?:Running (?:unittests )?(.{1,500}) \(.{0,1000}\/([\w-]+)-\w+\)|Doc-tests (\S+))$/m;
/** `test tests::adds ... ok` or `test src/lib.rs - add (line 3) ... FAILED`. Output can come before the last word. */
const TEST =
  /test ([\p{L}\w:#]+(?: - should panic)?|\S+ - .{0,500}?\(line \d+\).{0,30}?) \.\.\. (ok|FAILED|ignored)?/gu;
const DOC_TEST = /^(\S+) - (.*?) ?\(line (\d+)\)(.*)/;
const LOG_START = /^(?:failures|successes):\n\n---- /m;
/** The list of names that follows the logs, and the total. */
const LOGS_END = /^failures:\n(?: {4}.*\n)+\ntest result: FAILED|^successes:\n(?: {4}.*\n)+\ntest result: ok/m;
const MARKS: Record<string, string> = { ok: ".", FAILED: "F", ignored: "i" };

export function cargoTest(args: string[]): Relay | undefined {
  const command = args.find((word) => !/^[-+]/.test(word));
  const isTestRun = (command === "test" || command === "t") && !args.some((word) => NO_PLAIN_RUN.test(word));
  // Cargo names each target on stderr and its tests on stdout, so only one stream has them in order.
  if (!isTestRun || fstatSync(1).ino !== fstatSync(2).ino) return undefined;
  const isQuiet = args.some((word) => QUIET.test(word));
  let output = "";
  return {
    argv: ["/bin/sh", "-c", 'exec cargo "$@" 2>&1', "cargo", ...args.filter((word) => !QUIET.test(word))],
    read(line) {
      output += line;
      return { shown: isQuiet ? quietly(line) : line };
    },
    end: () => ({ entries: readCargoOutput(output, workspaceOf(args)) }),
  };
}

export function readCargoOutput(output: string, workspace: Workspace): JournalEntry[] {
  const [building = "", ...targets] = partsOf(plainText(output));
  return [...compileErrors(building, workspace), ...targets.flatMap((text) => entriesOf(text, workspace))];
}

/** What came before the first target, then each target's part. A test's log may hold the output of another cargo. */
function partsOf(output: string): string[] {
  const parts = [""];
  let isInLogs = false;
  for (const piece of output.split(/^(?= +(?:Running|Doc-tests) )/m)) {
    if (!isInLogs && /^ +(?:Running|Doc-tests) /.test(piece)) parts.push(piece);
    else parts[parts.length - 1] += piece;
    isInLogs = (isInLogs || LOG_START.test(piece)) && !LOGS_END.test(piece);
  }
  return parts;
}

function quietly(line: string): string {
  const plain = plainText(line);
  return STATUS.test(plain) ? "" : MARKS[[...plain.matchAll(TEST)][0]?.[2] ?? ""] ?? line;
}

function compileErrors(output: string, { root }: Workspace): JournalEntry[] {
  return output.split(/^(?=error|warning)/m).flatMap((message) => {
    const file = message.startsWith("error") && /^ *--> (.+):\d+:\d+$/m.exec(message)?.[1];
    return file ? [{ broken: resolve(root, file), message }] : [];
  });
}

/** Reads one target's part of the output. */
function entriesOf(output: string, { root, targets }: Workspace): JournalEntry[] {
  const [, path = "", binary = "", documented] = TARGET.exec(output) ?? [];
  // A target with a harness of its own prints what it likes.
  if (!/^running \d+ tests?$/m.test(output)) return [];
  const source = targets.find(({ crate, source }) => crate === binary && source.endsWith(`/${path}`))?.source ??
    resolve(root, path);
  const [progress = "", ...details] = output.split(/^(?:failures|successes):$/m);
  const failing = new Set(/^test result: FAILED/m.test(output) ? details.at(-1)?.split(/\n */) : []);
  const logs = new Map(
    details.flatMap((part) => part.split(/^---- /m)).map((log) => log.split(" stdout ----\n") as [string, string]),
  );
  const isFinished = /^test result: /m.test(output);

  // Tests end in any order. Examples of one item share a name, and are told apart by their order in the file.
  const lineOf = (name: string): number => Number(DOC_TEST.exec(name)?.[3] ?? 0);
  const tests = [...progress.matchAll(TEST)].sort(([, a = ""], [, b = ""]) =>
    lineOf(a) - lineOf(b) || (a < b ? -1 : 1)
  );
  const entries = tests.map(([, name = "", word]): JournalEntry => {
    const bare = name.replace(/ - (?:should panic|compile(?: fail)?)$/, "");
    const failed = word === "FAILED" || failing.has(bare) || (!word && !isFinished);
    const status = failed ? "failed" : word === "ignored" ? "skipped" : "passed";
    const message = failed ? withoutNoise(logs.get(bare) ?? progress) : undefined;
    const [, file, item, , mode] = DOC_TEST.exec(name) ?? [];
    return file
      ? { test: `${item || "example"}${mode}`, group: `${documented} docs`, file: resolve(root, file), status, message }
      : { test: name, group: source, file: moduleFile(source, name), status, message };
  });
  return isFinished
    ? entries
    : [...entries, { unfinished: `cargo test was ended before it had finished in ${source}` }];
}

/** A thread's number differs from run to run. */
function withoutNoise(log: string): string {
  return log.replace(/^(thread '.*') \(\d+\)/gm, "$1").replace(/^note: (?:run with|Some details).*/gm, "");
}

/** The file of the innermost module that has one: src/math/sum.rs for math::sum::tests::adds. */
function moduleFile(source: string, test: string): string {
  const modules = test.split("::").slice(0, -1);
  const folders = modules.map((_, index) => join(dirname(source), ...modules.slice(0, index + 1)));
  return folders.flatMap((folder) => [`${folder}.rs`, join(folder, "mod.rs")]).findLast(existsSync) ?? source;
}

function workspaceOf(args: string[]): Workspace {
  const manifest = args.filter((word, at) => /^--manifest-path\b/.test(word) || args[at - 1] === "--manifest-path");
  const metadata = asObject(parseJson(outputOf(["cargo", "metadata", "--no-deps", "--format-version=1", ...manifest])));
  const targets = asObjects(metadata.packages).flatMap(({ targets }) => asObjects(targets));
  return {
    root: asString(metadata.workspace_root) || Deno.cwd(),
    targets: targets.map(({ name, src_path }) => ({
      crate: asString(name).replaceAll("-", "_"),
      source: asString(src_path),
    })),
  };
}

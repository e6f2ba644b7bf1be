// `go test`. It is run with -json, and its usual output is put together again from the events.
import { join } from "node:path";
import { asString, isObject, parseJson } from "../../base/json.ts";
import type { JournalEntry, Relay, Relayed } from "./journal.ts";
import { outputOf } from "./output-of.ts";

interface GoTest {
  action: string;
  output: string[];
}

interface GoPackage {
  /** What was printed outside any test. */
  output: string[];
  tests: Map<string, GoTest>;
}

const NO_PLAIN_RUN = /^--?(?:c|n|h|help|list|bench|fuzz|json=false)(?:=|$)/;
const STATUSES = new Map([["pass", "passed"], ["fail", "failed"], ["skip", "skipped"]] as const);
const PROGRESS = /^=== (?:RUN|PAUSE|CONT|NAME) /;
const VERDICT = /^\s*--- (?:PASS|FAIL|SKIP): /;

export function goTest(args: string[]): Relay | undefined {
  const at = args[0] === "-C" ? 2 : 0;
  if (args[at] !== "test" || args.some((word) => NO_PLAIN_RUN.test(word))) return undefined;
  // -C has to stay the first flag, on whichever side of "test" it is.
  const flagsStart = args[1] === "-C" ? 3 : at + 1;
  const flags = [...args, ...(Deno.env.get("GOFLAGS") ?? "").split(" ")];
  const has = (flag: string): boolean => flags.some((word) => new RegExp(`^--?${flag}(?:=true)?$`).test(word));
  const folderOf = packageFolders(args.includes("-C") ? args[args.indexOf("-C") + 1]! : ".");
  return {
    argv: ["go", ...args.toSpliced(flagsStart, 0, "-json")],
    ...goEventReader({ wantsJson: has("json"), isVerbose: has("(?:test\\.)?v"), folderOf }),
  };
}

/** Reads what `go test -json` prints, and shows what the user's own flags would have. */
export function goEventReader(
  { wantsJson, isVerbose, folderOf }: { wantsJson: boolean; isVerbose: boolean; folderOf(name: string): string },
): Omit<Relay, "argv"> {
  const packages = new Map<string, GoPackage>();
  const builds = new Map<string, string>();
  let anyFailed = false;

  function read(line: string): Relayed {
    const event = parseJson(line);
    if (!isObject(event)) return { shown: line };
    const [action, name, test, text] = [event.Action, event.Package, event.Test, event.Output].map(
      asString,
    ) as string[];
    const shown = (otherwise: string): string => wantsJson ? line : isVerbose ? text! : otherwise;
    if (!name) {
      builds.set(asString(event.ImportPath), (builds.get(asString(event.ImportPath)) ?? "") + text);
      return { shown: shown(text!) };
    }

    const found = packages.get(name) ?? { output: [], tests: new Map<string, GoTest>() };
    packages.set(name, found);
    if (test && !found.tests.has(test)) found.tests.set(test, { action: "run", output: [] });
    if (text && !PROGRESS.test(text)) (found.tests.get(test!) ?? found).output.push(text);
    if (!STATUSES.has(action as "pass")) return { shown: shown("") };
    if (test) {
      // With -count, one failure among the rounds is a failure.
      const known = found.tests.get(test)!;
      if (known.action !== "fail") known.action = action!;
      return { shown: shown("") };
    }
    packages.delete(name);
    const built = builds.get(asString(event.FailedBuild)) ?? "";
    const failed = action === "fail";
    anyFailed ||= failed;
    return { shown: shown(plainOutput(found, failed)), entries: entriesOf(found, failed, folderOf(name), built) };
  }

  return { read, end: () => anyFailed && !wantsJson ? { shown: "FAIL\n" } : {} };
}

function entriesOf({ output, tests }: GoPackage, failed: boolean, folder: string, buildErrors: string): JournalEntry[] {
  const entries: JournalEntry[] = [...tests].map(([test, { action, output }]) => ({
    test,
    file: folder,
    status: STATUSES.get(action as "pass") ?? "failed",
    message: output.filter((line) => !VERDICT.test(line)).join("") || undefined,
  }));
  if (failed && [...tests.values()].every(({ action }) => action === "pass" || action === "skip")) {
    entries.push({ broken: folder, message: buildErrors || output.join("") });
  }
  // `go test` says "ok" to any exit with 0, but only the testing package prints its own verdict.
  const exitedWell = output.some((line) => line.startsWith("ok "));
  if (exitedWell && !output.some((line) => /(?:PASS|FAIL)\n$/.test(line))) {
    entries.push({ unfinished: `go test was ended before it had finished in ${folder}/` });
  }
  return entries;
}

/** As without -v: one line for a package that passed, and for one that failed, each failing test with its log. */
function plainOutput({ output, tests }: GoPackage, failed: boolean): string {
  if (!failed) return output.at(-1) ?? "";
  const failures = [...tests].filter(([, { action }]) => action !== "pass" && action !== "skip");
  const logs = failures.flatMap(([name, test]) => {
    const indent = "    ".repeat(name.split("/").length - 1);
    const verdictFirst = test.output.toSorted((a, b) => Number(VERDICT.test(b)) - Number(VERDICT.test(a)));
    return verdictFirst.map((line) => indent + (VERDICT.test(line) ? line.trimStart() : line));
  });
  return [...logs, ...output].join("");
}

/** Finds a package's folder from its import path, by the main module that holds it. */
function packageFolders(cwd: string): (name: string) => string {
  const modules = outputOf(["go", "-C", cwd, "list", "-m", "-f", "{{.Path}}\t{{.Dir}}"]).split("\n")
    .map((line) => line.split("\t")).sort(([a = ""], [b = ""]) => b.length - a.length);
  return (name) => {
    const [path = "", folder] = modules.find(([path]) => `${name}/`.startsWith(`${path}/`)) ?? [];
    return folder ? join(folder, name.slice(path.length)) : join(Deno.cwd(), name);
  };
}

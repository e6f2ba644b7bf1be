// Reads journals into a report. A journal is what one runner's process wrote as it went: a JSON entry on each line.
import { relative, resolve } from "node:path";
import { asObject, asString, parseJson } from "../../base/json.ts";
import { plainMessage } from "./message.ts";
import type { TestCase, TestReport } from "./report.ts";

/** Paths are absolute. A journal opens with `runner`, and ends with `finished` unless its process was cut short. */
export type JournalEntry =
  | { runner: string; file?: string }
  // The name starts with `group`, where the file would change with a move that leaves the test as it is.
  | { test: string; group?: string; file?: string; status: TestCase["status"]; message?: string }
  | { broken: string; message: string }
  | { unfinished: string }
  | { exit: number }
  | { finished: true };

/** How a runner that has no hook is run and read. */
export interface Relay {
  argv: string[];
  read(line: string): Relayed;
  end(): Relayed;
}

/** What the user sees for a piece of a runner's output, and the entries that the piece completes. */
export interface Relayed {
  shown?: string;
  entries?: JournalEntry[];
}

/** `cwd` is the real path of the check's folder. Null when no runner wrote anything. */
export function reportOf(journals: string[], cwd: string): TestReport | null {
  const report: TestReport = { runners: [], tests: [], broken: [], unfinished: [] };
  const pathOf = relativeTo(cwd);
  const unique = numbering();
  const firstRunOf = new Map<string, number>();
  for (const [run, journal] of journals.entries()) {
    const [opening = {}, ...entries] = journal.split("\n").map((line) => asObject(parseJson(line)));
    const runner = asString(opening.runner);
    if (!runner) continue;
    if (!report.runners.includes(runner)) report.runners.push(runner);

    for (const { test, group, file, status, message, broken, unfinished } of entries) {
      if (typeof test === "string" && isStatus(status)) {
        const path = file ? pathOf(asString(file)) : undefined;
        const name = [asString(group) || path, test].filter(Boolean).join(" > ").replaceAll(`${cwd}/`, "");
        const found: TestCase = { name: unique(name), file: path, status };
        if (!firstRunOf.has(name)) firstRunOf.set(name, run);
        else if (firstRunOf.get(name) !== run) found.isRepeat = true;
        if (status === "failed" && message) found.message = plainMessage(asString(message), cwd);
        report.tests.push(found);
      } else if (typeof broken === "string") {
        report.broken.push({ file: pathOf(broken), message: plainMessage(asString(message), cwd) });
      } else if (typeof unfinished === "string") {
        report.unfinished.push(plainMessage(unfinished, cwd));
      }
    }
    if (!entries.some(({ finished }) => finished)) {
      const where = opening.file ? ` in ${pathOf(asString(opening.file))}` : "";
      const exit = entries.findLast((entry) => "exit" in entry)?.exit;
      const how = typeof exit === "number" ? `exited with ${exit}` : "was ended";
      report.unfinished.push(`${runner} ${how} before it had finished${where}`);
    }
  }
  return report.runners.length > 0 ? report : null;
}

function isStatus(value: unknown): value is TestCase["status"] {
  return value === "passed" || value === "failed" || value === "skipped";
}

/** Remembers its answers, since a file holds many tests. */
function relativeTo(cwd: string): (path: string) => string {
  const known = new Map<string, string>();
  return (path) => {
    if (!known.has(path)) known.set(path, relative(cwd, resolve(cwd, path)) || ".");
    return known.get(path)!;
  };
}

/** Tells apart tests that share a name: "adds", "adds #2". */
function numbering(): (name: string) => string {
  const counts = new Map<string, number>();
  return function unique(name: string): string {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : unique(`${name} #${count}`);
  };
}

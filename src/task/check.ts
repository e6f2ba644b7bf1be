// Runs a verify command, and says what came of it.
import { counted } from "../base/format.ts";
import { ownWorktreeAt } from "../system/worktree/own.ts";
import { shortened } from "./reports/message.ts";
import type { TestReport } from "./reports/report.ts";
import { type CheckOptions, type CheckResult, runCommand, TAIL_CHARACTERS } from "./run-command.ts";
import { environmentWithoutKeys } from "./secrets.ts";

export { type CheckOptions, type CheckResult, DEFAULT_TIMEOUT_SECONDS } from "./run-command.ts";

/** Enough for a message to say what was expected and where. */
const MIN_FAILURE_CHARACTERS = 400;

/** In one of Anchor's worktrees, this sets it up first, and throws `CannotCheck` unless the command tests that tree. */
export async function runCheck(options: CheckOptions): Promise<CheckResult> {
  const worktree = ownWorktreeAt(options.cwd);
  if (worktree) return await (await import("./worktree/check.ts")).checkInWorktree(worktree, options);
  return await runCommand(options, environmentWithoutKeys(options.keepEnv));
}

/** The command, what failed and why, and how it ended. With no failing test to name, the end of the output stands in. */
export function describeCheck({ command, exit, timed_out, seconds, tail, report }: CheckResult): string {
  const ending = timed_out ? `timed out after ${Math.round(seconds)} s` : `exit ${exit}`;
  const failures = report && describeFailures(report);
  return [`$ ${command.slice(0, 300)}`, failures || tail, `(${ending})`].filter(Boolean).join("\n");
}

/** Gives as many failures as fit with their messages, then the names of some more, then a count of the rest. */
function describeFailures({ tests, broken, unfinished }: TestReport): string {
  const failures = [
    ...broken.map(({ file, message }) => ({ title: `BROKEN ${file}`, message })),
    ...tests.flatMap(({ name, label = name, message }) => message ? [{ title: `FAILED ${label}`, message }] : []),
  ];
  if (failures.length === 0) return "";
  const share = Math.max(MIN_FAILURE_CHARACTERS, Math.floor(TAIL_CHARACTERS * 0.75 / failures.length));
  let text = unfinished.slice(0, 1).map((sign) => `${shortened(sign, 200)}\n`).join("");
  for (const [index, { title, message }] of failures.entries()) {
    const heading = shortened(title, 300);
    const hasRoom = text.length + share <= TAIL_CHARACTERS * 0.8;
    const entry = hasRoom ? `${heading}\n${shortened(message, share)}\n\n` : `${heading}\n`;
    const rest = `… and ${counted(failures.length - index, "more failure")}`;
    if (text.length + entry.length + rest.length > TAIL_CHARACTERS) return text + rest;
    text += entry;
  }
  return text.trimEnd();
}

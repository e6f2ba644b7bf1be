// Runs a shell command to its end, and reads what its test runners say.
import { BlankedStream } from "../rules/secrets/stream.ts";
import { runProgram } from "../system/program.ts";
import { secretsOf } from "./project-secrets.ts";
import { startCollection } from "./reports/collect.ts";
import { plainText, shortened } from "./reports/message.ts";
import { missingIn } from "./reports/missing.ts";
import type { TestReport } from "./reports/report.ts";

export const DEFAULT_TIMEOUT_SECONDS = 1800;

export interface CheckOptions {
  /** Run by `sh`. */
  command: string;
  cwd: string;
  timeoutSeconds?: number;
  /** Keys that the command needs, by their variables' names. */
  keepEnv?: readonly string[];
  /** Gets stdout and stderr, line by line as they come, with secrets blanked. */
  onOutput?(chunk: Uint8Array): void;
  /** Called before each run. `purpose` says why, for any run but the check of the work itself. */
  onCommand?(command: string, purpose?: string): void;
  /** Told what the check overwrote. */
  onNote?(note: string): void;
  /** Ends the command, and makes the run throw the signal's reason. */
  signal?: AbortSignal;
}

export interface CheckResult {
  /** Without any secret that it held. */
  command: string;
  exit: number;
  timed_out: boolean;
  seconds: number;
  /** The end of the output, as plain text with no secrets. */
  tail: string;
  /** Null when no runner that Anchor knows ran. */
  report: TestReport | null;
  /** The program, module or script that kept the check from starting. */
  missing: string | null;
}

/** As the `timeout` program has it. */
const TIMED_OUT = 124;
export const TAIL_CHARACTERS = 3500;
/** More is held than is kept, so that a secret is blanked before a cut can split it. */
const HELD_CHARACTERS = 32_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export async function runCommand(options: CheckOptions, env: Record<string, string>): Promise<CheckResult> {
  const { command, cwd, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, onOutput, signal } = options;
  const secrets = await secretsOf(cwd);
  const live = onOutput && new BlankedStream(secrets, (text) => onOutput(new TextEncoder().encode(text)));
  using collection = startCollection(env);
  const started = performance.now();
  const limit = AbortSignal.timeout(Math.min(Math.ceil(timeoutSeconds * 1000), MAX_TIMER_MS));
  const decoder = new TextDecoder();
  let held = "";
  const exit = await runProgram({
    argv: ["/bin/sh", "-c", 'exec /bin/sh -c "$0" 2>&1', command],
    cwd,
    env: collection.env,
    input: "",
    isolated: true,
    signal: AbortSignal.any(signal ? [signal, limit] : [limit]),
    onOutput(chunk) {
      live?.write(chunk);
      held = (held + decoder.decode(chunk, { stream: true })).slice(-HELD_CHARACTERS);
    },
  }).catch((error) => {
    if (!limit.aborted || error !== limit.reason) throw error;
  }).finally(() => live?.end());
  const seconds = Math.round(performance.now() - started) / 1000;
  const tail = secrets.blank(plainText(held)).trimEnd().slice(-TAIL_CHARACTERS).toWellFormed();
  const report = collection.read(cwd);
  // A secret is blanked before a cut can split it.
  for (const failure of report ? [...report.tests, ...report.broken] : []) {
    if (failure.message) failure.message = shortened(secrets.blank(failure.message));
    if (failure.message && "name" in failure) failure.label = secrets.blank(failure.name);
  }
  return {
    command: secrets.blank(command),
    exit: exit ?? TIMED_OUT,
    timed_out: exit === undefined,
    seconds,
    tail,
    report,
    missing: exit && !report ? missingIn(tail) : null,
  };
}

// Runs a shell command to its end, and reads what its test runners say.
import { Secrets } from "../rules/secrets/secrets.ts";
import { BlankedStream } from "../rules/secrets/stream.ts";
import { runProgram } from "../system/program.ts";
import { secretValuesOf } from "./project-secrets.ts";
import { startCollection } from "./reports/collect.ts";
import { plainMessage, plainText, shortened } from "./reports/message.ts";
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
  /** Work to do while the command runs, such as opening the ledger. If it fails, so does the run. */
  meanwhile?(): Promise<unknown>;
}

export interface CheckResult {
  /** Without any secret that it held. */
  command: string;
  exit: number;
  timed_out: boolean;
  seconds: number;
  /** The end of the output, as plain text with no secrets and none of the dependencies' stack frames. */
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
  // The values are read before the command can change them. The rules that find others load while it runs.
  const loading = Secrets.of(await secretValuesOf(cwd));
  const live = onOutput &&
    loading.then((secrets) => new BlankedStream(secrets, (text) => onOutput(new TextEncoder().encode(text))));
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
    meanwhile: () => Promise.all([options.meanwhile?.(), loading.then((secrets) => secrets.blank(command))]),
    onOutput(chunk) {
      live?.then((stream) => stream.write(chunk));
      held = (held + decoder.decode(chunk, { stream: true })).slice(-HELD_CHARACTERS);
    },
  }).catch((error) => {
    if (!limit.aborted || error !== limit.reason) throw error;
  }).finally(async () => (await live)?.end());
  const secrets = await loading;
  const seconds = Math.round(performance.now() - started) / 1000;
  const tail = plainMessage(secrets.blank(plainText(held)), cwd).slice(-TAIL_CHARACTERS).toWellFormed();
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

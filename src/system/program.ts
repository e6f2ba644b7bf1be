// Runs another program to its end, or ends it with all that it started.
import { AnchorError } from "../base/errors.ts";

export interface Program {
  argv: string[];
  cwd: string;
  /** The whole environment. */
  env: Record<string, string | undefined>;
  /** Its stdin. Without it, the program has this process's. */
  input?: string;
  /** Takes its stdout, which is otherwise this process's. */
  onOutput?(chunk: Uint8Array): void;
  /** Gives it a process group of its own, with no terminal, and ends whatever it leaves running there. */
  isolated?: boolean;
  /** Ends it, and makes `runProgram` throw the signal's reason. */
  signal?: AbortSignal;
  /** Work to do while it runs. If that fails, the program is ended and `runProgram` throws the same error. */
  meanwhile?(): Promise<unknown>;
}

/** Between asking a program to end and killing it: time to restore a terminal or stop a container. */
const GRACE_MS = 2000;
/** How long a process that outlives the program may keep its output open. */
const DRAIN_MS = 500;

/** Resolves to the exit code, which is 128 plus the signal's number if one ended it. */
export async function runProgram(program: Program): Promise<number> {
  const { input, onOutput, isolated, meanwhile } = program;
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...program.signal ? [program.signal] : []]);
  signal.throwIfAborted();
  const child = spawn(program);
  let ending: number[] = [];
  let grace: ReturnType<typeof setTimeout> | undefined;
  const end = (): void => {
    ending = treeOf(child.pid);
    send("SIGTERM", ending);
    grace = setTimeout(() => send("SIGKILL", ending), GRACE_MS);
  };
  signal.addEventListener("abort", end);

  // A program need not read its input.
  if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const reader = onOutput && child.stdout.getReader();
  const output = reader && pump(reader, onOutput);
  const work = meanwhile?.().catch((error) => failure.abort(error));
  const { code } = await child.status;

  signal.removeEventListener("abort", end);
  clearTimeout(grace);
  send("SIGKILL", isolated ? [-child.pid, ...ending] : ending);
  // The work may keep this process too busy to read, which must not use up the time for that.
  await work;
  const drain = setTimeout(() => reader?.cancel(), DRAIN_MS);
  await output;
  clearTimeout(drain);
  (ending.length > 0 ? signal : failure.signal).throwIfAborted();
  return code;
}

function spawn({ argv: [name = "", ...args], cwd, env, input, onOutput, isolated }: Program): Deno.ChildProcess {
  try {
    return new Deno.Command(name, {
      args,
      cwd,
      clearEnv: true,
      env: Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined)),
      stdin: input === undefined ? "inherit" : "piped",
      stdout: onOutput ? "piped" : "inherit",
      detached: isolated,
    }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
    throw new AnchorError(`Cannot start "${name}". Check that it is installed, executable and on the PATH.`);
  }
}

async function pump(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  onOutput: (chunk: Uint8Array) => void,
): Promise<void> {
  for (let read = await reader.read(); !read.done; read = await reader.read()) onOutput(read.value);
}

/** The process, its descendants, and (as negative ids) their groups. Test runners start browsers in groups of their own. */
function treeOf(leader: number): number[] {
  const tree = new Set([leader]);
  const children = Map.groupBy(processTable(), ([, parent]) => parent);
  for (const pid of tree) children.get(pid)?.forEach(([child]) => tree.add(child));
  return [...tree].flatMap((pid) => [-pid, pid]);
}

/** Each process's id and its parent's. Empty in a container with no `ps`, where the group alone is ended. */
function processTable(): [number, number][] {
  try {
    const { stdout } = new Deno.Command("ps", { args: ["-A", "-o", "pid=", "-o", "ppid="] }).outputSync();
    return Array.from(
      new TextDecoder().decode(stdout).matchAll(/(\d+) +(\d+)/g),
      ([, pid, parent]) => [Number(pid), Number(parent)],
    );
  } catch {
    return [];
  }
}

function send(signal: Deno.Signal, pids: number[]): void {
  for (const pid of pids) {
    try {
      Deno.kill(pid, signal);
    } catch {
      // It has already ended, or leads no group.
    }
  }
}

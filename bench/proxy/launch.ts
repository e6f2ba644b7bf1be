import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** A server that the benchmark has started. */
export interface Relay extends Disposable {
  origin: string;
  pid: number;
  /** What each call to it must carry. */
  headers: Record<string, string>;
}

/** Resolves once the program listens on `port`. Its `folder` is deleted with it. */
export async function launch(
  program: string,
  args: string[],
  { port, folder }: { port: number; folder?: Disposable },
): Promise<Relay> {
  const child = spawn(program, args, {
    stdio: ["ignore", "ignore", "inherit"],
    env: { PATH: process.env.PATH, NODE_ENV: "production" },
  });
  for (let tries = 0; !await isListening(port); tries++) {
    if (tries === 600 || child.exitCode !== null) throw new Error(`${program} did not start.`);
    await sleep(100);
  }
  return {
    origin: `http://127.0.0.1:${port}`,
    pid: child.pid!,
    headers: {},
    [Symbol.dispose]() {
      child.kill();
      folder?.[Symbol.dispose]();
    },
  };
}

function isListening(port: number): Promise<boolean> {
  return Deno.connect({ hostname: "127.0.0.1", port }).then((socket) => (socket.close(), true), () => false);
}

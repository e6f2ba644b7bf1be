// Sends a bounded number of calls over loopback, and reads what they cost from /proc.
import { readdirSync, readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile } from "../measure.ts";
import type { Relay } from "./launch.ts";
import { bodiesOf, PATHS, type Work } from "./work.ts";

const WARM_UP_ROUNDS = 2;
const ROUNDS = 3;

export interface Aim {
  /** The URL of the nth caller. */
  url(caller: number): string;
  headers: Record<string, string>;
  body(caller: number): Uint8Array;
}

/** One program under one kind of call. `pids` are the processes whose CPU is read, each by itself. */
export type Entry = Aim & { pids: number[] };

export function through({ origin, pid, headers }: Relay, work: Work): Entry {
  return { pids: [pid], headers, url: () => origin + PATHS.chat, body: bodiesOf(work) };
}

/** Each call's time to its last byte, in milliseconds. Any reply but a whole and good one fails the run. */
export async function sendCalls(
  { url, headers, body }: Aim,
  { calls, concurrency, staggerMs }: { calls: number; concurrency: number; staggerMs?: number },
): Promise<number[]> {
  const agent = new Agent({ keepAlive: true, maxFreeSockets: concurrency });
  const options = { method: "POST", agent, headers: { "content-type": "application/json", ...headers } };
  const send = (caller: number): Promise<number> =>
    new Promise((resolve, reject) => {
      const start = performance.now();
      const chunks: Buffer[] = [];
      const sent = request(url(caller), options, (response) =>
        response.on("data", (chunk) =>
          chunks.push(chunk)).on("end", () => {
            const end = performance.now();
            const reply = Buffer.concat(chunks);
            if (response.statusCode === 200 && reply.includes("concerns")) {
              resolve(end - start);
            } else reject(new Error(`${url(caller)} answered ${response.statusCode}: ${reply.toString().slice(-300)}`));
          }));
      sent.on("error", (cause) => {
        // A busy workerd may close a kept connection as idle before it has seen the call on it.
        if (sent.reusedSocket) {
          resolve(send(caller));
        } else reject(new Error(`${url(caller)} dropped a call.`, { cause }));
      }).end(body(caller));
    });

  const times: number[] = [];
  let started = 0;
  await Promise.all(Array.from({ length: concurrency }, async (_, caller) => {
    if (staggerMs) await sleep(caller * staggerMs);
    while (started++ < calls) times.push(await send(caller));
  }));
  agent.destroy();
  return times;
}

/** CPU seconds so far of a process, its threads and its children. */
export function cpuSeconds(pid: number): number {
  return readdirSync(`/proc/${pid}/task`).reduce((seconds, thread) => {
    const read = (name: string): string[] =>
      readFileSync(`/proc/${pid}/task/${thread}/${name}`, "utf8").split(" ").filter(Boolean);
    return seconds + Number(read("schedstat")[0]) / 1e9 +
      read("children").reduce((sum, child) => sum + cpuSeconds(Number(child)), 0);
  }, 0);
}

/** CPU seconds a call, for each of the entry's processes. */
export async function costOf(entry: Entry, load: Pick<Work, "calls" | "concurrency">): Promise<number[]> {
  const before = entry.pids.map(cpuSeconds);
  await sendCalls(entry, load);
  return entry.pids.map((pid, index) => (cpuSeconds(pid) - before[index]!) / load.calls);
}

/** The same for each process of each entry: the median of rounds in which they take turns, once the JIT has settled. */
export async function medianCosts(entries: Entry[], load: Pick<Work, "calls" | "concurrency">): Promise<number[]> {
  const rounds: number[][] = [];
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    const costs: number[] = [];
    for (const entry of entries) costs.push(...await costOf(entry, load));
    if (round >= 0) rounds.push(costs);
  }
  return rounds[0]!.map((_, index) => percentile(rounds.map((costs) => costs[index]!), 0.5));
}

export function micros(seconds: number): string {
  return `${Math.round(seconds * 1e6)} µs`;
}

/** Resolves once a process has used no CPU for half a second. */
export async function untilIdle(pid: number): Promise<void> {
  for (let before = -1; before !== cpuSeconds(pid); await sleep(500)) before = cpuSeconds(pid);
}

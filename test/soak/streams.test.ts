import { execFileSync } from "node:child_process";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startModel } from "../support/model.ts";
import { ADMIN_KEY, startProxy } from "../support/proxy.ts";
import { REPLIES, sse } from "../support/replies.ts";
import { residentMegabytes, sized, SOAK_TIME } from "./size.ts";

const eventsOf = (text) => REPLIES.chat.events({ text }, {}).map(sse);
const [, WORD, ...ENDING] = eventsOf(" word");

function openStream(proxy, task, content) {
  return new Promise((resolve, reject) => {
    request(`${proxy.url}/t/${task}/v1/chat/completions`, {
      method: "POST",
      agent: false,
      headers: { "x-api-key": ADMIN_KEY },
    }, resolve)
      .on("error", reject).end(JSON.stringify({ model: "local", stream: true, messages: [{ role: "user", content }] }));
  });
}

test("memory stays flat while many streams stay open", async ({ annotate }) => {
  const [count, seconds] = sized([200, 4], [2000, 300]);
  const open = [];
  using model = await startModel((_, response) => {
    open.push(response);
    response.writeHead(200, { "content-type": "text/event-stream" }).write(WORD);
  });
  await using proxy = await startProxy("deno", { endpoints: [{ name: "local", base_url: model.url }] });
  const endings = [];
  for (let index = 0; index < count; index++) {
    const response = await openStream(proxy, `task-${index}`, "Hi");
    let last;
    endings.push(
      new Promise((resolve) => response.on("data", (chunk) => last = chunk).on("close", () => resolve(String(last)))),
    );
  }

  const memory = [];
  for (let second = 0; second < seconds; second++) {
    for (const response of open) response.write(WORD);
    await sleep(1000);
    memory.push(residentMegabytes(proxy.child.pid));
  }
  for (const response of open) response.end(ENDING.join(""));

  expect((await Promise.all(endings)).filter((last) => last.endsWith("[DONE]\n\n"))).toHaveLength(count);
  expect(proxy.sql("SELECT count(*) AS calls FROM calls WHERE verdict = 'ok'")).toEqual([{ calls: count }]);
  const [early, late] = [memory.slice(0, seconds / 2), memory.slice(seconds / 2)].map((half) => Math.max(...half));
  await annotate(
    `${count} streams for ${seconds} s: at most ${early} MB in the first half and ${late} MB in the second`,
  );
  expect(late).toBeLessThan(early * 1.15 + 20);
}, SOAK_TIME);

test("on Workers, 20 open streams with 1 MB requests take less than an isolate's 128 MB", async ({ annotate }) => {
  using model = await startModel((_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(WORD);
  });
  await using proxy = await startProxy("workers", { endpoints: [{ name: "local", base_url: model.url }] });
  // The whole process, which is more than the isolate's heap.
  const workerd = Number(execFileSync("pgrep", ["-P", String(proxy.child.pid)], { encoding: "utf8" }));
  const readers = [await openStream(proxy, "warm", "Hi")];
  const atRest = residentMegabytes(workerd);
  while (readers.length <= 20) readers.push(await openStream(proxy, "big", "word ".repeat(200_000)));
  const taken = residentMegabytes(workerd) - atRest;
  for (const reader of readers) reader.destroy();
  await annotate(`${taken} MB more than at rest`);
  expect(taken).toBeLessThan(128);
});

test("a slow reader holds up its own upstream and nothing else", async ({ annotate }) => {
  const flood = eventsOf("x".repeat(12))[1].repeat(300);
  let written = 0;
  using model = await startModel(async (call, response) => {
    if (!call.body.stream) return "Hello.";
    response.writeHead(200, { "content-type": "text/event-stream" });
    while (!call.closedEarly) {
      written += flood.length;
      await new Promise((resolve) => response.write(flood, resolve));
    }
  });
  await using proxy = await startProxy("deno", { endpoints: [{ name: "local", base_url: model.url }] });
  await proxy.chat("warm");
  const memory = [residentMegabytes(proxy.child.pid)];

  for (let round = 0; round < sized(2, 60); round++) {
    const readers = await Promise.all(
      Array.from({ length: 20 }, (_, index) => openStream(proxy, `slow-${index}`, "word ".repeat(200_000))),
    );
    // Nobody reads, so the upstream has to come to a stop once the sockets' buffers are full.
    for (let before = -1; before !== written;) {
      before = written;
      await sleep(1000);
    }
    expect(written / 20 / 2 ** 20).toBeLessThan(64);
    expect((await proxy.chat("quick")).status).toBe(200);
    memory.push(residentMegabytes(proxy.child.pid));

    for (const reader of readers) reader.destroy();
    await expect.poll(async () => (await proxy.api("GET", "/endpoints/local")).body.in_flight, { timeout: 20_000 })
      .toBe(0);
    model.requests.length = written = 0;
  }
  await annotate(`MB at rest, then in each round of 20 stalled readers with 1 MB requests: ${memory.join(", ")}`);
  const half = Math.ceil(memory.length / 2);
  expect(Math.max(...memory.slice(half))).toBeLessThan(Math.max(...memory.slice(0, half)) * sized(1.25, 1.15));
  expect(Math.max(...memory)).toBeLessThan(200);
}, SOAK_TIME);

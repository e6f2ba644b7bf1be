// The app in this process, on real SQLite, so that the clock can be moved and the database's faults timed.
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { upstreamRegistry } from "../../src/fleet/registry.ts";
import { undiciTransport } from "../../src/host/undici-transport.ts";
import { Sqlite } from "../../src/host/sqlite.ts";
import { DAY, recordCall } from "../../src/ledger/calls.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { MIGRATIONS } from "../../src/ledger/schema.ts";
import { createApp } from "../../src/proxy/app.ts";
import { startModel } from "../support/model.ts";
import { Project } from "../support/project.ts";
import { REPLIES, sse, withFooter } from "../support/replies.ts";

async function startApp() {
  const project = new Project();
  const sqlite = new Sqlite(project.root);
  const trips = [];
  const model = await startModel(() => (trips.push("dispatch"), withFooter("Done.")));
  const rig = {
    trips,
    model,
    location: sqlite.location,
    now: Date.parse("2027-01-31T23:59:00Z"),
    afterWrite(_statements) {},
    fetch(method, path, body = undefined, key = "") {
      const request = new Request(`http://localhost${path}`, {
        method,
        body: JSON.stringify(body),
        headers: { "x-anchor-key": key },
      });
      return app.fetch(request, { defer() {} });
    },
    async api(...request) {
      const response = await rig.fetch(...request);
      return { status: response.status, ...await response.json() };
    },
    call: (key) => rig.api("POST", "/t/t/v1/chat/completions", { model: "m", messages: [] }, key),
    [Symbol.dispose]() {
      for (const part of [model, project]) part[Symbol.dispose]();
    },
  };
  const sql = {
    read: (statements) => (trips.push("read"), sqlite.read(statements)),
    async write(statements) {
      trips.push("write");
      const rows = await sqlite.write(statements);
      rig.afterWrite(statements);
      return rows;
    },
  };
  const registry = { current: () => upstreamRegistry(model.url) };
  const app = createApp({
    sql,
    registry,
    transport: undiciTransport(),
    now: () => rig.now,
    env() {},
    log() {},
    reach: "process",
    maxBodyBytes: 1e6,
  });
  return rig;
}

test("an uncapped call makes one round trip before dispatch and one after", async () => {
  using rig = await startApp();
  const { key } = await rig.api("POST", "/keys", { name: "k", task_id: "t" });
  rig.trips.length = 0;
  await rig.call(key);
  expect(rig.trips).toEqual(["read", "dispatch", "write"]);
});

test.each(["Network connection lost", "something else"])(
  "a settlement that commits and then throws (%s) is charged once",
  async (message) => {
    using rig = await startApp();
    const { key } = await rig.api("POST", "/keys", { name: "k", cap_tokens: 100_000 });
    const faults = [new Error(message)];
    rig.afterWrite = ([[sql]]) => {
      if (sql.startsWith("INSERT INTO calls VALUES") && faults.length > 0) throw faults.pop();
    };
    await rig.call(key);
    await rig.call(key);
    expect(faults).toEqual([]);
    expect((await rig.api("GET", "/keys")).keys).toMatchObject([{ spent_tokens: 240, reserved_tokens: 0 }]);
    expect((await rig.api("GET", "/tasks/t")).spent_tokens).toBe(240);
  },
);

test.each([["day", 200], ["month", 200], ["total", 400]])(
  "a spent cap per %s answers %i once the clock passes into February",
  async (period, status) => {
    using rig = await startApp();
    const { key } = await rig.api("POST", "/keys", { name: "k", cap_tokens: 120, period });
    expect([(await rig.call(key)).status, (await rig.call(key)).status]).toEqual([200, 400]);
    rig.now += 61_000;
    expect((await rig.call(key)).status).toBe(status);
  },
);

test("while another program holds the write lock, reads are answered and writes wait for it", async () => {
  using rig = await startApp();
  await rig.api("PUT", "/tasks/t", { title: "before" });
  const other = new DatabaseSync(rig.location);
  other.exec("BEGIN IMMEDIATE");
  // The lock is this process's, so a wait that stopped the process would never see it released.
  const written = rig.api("PUT", "/tasks/t", { title: "after" });
  await sleep(50);
  expect(await rig.api("GET", "/healthz")).toMatchObject({ ok: true });
  expect(await rig.api("GET", "/tasks/t")).toMatchObject({ title: "before" });
  expect(await new Ledger(new Sqlite(dirname(rig.location))).read(["SELECT title FROM tasks"])).toEqual([[{
    title: "before",
  }]]);
  other.close();
  expect(await written).toMatchObject({ status: 200, title: "after" });
});

test("a lock that is never released is a refusal", async () => {
  using rig = await startApp();
  await rig.api("GET", "/tasks");
  using other = new DatabaseSync(rig.location);
  other.exec("BEGIN IMMEDIATE");
  const written = rig.api("PUT", "/tasks/t", {});
  await sleep(50);
  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 16_000);
  onTestFinished(() => later.mockRestore());
  expect(await written).toMatchObject({ status: 503, error: { message: expect.stringContaining("locked") } });
});

/** Opens a stream under a cap of a million tokens. `end` has the model finish it with this many. */
async function openCappedStream(rig) {
  const { key } = await rig.api("POST", "/keys", { name: "k", cap_tokens: 1e6 });
  const ending = Promise.withResolvers();
  rig.model.script = async ({ body }, response) => {
    const eventsOf = (output) => REPLIES.chat.events({ text: "a b", usage: { input: 4, output } }, body).map(sse);
    response.writeHead(200, { "content-type": "text/event-stream" }).write(eventsOf(0).slice(0, 2).join(""));
    response.end(eventsOf(await ending.promise).slice(2).join(""));
  };
  const body = { model: "m", messages: [], stream: true, max_tokens: 30_000 };
  const response = await rig.fetch("POST", "/t/t/v1/chat/completions", body, key);
  return { response, end: ending.resolve, spent: async () => (await rig.api("GET", "/keys")).keys[0].spent_tokens };
}

test("a stream that is left after the clock was set back is charged as usual", async () => {
  using rig = await startApp();
  const { response, spent } = await openCappedStream(rig);
  rig.now -= DAY;
  await response.body.cancel();
  await expect.poll(spent).toBeGreaterThanOrEqual(10_000);
});

test.each([[25_000, 25_005], [50, 10_004]])(
  "a reply of %i tokens whose reservation expired as the clock jumped ahead is charged %i",
  async (output, charged) => {
    using rig = await startApp();
    const { response, end, spent } = await openCappedStream(rig);
    rig.now += 120_000;
    expect(await spent()).toBe(10_004);
    end(output);
    expect(await response.text()).toContain("[DONE]");
    expect([await spent(), (await rig.api("GET", "/tasks/t")).spent_tokens]).toEqual([charged, charged]);
  },
);

test("a stream goes on past a renewal, but not once its reservation has expired", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  using rig = await startApp();
  const { response, spent } = await openCappedStream(rig);
  vi.advanceTimersByTime(20_000);
  await rig.api("PUT", "/tasks/t", {});
  expect(rig.model.requests[0].closedEarly).toBe(false);

  rig.now += 120_000;
  expect(await spent()).toBeGreaterThanOrEqual(10_004);
  vi.advanceTimersByTime(20_000);
  expect(await response.text()).toContain("reservation_expired");
});

test("a lent key lasts a day", async () => {
  using rig = await startApp();
  const { key } = await rig.api("POST", "/tasks/t/key");
  expect((await rig.call(key)).status).toBe(200);
  rig.now += DAY;
  expect((await rig.call(key)).status).toBe(401);
});

test("old call rows go, and their sums stay", async () => {
  using project = new Project();
  const ledger = new Ledger(new Sqlite(project.root));
  const call = {
    task_id: null,
    key_id: null,
    requested: "m",
    endpoint: "e",
    model: "m",
    tier: "mid",
    verdict: "ok",
    status: 200,
    input: 7,
    cached: 0,
    output: 3,
    estimated: false,
    usd: null,
    ms: 1,
  };
  for (const [day, id] of [[1, 1], [20, 2], [40, 500]]) await recordCall(ledger, { ...call, at: day * DAY, id }, {});
  expect(await ledger.read(["SELECT id FROM calls"], ["SELECT sum(input + output) AS tokens FROM usage_days"])).toEqual(
    [[{ id: 2 }, { id: 500 }], [{ tokens: 30 }]],
  );
});

test("two instances migrate one new ledger at the same time", async () => {
  using project = new Project();
  const versions = await Promise.all(
    [1, 2].map(() => new Ledger(new Sqlite(project.root)).read(["SELECT version FROM migrations"])),
  );
  const all = MIGRATIONS.map((_, index) => ({ version: index + 1 }));
  expect(versions).toEqual([[all], [all]]);
});

test("a ledger from a newer Anchor is left alone", async () => {
  using project = new Project();
  await new Ledger(new Sqlite(project.root)).write(["INSERT INTO migrations (version) VALUES (99)"]);
  await expect(new Ledger(new Sqlite(project.root)).read(["SELECT 1"])).rejects.toThrow(/format 99.*Upgrade Anchor/);
});

test("one write's mistake does not fail those that share its commit", async () => {
  using project = new Project();
  const sqlite = new Sqlite(project.root);
  const results = await Promise.allSettled(
    ["CREATE TABLE a (x)", "INSERT INTO missing VALUES (1)", "INSERT INTO a VALUES (1)"].map((sql) =>
      sqlite.write([[sql]])
    ),
  );
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(await sqlite.read([["SELECT x FROM a"]])).toEqual([[{ x: 1 }]]);
});

import { expect, test } from "vitest";
import { MIGRATIONS } from "../../src/ledger/schema.ts";
import released from "../fixtures/ledger-1.json" with { type: "json" };
import { RUNTIMES, startProxy } from "../support/proxy.ts";

const WEAK = {
  name: "weak",
  model: "weak",
  tier: "mid",
  base_url: "http://127.0.0.1:9/v1",
  price: { input: 1, output: 2 },
};

/** Swaps the proxy's database for the released one. Triggers go in last, or they would count each row again. */
async function restartOnReleasedLedger(proxy, changes = []) {
  await proxy.api("GET", "/tasks");
  await proxy.stop();
  const made = proxy.sql(
    "SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB '_cf*'",
  );
  for (const { type, name } of made) proxy.sql(`DROP ${type} ${name}`);
  const literal = (value) => typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
  const isTrigger = (sql) => sql.startsWith("CREATE TRIGGER");
  for (const sql of released.schema.filter((sql) => !isTrigger(sql))) proxy.sql(sql);
  for (const [table, rows] of Object.entries(released.rows)) {
    for (const row of rows) proxy.sql(`INSERT INTO ${table} VALUES (${row.map(literal)})`);
  }
  for (const sql of [...released.schema.filter(isTrigger), ...changes]) proxy.sql(sql);
  await proxy.start();
}

test("the first migration is the one that was released", () => {
  expect(MIGRATIONS[0]).toEqual(released.schema.slice(1));
});

test.each(RUNTIMES)(
  "on %s, a ledger of 0.1.0 opens whole, keeps its stop, and takes the new results",
  async (runtime) => {
    await using proxy = await startProxy(runtime, { endpoints: [WEAK] });
    await restartOnReleasedLedger(proxy);

    for (const [path, answer] of Object.entries(released.answers)) {
      expect((await proxy.api("GET", path)).body, path).toMatchObject(answer);
    }
    expect(proxy.sql("SELECT count(*) AS calls FROM calls")).toEqual([{ calls: released.rows.calls.length }]);
    const inState = async (state) => (await proxy.api("GET", `/tasks?state=${state}&model=weak`)).body.tasks;
    expect(await inState("stopped")).toMatchObject([{ task_id: "stopped" }]);
    expect(await inState("passed")).toMatchObject([{ task_id: "done" }]);
    expect((await proxy.api("GET", "/status?since=0")).body.tiers).toMatchObject([{ attempts: 4, spent_tokens: 600 }]);
    expect((await proxy.chat("stopped")).headers["x-anchor-verdict"]).toBe("human-report");

    const token = `ghp_${"a1B2".repeat(9)}`;
    proxy.sql(`UPDATE outcomes SET evidence = 'GITHUB_TOKEN=${token}' WHERE task_id = 'stopped'`);
    expect(JSON.stringify((await proxy.api("GET", "/tasks/stopped")).body)).not.toContain(token);

    const post = async (fields) =>
      (await proxy.api("POST", "/outcomes", { task_id: "open", model: "weak", ...fields })).body.outcome;
    const audit = { changed: ["src/add.js"], tests: { passed: 3, failed: 0, skipped: 1 } };
    expect([
      await post({ actual_verify_exit: 0, proof: "unproven", ...audit }),
      await post({ actual_verify_exit: 0, reply_fault: "weakened-check", proof: "fixed" }),
      await post({ actual_verify_exit: 0, no_verdict: "tests-changed", evidence: "the diff" }),
      await post({ actual_verify_exit: 127, no_verdict: "cannot-check" }),
    ]).toMatchObject([
      { passed: true, proof: "unproven", calls: 1, ...audit },
      { passed: false, proof: null, standing: true },
      { passed: false, failure: null, evidence: "the diff" },
      { passed: false, failure: null },
    ]);
    const { body: { models } } = await proxy.api("GET", "/fitness-report");
    expect(models).toMatchObject([{ n: 8, checked: 6, passed: 2, unproven: 1, weakened: 1 }]);

    const { outcomes } = (await proxy.api("GET", "/ledger/outcomes")).body;
    const copies = outcomes.map((outcome) => ({ ...outcome, task_id: `copy-of-${outcome.task_id}` }));
    await proxy.api("POST", "/ledger/outcomes", { outcomes: copies });
    expect((await proxy.api("GET", "/ledger/outcomes")).body.outcomes.slice(outcomes.length)).toEqual(copies);
  },
);

test("what 0.1.0 imported counts as spent, and its calls with no price are known as such", async () => {
  await using proxy = await startProxy("deno", { endpoints: [WEAK] });
  await restartOnReleasedLedger(proxy, [
    `INSERT INTO outcome_imports (task_id, id, at, model, tier, claimed, passed, failed, standing, stopping, escalated,
       calls, input, cached, output, usd, ms)
     VALUES ('old', '1', 1e12, 'top', 'frontier', 'success', 1, 0, 0, 0, 0, 1, 900, 0, 100, 52.11, 0)`,
    `INSERT INTO calls SELECT at, 1, 'local', key_id, 'a', 'a', 'a', 'small', 'ok', 200, 70, 0, 7, 0, NULL, 1 FROM calls LIMIT 1`,
  ]);
  expect((await proxy.api("GET", "/status?since=0")).body.tiers).toMatchObject([
    { tier: "small", unpriced_tokens: 77 },
    { tier: "mid", spent_tokens: 600, unpriced_tokens: 0 },
    { tier: "frontier", spent_usd: 52.11 },
  ]);
  const [key] = (await proxy.api("GET", "/keys")).body.keys;
  expect([key.unpriced_tokens, (await proxy.task("local")).unpriced_tokens]).toEqual([77, 77]);
});

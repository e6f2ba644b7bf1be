// A task's state, what it cost, and finding it: the facts under the dashboard and "anchor status".
import { expect, test, vi } from "vitest";
import { onBothRuntimes } from "../support/suite.ts";

const LADDER = [{ name: "low", tier: "mid" }, { name: "top", tier: "frontier" }];
const DAY = 86_400_000;

async function fail(proxy, task, model, times = 1) {
  for (let failure = 0; failure < times; failure++) await proxy.outcome(task, 1, { model });
}

const found = async (proxy, query) =>
  (await proxy.api("GET", `/tasks?${new URLSearchParams(query)}`)).body.tasks.map(({ task_id }) => task_id);

/** The task's own state, which a search for that state must agree with. */
async function stateOf(proxy, task) {
  const { state } = await proxy.task(task);
  expect(await found(proxy, { state, q: task })).toContain(task);
  return state;
}

const importLines = (proxy, outcomes) =>
  proxy.api("POST", "/ledger/outcomes", { outcomes: outcomes.map((line, id) => ({ id: `line-${id}`, ...line })) });

onBothRuntimes((setUp) => {
  test("a failure on a lower model does not hide a stop or an escalation", async () => {
    const { proxy, task } = await setUp(undefined, [{ name: "tiny", tier: "small" }, ...LADDER]);
    await fail(proxy, task, "low", 2);
    await fail(proxy, task, "tiny");
    expect(await stateOf(proxy, task)).toBe("escalating");
    await fail(proxy, task, "top", 2);
    await fail(proxy, task, "tiny");
    expect(await proxy.task(task)).toMatchObject({ state: "stopped", next: { model: "top-model" } });
    expect((await proxy.chat(task)).headers["x-anchor-verdict"]).toBe("human-report");
    expect(await stateOf(proxy, task)).toBe("stopped");

    await proxy.api("POST", `/tasks/${task}/reset`);
    expect(await stateOf(proxy, task)).toBe("open");
  });

  test("a pass holds only until more work, or an unchecked attempt", async () => {
    const { proxy, task } = await setUp();
    const end = (unchanged) => proxy.api("POST", `/tasks/${task}/end`, { unchanged });
    await proxy.chat(task);
    await end(true);
    expect(await stateOf(proxy, task)).toBe("ended");
    await proxy.outcome(task, 0, { proof: "unproven" });
    expect(await stateOf(proxy, task)).toBe("unproven");
    await proxy.chat(task);
    expect(await proxy.task(task)).toMatchObject({ state: "running", next: { action: "continue" } });
    await end(true);
    expect(await proxy.task(task)).toMatchObject({ state: "unproven", next: { action: "done" } });
    await proxy.chat(task);
    await end(false);
    expect(await stateOf(proxy, task)).toBe("unchecked");

    const results = {
      passed: [0],
      unchecked: [null],
      blocked: [null, { no_verdict: "blocked" }],
      weakened: [0, { reply_fault: "weakened-check" }],
      looped: [null, { reply_fault: "loop", model: "local" }],
    };
    for (const [state, outcome] of Object.entries(results)) {
      const { task: { next } } = await proxy.outcome(task, ...outcome);
      expect([await stateOf(proxy, task), next.action === "done"]).toEqual([state, state === "passed"]);
    }
  });

  test("a task runs from its first call's start, also once it has escalated, and not for ever", async () => {
    const reply = Promise.withResolvers();
    const { proxy, task } = await setUp(() => reply.promise, LADDER);
    await fail(proxy, task, "low", 2);
    const call = proxy.chat(task, { stream: true });
    await vi.waitFor(async () => expect(await stateOf(proxy, task)).toBe("running"), {
      timeout: 20_000,
      interval: 300,
    });
    expect((await proxy.task(task)).reason).toBe("top-model is at work. It took over when low-model failed twice.");
    reply.resolve("Done.");
    await call;

    proxy.sql(`UPDATE tasks SET updated_at = updated_at - 180000 WHERE task_id = '${task}'`);
    expect(await stateOf(proxy, task)).toBe("unchecked");
    await proxy.outcome(`${task}-abandoned`, 1);
    await proxy.chat(task);
    expect(await found(proxy, { q: task })).toEqual([task, `${task}-abandoned`]);
    expect(await stateOf(proxy, task)).toBe("running");
  });

  test.each([
    ["spend-cap", { cap_tokens: 1 }],
    ["failed-budget", { context_window: 2 }],
    ["credentials", {}],
  ])("a task that is refused for %s needs a person, until a call is served", async (cause, declared) => {
    const { proxy, model, task } = await setUp(() => ({ status: 401, body: { error: { message: "Bad key for Hi" } } }));
    await proxy.api("PUT", `/tasks/${task}`, declared);
    await proxy.chat(task);
    await proxy.outcome(task, 1);
    const { halt, reason } = await proxy.task(task);
    expect([halt.cause, reason]).toEqual([cause, expect.not.stringContaining("Hi")]);
    expect(await found(proxy, { state: "needs-person", q: task })).toEqual([task]);

    await proxy.api("PUT", `/tasks/${task}`, { cap_tokens: null, context_window: null });
    model.script = () => "Hello.";
    await proxy.chat(task);
    expect(await proxy.task(task)).toMatchObject({ state: "running", halt: null });
  });

  test("each model of an attempt bears its own cost, also after an export and an import", async () => {
    const { proxy, task } = await setUp(({ body }) => ({ text: "Hi", usage: { input: body.seed - 1, output: 1 } }), [
      { name: "cheap", price: { input: 1, output: 1 } },
      { name: "dear", tier: "frontier", price: { input: 200, output: 200 } },
      { name: "priceless", tier: "small" },
    ]);
    for (const [model, seed] of [["cheap", 10_000], ["dear", 1000], ["priceless", 500]]) {
      await proxy.chat(task, { model, seed });
    }
    const { outcome, task: view } = await proxy.outcome(task, 0);
    expect(outcome).toMatchObject({ model: "cheap-model", shares: [{ usd: 0.01 }, { usd: 0.2 }, { usd: null }] });
    expect(view).toMatchObject({ spent_usd: expect.closeTo(0.21), unpriced_tokens: 500 });

    const line = (await proxy.api("GET", "/ledger/outcomes")).body.outcomes.at(-1);
    await importLines(proxy, [{ ...line, task_id: `${task}-copy` }]);
    expect((await proxy.task(`${task}-copy`)).unpriced_tokens).toBe(500);
    for (const since of ["", "&since=1h"]) {
      const entry = async (model) => (await proxy.api("GET", `/fitness-report?model=${model}${since}`)).body.models[0];
      expect(await entry("cheap")).toMatchObject({ n: 2, passed: 2, usd: 0.02, usd_per_pass: 0.01 });
      expect(await entry("dear")).toMatchObject({ n: 0, passed: 0, usd: 0.4 });
    }
    const { tiers } = (await proxy.api("GET", "/status")).body;
    expect(tiers.find(({ tier }) => tier === "frontier").spent_usd).toBeCloseTo(0.4);
    expect(tiers.find(({ tier }) => tier === "small")).toMatchObject({ spent_usd: 0, unpriced_tokens: 1000 });
  });

  test("a period that starts inside a day holds what was called or imported since, each once", async () => {
    const { proxy, task } = await setUp(undefined, [{ name: "timed", tier: "reasoner" }]);
    await proxy.chat(task, { model: "timed" });
    const since = (await proxy.outcome(task, 0)).outcome.timestamp + 0.001;
    const line = { task_id: `${task}-imported`, tier: "reasoner", tokens: 7 };
    await importLines(proxy, [{ ...line, timestamp: since - 0.01 }, { ...line, timestamp: since + 0.01 }]);
    await proxy.chat(task, { model: "timed" });
    await proxy.outcome(task, 0);
    const { tiers } = (await proxy.api("GET", `/status?since=${since.toFixed(3)}`)).body;
    expect(tiers).toMatchObject([{ tier: "reasoner", attempts: 2, spent_tokens: 127 }]);
  });

  test("tasks are found by words, model and UTC day", async () => {
    const { proxy } = await setUp();
    const midnight = 20_000 * DAY / 1000;
    await importLines(proxy, [
      { task_id: "before", title: "Änderung: 100% of invoices", model: "Alpha", timestamp: midnight - 0.001 },
      { task_id: "after", title: "Export the invoices", model: "alpha-2", timestamp: midnight },
      { task_id: `long-${"x".repeat(150)}`, timestamp: midnight },
    ]);
    const searches = [
      [{ q: "INVOICES" }, ["after", "before"]],
      [{ q: " invoices  export " }, ["after"]],
      [{ q: "änderung" }, ["before"]],
      [{ q: "%" }, ["before"]],
      [{ q: "x".repeat(150) }, [`long-${"x".repeat(150)}`]],
      [{ model: "alpha" }, ["before"]],
      [{ q: "invoices", to: "2024-10-03" }, ["before"]],
      [{ q: "invoices", from: "2024-10-04", to: "2024-10-04" }, ["after"]],
      [{ q: "invoices", state: "passed" }, []],
    ];
    for (const [query, ids] of searches) expect(await found(proxy, query), JSON.stringify(query)).toEqual(ids);
    expect((await proxy.api("GET", "/tasks?from=2024-02-30")).body.error.message).toContain("takes a date");
  });
});

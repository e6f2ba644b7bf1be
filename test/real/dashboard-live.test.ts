// The dashboard as time passes, in real Chromium, whose own time zone is far from UTC.
import { describe, expect, test } from "vitest";
import { click, comesToShow, photograph, press, textOf, visit } from "../support/browser.ts";
import { startModel } from "../support/model.ts";
import { ADMIN_KEY, RUNTIMES, startProxy } from "../support/proxy.ts";

const PROMPT = "the private prompt";
const say = (content) => ({ messages: [{ role: "user", content }] });
const fleet = ({ url }) => [
  { name: "cheap", tier: "mid", base_url: url, price: { input: 1, output: 1 } },
  { name: "dear", tier: "frontier", base_url: url, price: { input: 200, output: 200 } },
  { name: "priceless", tier: "small", base_url: url },
];

/** A conversation in which the model has run the same command four times. */
function looping() {
  const step = (id) => [
    {
      role: "assistant",
      tool_calls: [{ id, type: "function", function: { name: "bash", arguments: '{"command":"ls"}' } }],
    },
    { role: "tool", tool_call_id: id, content: PROMPT },
  ];
  return { messages: [...say(PROMPT).messages, ...["a", "b", "c", "d"].flatMap(step)] };
}

describe.each(RUNTIMES)("on %s", (runtime) => {
  test("an open page follows a task from its first call on, and never shows a prompt", async () => {
    let reply = Promise.withResolvers();
    using model = await startModel(() => reply.promise);
    await using proxy = await startProxy(runtime, { endpoints: fleet(model) });
    const page = await visit(proxy);
    expect(await textOf(page)).toContain("Get started");

    const first = proxy.chat("live", { stream: true, ...say(PROMPT) });
    await comesToShow(page).toMatch(/1 task running.*live cheap Running/);
    reply.resolve('<tool_call>{"name":"bash","arguments":{"command":"ls"}}</tool_call>');
    await first;
    await comesToShow(page, "#running").toContain("$0.000120");

    await click(page, "link", "live");
    await proxy.chat("live", {
      tools: [{ type: "function", function: { name: "bash", parameters: { type: "object" } } }],
    });
    await proxy.chat("live", looping());
    await proxy.outcome("live", 1);
    await proxy.chat("live", { model: "cheap" });
    await comesToShow(page, "#calls").toMatch(/Refused: failed twice.*Served Loop.*Served 1 repair.*Served/);
    expect(await textOf(page)).toMatch(/Escalating.*cheap Looped/);

    // What is unfolded stays so.
    await click(page, "link", "Overview");
    await page.getByText("The bars as figures").click();
    expect(await textOf(page)).toContain("1 task waiting for a higher tier");
    reply = Promise.withResolvers();
    const escalated = proxy.chat("live");
    await comesToShow(page).toMatch(/live dear Running/);
    expect(await textOf(page)).not.toContain("waiting for a higher tier");
    expect(await page.locator(".usage details").getAttribute("open")).toBe("");
    reply.resolve({ status: 401, body: { error: { message: `No key for ${PROMPT}` } } });
    await escalated;
    await comesToShow(page).toMatch(/1 task needs a person.*Halted Endpoint "dear" refused its key/);

    await click(page, "link", "Open the task");
    expect(await page.content()).not.toContain(PROMPT);
    await photograph(page, "calls");
    await proxy.stop();
    await page.getByRole("status").waitFor();
  });

  test("money is shown where it was spent, and what had no price is named", async () => {
    using model = await startModel(({ body }) => ({ text: "Hi", usage: { input: body.seed - 1, output: 1 } }));
    await using proxy = await startProxy(runtime, { endpoints: fleet(model) });
    const line = {
      id: "1",
      task_id: "old",
      model: "cheap",
      tier: "mid",
      actual_verify_exit: 0,
      tokens: 9e6,
      usd: 52.11,
    };
    await proxy.api("POST", "/ledger/outcomes", { outcomes: [line] });
    const page = await visit(proxy);
    expect(await textOf(page, ".figures")).toMatch(/Spent \$52.11.*Verified work cost \$52.11/);
    expect(await textOf(page)).toMatch(/old cheap Passed .* no date/);

    await proxy.chat("unknown-cost", { model: "priceless", seed: 500 });
    await proxy.chat("both", { model: "cheap", seed: 10_000 });
    await proxy.chat("both", { model: "dear", seed: 1000 });
    await proxy.outcome("both", 0);
    await page.goto(`${proxy.url}/?days=7`);
    expect(await textOf(page, ".figures")).toMatch(/Spent at least \$0.21 .* 500 tokens had no price/);
    expect(await textOf(page, "#running")).toMatch(/unknown-cost priceless Running .* no price/);
    expect(await textOf(page, ".trust [data-name='Cost/pass']")).toBe("$0.0100");
    await photograph(page, "costs");
    await click(page, "link", "both");
    expect(await textOf(page, ".attempts")).toMatch(/cheap mid .* \$0.0100 dear frontier .* \$0.20/);

    await proxy.chat("both", { model: "cheap", seed: 10 });
    await comesToShow(page).toMatch(/^both Running/);
  });

  test("UTC midnight starts a new day, and a sign-in that runs out leads back to its page", async () => {
    using model = await startModel();
    await using proxy = await startProxy(runtime, { endpoints: fleet(model), clock: true });
    await proxy.setClock("2031-03-01T23:58:00Z");
    const { key } = (await proxy.api("POST", "/keys", { name: "nightly", cap_usd: 0.06, period: "day" })).body;
    await proxy.api("POST", "/keys", { name: "ci", kind: "runner", cap_tokens: 5e6, period: "month" });
    const call = (task) => proxy.chat(task, { model: "dear", max_tokens: 20 }, { key });
    for (const task of ["evening", "across"]) await call(task);
    const page = await visit(proxy, { path: "/dashboard/keys" });
    expect(await textOf(page)).toMatch(/nightly agent Today \(UTC\) \$0.0480 of \$0.0600 80% used/);
    await photograph(page, "keys");

    await proxy.setClock("2031-03-02T00:02:30Z");
    await call("across");
    await comesToShow(page).toContain("$0.0240 of $0.0600 40% used");
    await click(page, "link", "Overview");
    expect(await textOf(page, "#running")).toMatch(/^1 task running.*across/);
    await page.getByText("The bars as figures").click();
    expect(await textOf(page, ".usage details")).toMatch(/2031-03-02 1 120 \$0.0240 2031-03-01 2 240 \$0.0480/);
    await page.goto(`${proxy.url}/dashboard/tasks/?to=2031-03-01`);
    expect(await textOf(page, "tbody")).toMatch(/^evening dear Not checked [^a]*ago$/);

    const signInAgain = async () => {
      await page.getByLabel("Key", { exact: true }).fill(ADMIN_KEY);
      await press(page, "Enter");
    };
    await proxy.setClock("2031-03-02T12:30:00Z");
    await page.reload();
    await signInAgain();
    expect(page.url()).toBe(`${proxy.url}/dashboard/tasks?to=2031-03-01`);
    // A page that is left open notices by itself.
    await click(page, "link", "evening");
    await proxy.setClock("2031-03-03T01:00:00Z");
    await signInAgain();
    expect(await textOf(page, "h1")).toBe("evening");

    for (const path of ["/dashboard/nothing", "/task", "/dashboard/tasks?from=soon", "/dashboard/task?task=eve"]) {
      await page.goto(proxy.url + path);
      expect([await textOf(page, "h1"), await textOf(page, "nav")]).toEqual([
        "Anchor cannot show this page",
        "Overview Tasks Keys",
      ]);
    }
    await photograph(page, "missing");
    await click(page, "link", "Search the titles");
    expect(await textOf(page, "tbody")).toContain("evening");
    await page.goto(`${proxy.url}/dashboard/sign-in?next=//elsewhere.invalid/`);
    expect(page.url()).toBe(`${proxy.url}/`);
  });
});

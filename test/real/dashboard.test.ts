// The dashboard in real Chromium. docs/dashboard.png is cut from .cache/screenshots/busy-light.png.
import { describe, expect, test } from "vitest";
import { click, comesToShow, PHONE, photograph, press, textOf, visit } from "../support/browser.ts";
import { startModel } from "../support/model.ts";
import { Project } from "../support/project.ts";
import { ADMIN_KEY, RUNTIMES, startProxy } from "../support/proxy.ts";
import { EVIDENCE, jsonl, SAMPLE_FLEET, sampleOutcomes } from "../support/sample-ledger.ts";

const FOOTER = "## Result\nDone.\n## How to verify\nnpm test\n## Deferred / concerns\n";
const PASSES = Array.from({ length: 30 }, (_, n) => `\x1b[32m✓\x1b[39m rejects error ${n}\n`).join("");

async function failTwice(proxy, task, { model, evidence }) {
  for (let attempt = 0; attempt < 2; attempt++) {
    await proxy.chat(encodeURIComponent(task), { model });
    await proxy.outcome(task, 1, { evidence });
  }
}

describe.each(RUNTIMES)("on %s", (runtime) => {
  test("an empty ledger shows how to start, after a sign-in", async () => {
    await using proxy = await startProxy(runtime);
    const page = await visit(proxy, { key: "wrong" });
    expect(await page.getByRole("alert").innerText()).toContain("unknown");
    await photograph(page, "sign-in");

    await page.getByLabel("Key").fill(ADMIN_KEY);
    await click(page, "button", "Sign in");
    const [, added] = /anchor (fleet add .*)/.exec(await page.innerText("main"));
    expect(await page.innerText("main")).toContain(`OPENAI_BASE_URL=${proxy.url}/v1`);
    expect(await page.evaluate("document.cookie")).toBe("");
    await photograph(page, "empty");

    // Its commands work with no terminal, and in another folder than the proxy's.
    using model = await startModel();
    using elsewhere = new Project();
    model.routes["/v1/models"] = () => ({ data: [{ id: "small-coder" }] });
    const env = { ANCHOR_URL: proxy.url, ANCHOR_KEY: ADMIN_KEY };
    await elsewhere.anchor(added.replace(/http\S+/, model.url).split(" "), { env });
    if (runtime === "workers") await elsewhere.anchor(["fleet", "push"], { env });
    await comesToShow(page).toContain("Add a model Done");

    await click(page, "button", "Sign out");
    expect(await page.innerText("h1")).toBe("Sign in");
  });

  test("a busy ledger shows what needs a person, who may reset it by keyboard", async () => {
    using model = await startModel(({ body }) =>
      body.model === "sample-reasoner"
        ? { status: 429, headers: { "retry-after": "900" }, body: { error: { message: "Rate limit" } } }
        : {
          text: `${FOOTER}I could not tell whether tax rounds per line or per invoice.`,
          usage: { input: 41_000, output: 2300 },
        }
    );
    await using proxy = await startProxy(runtime, {
      endpoints: SAMPLE_FLEET.map((endpoint) => ({ ...endpoint, base_url: model.url })),
    });
    await proxy.anchor(["ledger", "import", "-"], { input: jsonl(sampleOutcomes(420, { now: Date.now() - 600_000 })) });
    await proxy.api("PUT", "/tasks/refunds", { title: "Keep the tax on partial refunds", cap_usd: 5 });
    await failTwice(proxy, "refunds", { model: "workstation", evidence: EVIDENCE });
    await failTwice(proxy, "refunds", {
      model: "flagship",
      evidence: PASSES + EVIDENCE.replace("FAIL", "\x1b[41mFAIL\x1b[0m"),
    });
    await proxy.outcome("refunds", 1, { model: "laptop", evidence: EVIDENCE });
    await proxy.api("PUT", "/tasks/session:1", { title: "claude in shop, on search", cap_usd: 0.21 });
    for (const _ of [1, 2]) {
      await proxy.chat("session:1", { model: "flagship", messages: [{ role: "user", content: "word ".repeat(2000) }] });
    }
    await proxy.api("PUT", "/tasks/paging", { title: "Add paging to the order history", cap_usd: 2 });
    await proxy.chat("paging", { model: "flagship" });
    const results = [{ proof: "unproven" }, { reply_fault: "weakened-check" }, { reply_fault: "loop" }];
    for (const [n, result] of results.entries()) await proxy.outcome(`chore-${n}`, 0, { model: "laptop", ...result });
    await proxy.chat(null, { model: "hosted" });

    const page = await visit(proxy);
    const section = (heading) => page.locator("section", { has: page.getByRole("heading", { name: heading }) });
    expect(await section("2 tasks need a person").innerText()).toMatch(/Halted.*spend cap[^]*Stopped[^]*expected 1849/);
    expect(await textOf(page, "#running")).toMatch(
      /1 task running.*order history sample-frontier Running.*\$0.21 of \$2.00/,
    );
    expect(await textOf(page)).toContain("1 unproven pass · 1 weakened check · 1 loop · 0 blocked attempts");
    expect(await textOf(page, ".trust thead")).toContain("Claims true");
    expect(await page.innerText("#endpoints")).toMatch(/workstation[^]*Up[^]*hosted[^]*Cooling[^]*in 1\d min/);
    expect(await section("Tokens a day").locator("rect").count()).toBeGreaterThan(100);

    // The dot is where the report says it should be.
    const [{ pass_rate }] = (await proxy.api("GET", "/fitness-report?model=sample-8b")).body.models;
    const plot = section("Claimed against actual").getByRole("row", { name: /sample-8b/ }).getByRole("img");
    const [frame, dot] = [await plot.boundingBox(), await plot.locator(".actual").boundingBox()];
    expect((dot.x + dot.width / 2 - frame.x) / frame.width).toBeCloseTo(pass_rate, 2);

    await photograph(page, "busy");

    // On a phone the results stay in view, and no figure needs a mouse.
    await page.setViewportSize(PHONE);
    await click(page, "link", "7 days");
    expect(await page.locator("[aria-current=page]").innerText()).toBe("7 days");
    expect((await page.locator("#results").boundingBox()).y).toBeLessThan(50);
    const { models } = (await proxy.api("GET", "/fitness-report?since=7d")).body;
    expect(await textOf(page, ".figures")).toContain(
      `Verified passes ${models.reduce((sum, { passed }) => sum + passed, 0)} `,
    );
    expect(await textOf(page, ".trust")).toMatch(/Said it was done in \d+%, and passed in \d+%/);
    await page.getByText("The bars as figures").click();
    expect(await textOf(page, ".usage details")).toMatch(/\d{4}-\d\d-\d\d \d+ [\d.]+[kM] \$/);
    // On a slow machine it would have gone quiet by now.
    await proxy.api("PUT", "/tasks/paging", {});
    await click(page, "link", "All tasks");
    expect(await textOf(page)).toMatch(/order history sample-frontier Running \$0.21 of \$2.00 (just now|\d min ago)/);
    await photograph(page, "tasks");

    await page.getByLabel("Title or id").fill("PARTIAL tax");
    await page.getByRole("combobox", { name: "State" }).selectOption("Needs a person");
    await page.getByRole("combobox", { name: "Model" }).selectOption("sample-frontier");
    await click(page, "button", "Search");
    expect(await textOf(page, ".totals")).toBe("1 task · 173k tokens · $0.41 Stopped: 1");

    await click(page, "link", "Keep the tax");
    expect(await page.locator(".attempts h3").allInnerTexts()).toEqual(
      ["sample-coder-32b", "sample-coder-32b", "sample-frontier", "sample-frontier", "sample-8b"].map((name) =>
        `${name} Failed`
      ),
    );
    expect(await section("Human report").innerText()).toContain("per line or per invoice");
    expect(await page.locator(".attempts > li > pre").allInnerTexts()).toEqual(Array(5).fill(EVIDENCE));
    expect(await page.textContent("main")).not.toContain("[32m");
    await photograph(page, "task");

    for (let presses = 0; presses < 6; presses++) await page.keyboard.press("Tab");
    expect(await page.locator(":focus").innerText()).toBe("Reset failures");
    await press(page, "Enter");
    expect(await page.innerText("main")).toMatch(/Failed, since cleared[^]*A person reset this task/);
    expect((await proxy.task("refunds")).next.action).toBe("continue");
  });

  test("markup in every text field stays text", async () => {
    const markup = (field) =>
      `"'></pre></title></svg><b id=x>${field}</b><script>document.title=1</script>[a](/b)&amp;`;
    using model = await startModel(() => FOOTER + markup("footer"));
    await using proxy = await startProxy(runtime, {
      endpoints: [{ name: "local", tier: "frontier", model: markup("model"), base_url: model.url }],
    });
    const task = markup("task");
    const line = { model: markup("imported"), tier: markup("tier"), endpoint: markup("endpoint"), task_id: task };
    await proxy.anchor(["ledger", "import", "-"], { input: jsonl([line]) });
    await proxy.api("PUT", `/tasks/${encodeURIComponent(task)}`, { title: markup("title") + "W".repeat(300) });
    await failTwice(proxy, task, { model: "local", evidence: `${markup("evidence")}\n${"W".repeat(900)}` });

    const expectText = async (page, fields) => {
      for (const field of fields) expect(await page.textContent("main")).toContain(markup(field));
      expect(await page.locator("b, main script, a[href='/b']").count()).toBe(0);
    };
    const page = await visit(proxy, { path: `/dashboard/task?${new URLSearchParams({ task })}` });
    await expectText(page, ["task", "title", "model", "imported", "tier", "endpoint", "evidence", "footer"]);
    expect(await page.title()).toContain(markup("title"));
    await photograph(page, "markup-task");
    await click(page, "link", "Overview");
    await expectText(page, ["title", "model", "imported", "tier", "evidence"]);
    await photograph(page, "markup");
    await click(page, "button", "Reset failures");
    expect((await proxy.task(encodeURIComponent(task))).next.failures).toBe(0);

    await click(page, "link", "Tasks");
    await page.getByLabel("Title or id").fill(markup("title"));
    await press(page, "Enter");
    await expectText(page, ["title", "model"]);
    expect(await page.getByLabel("Title or id").inputValue()).toBe(markup("title"));
    await page.goto(`${proxy.url}/dashboard/task?${new URLSearchParams({ task: markup("missing") })}`);
    await expectText(page, ["missing"]);
  });
});

test.each([ADMIN_KEY, ""])("a form on another local page cannot reset a task (admin key %j)", async (key) => {
  await using proxy = await startProxy("deno", { env: { ANCHOR_ADMIN_KEY: key } });
  for (let failure = 0; failure < 2; failure++) await proxy.outcome("stuck", 1);
  const form = `<form method="post" action="${proxy.url}/dashboard/reset?task=stuck"><button>Go</button></form>`;
  await using other = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(form, { headers: { "content-type": "text/html" } }),
  );

  const page = await visit(proxy, { key });
  await page.goto(`http://127.0.0.1:${other.addr.port}`);
  await click(page, "button", "Go");
  expect(await page.innerText("main")).toContain("only from its own dashboard");
  expect((await proxy.task("stuck")).next.action).toBe("human-report");

  await click(page, "link", "overview");
  await click(page, "button", "Reset failures");
  expect((await proxy.task("stuck")).next.action).toBe("continue");
});

// The dashboard's access rules. How it looks and works is tested in a browser, in test/real.
import { expect, test } from "vitest";
import { EMPTY_REGISTRY } from "../../src/fleet/registry.ts";
import { Sqlite } from "../../src/host/sqlite.ts";
import { createApp } from "../../src/proxy/app.ts";
import { Project } from "../support/project.ts";
import { ADMIN_KEY } from "../support/proxy.ts";
import { jsonl } from "../support/sample-ledger.ts";
import { onBothRuntimes } from "../support/suite.ts";

function post(proxy, path, { headers = {}, body = undefined } = {}) {
  return proxy.fetch(path, {
    method: "POST",
    key: "",
    redirect: "manual",
    body,
    headers: { origin: proxy.url, ...headers },
  });
}

async function signIn(proxy, key) {
  const response = await post(proxy, "/dashboard/sign-in", { body: new URLSearchParams({ key }) });
  const [setCookie = ""] = response.headers.getSetCookie();
  return { status: response.status, setCookie, cookie: setCookie.split(";")[0] };
}

const view = (proxy, cookie, path = "/") => proxy.api("GET", path, undefined, { key: "", headers: { cookie } });

onBothRuntimes((setUp) => {
  test("every page needs a key, and shows nothing of the ledger without one", async () => {
    const { proxy, task } = await setUp();
    await proxy.outcome(task, 1, { evidence: "private output" });
    for (const path of ["/", "/dashboard/tasks", "/dashboard/keys", `/dashboard/task?task=${task}`]) {
      const { status, body } = await view(proxy, "", path);
      expect([status, body.includes('type="password"'), body.includes("private")]).toEqual([401, true, false]);
      expect((await proxy.api("GET", path)).status).toBe(200);
    }
    expect((await post(proxy, `/dashboard/reset?task=${task}`)).status).toBe(401);
  });

  test("the cookie holds no key, cannot be altered, and opens only the pages", async () => {
    const { proxy, model, task } = await setUp();
    const { cookie, setCookie } = await signIn(proxy, ADMIN_KEY);
    expect(setCookie).toMatch(/HttpOnly; SameSite=Lax/);
    expect(decodeURIComponent(cookie)).not.toContain(ADMIN_KEY);
    const page = await view(proxy, cookie);
    expect([page.status, page.headers["content-security-policy"]]).toEqual([
      200,
      expect.stringMatching(/^default-src 'none'/),
    ]);

    expect((await view(proxy, cookie.replace("=", "=9"))).status).toBe(401);
    expect((await view(proxy, cookie, "/tasks")).status).toBe(401);
    expect((await proxy.chat(task, {}, { key: "", headers: { cookie } })).status).toBe(401);
    expect(model.requests).toEqual([]);
  });

  test("a runner key looks but cannot reset, an agent key gets no session, and revoking ends one", async () => {
    const { proxy, task } = await setUp();
    const create = async (kind) => (await proxy.api("POST", "/keys", { name: `${task}-${kind}`, kind })).body;
    expect(await signIn(proxy, (await create("agent")).key)).toMatchObject({ status: 403, cookie: "" });

    const runner = await create("runner");
    const { cookie } = await signIn(proxy, runner.key);
    await proxy.outcome(task, 1);
    expect((await view(proxy, cookie, `/dashboard/task?task=${task}`)).body).toContain("Only the admin key");
    expect((await post(proxy, `/dashboard/reset?task=${task}`, { headers: { cookie } })).status).toBe(403);
    expect((await proxy.task(task)).next.failures).toBe(1);

    await proxy.anchor(["keys", "revoke", runner.id]);
    expect((await view(proxy, cookie)).status).toBe(401);
  });

  test("a post from any other origin is refused, even with the cookie", async () => {
    const { proxy, task } = await setUp();
    const { cookie } = await signIn(proxy, ADMIN_KEY);
    await proxy.outcome(task, 1);
    const reset = (headers) => post(proxy, `/dashboard/reset?task=${task}`, { headers: { cookie, ...headers } });
    for (const headers of [{ origin: "http://127.0.0.1:1" }, { origin: "null" }, { "sec-fetch-site": "same-site" }]) {
      expect((await reset(headers)).status).toBe(403);
    }
    expect((await proxy.task(task)).next.failures).toBe(1);
    expect((await reset({})).status).toBe(303);
    expect((await proxy.task(task)).next.failures).toBe(0);
  });

  test("newer tasks that can still escalate do not hide one that needs a person", async () => {
    const { proxy, task } = await setUp(undefined, [{ name: "low", tier: "mid" }, { name: "top", tier: "frontier" }]);
    const twice = (line) => [line, line].map((line) => ({ ...line, actual_verify_exit: 1 }));
    const lines = [
      ...twice({ task_id: task, model: "top-model", tier: "frontier", timestamp: 1, evidence: "the old failure" }),
      ...Array.from(
        { length: 60 },
        (_, n) => twice({ task_id: `${task}-${n}`, model: "low-model", tier: "mid", timestamp: 2 }),
      ).flat(),
    ];
    await proxy.anchor(["ledger", "import", "-"], { input: jsonl(lines) });
    const { body } = await proxy.api("GET", "/");
    for (const text of ["1 task needs a person", "the old failure", "60 tasks waiting"]) {
      expect(body).toContain(text);
    }
  });

  test("an endpoint is not shown as up until it has answered", async () => {
    const { proxy, model, task } = await setUp(() => ({ status: 401, body: {} }), [{ name: "fresh" }]);
    const state = async () => /class="pulse"[^]*?1 (\w+)</.exec((await proxy.api("GET", "/")).body)[1];
    await proxy.outcome(task, 0);
    expect(await state()).toBe("idle");
    await proxy.chat(task);
    expect(await state()).toMatch(/failing|down/);
    model.script = () => "Hello.";
    await proxy.chat(task);
    expect(await state()).toBe("up");
  });
});

test("a session outlasts a restart, but not twelve hours or a change of the admin key", async () => {
  using project = new Project();
  const sql = new Sqlite(project.root);
  const start = (key, hours) =>
    createApp({
      sql,
      registry: { current: () => EMPTY_REGISTRY },
      now: () => hours * 3_600_000,
      env: () => key,
      reach: "network",
    });
  const signedIn = await start(ADMIN_KEY, 0).request("https://anchor.example/dashboard/sign-in", {
    method: "POST",
    headers: { origin: "https://anchor.example" },
    body: new URLSearchParams({ key: ADMIN_KEY }),
  });
  const [cookie, ...attributes] = signedIn.headers.get("set-cookie").split("; ");
  expect(attributes).toContain("Secure");

  const statuses = [];
  for (const app of [start(ADMIN_KEY, 11.9), start(ADMIN_KEY, 12.1), start("another-admin-key", 1)]) {
    statuses.push((await app.request("https://anchor.example/", { headers: { cookie } })).status);
  }
  sql.close();
  expect(statuses).toEqual([200, 401, 401]);
});

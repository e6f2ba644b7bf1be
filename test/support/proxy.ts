// A real proxy on either runtime, for black-box tests: the built CLI on Deno with SQLite, or workerd with D1 and KV.
import Anthropic from "@anthropic-ai/sdk";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import { stringify } from "yaml";
import { ledgerFolder } from "../../src/host/ledger-place.ts";
import { ANCHOR, CHECKOUT, Project } from "./project.ts";

export const RUNTIMES = ["deno", "workers"];
export const ADMIN_KEY = "test-admin-key-0123456789";

const LAUNCH = {
  deno: ({ args, variables }) => {
    const serve = ["serve", "--port", "0", ...args];
    if (!variables.TEST_CLOCK) return [ANCHOR, serve];
    const flags = [
      "-A",
      "--no-config",
      "--unstable-no-legacy-abort",
      `--preload=${CHECKOUT}/test/support/clock/deno.mjs`,
    ];
    return [Deno.execPath(), ["run", ...flags, join(CHECKOUT, "dist/main.js"), ...serve]];
  },
  workers: ({ project, variables }) => [
    "node",
    [join(CHECKOUT, "test/support/workerd.mjs"), project.path("state"), JSON.stringify(variables)],
  ],
};

/** Declare it with `await using`, or share one through `useProxy` in suite.ts. `env` is the proxy's environment, or its secrets. */
export async function startProxy(
  runtime,
  { env = {}, args = [], project = new Project(), endpoints = undefined, clock = false } = {},
) {
  if (clock) {
    project.write({ "../clock": "0" });
    env = { ...env, TEST_CLOCK: project.path("../clock") };
  }
  const proxy = new TestProxy(runtime, project, { ANCHOR_ADMIN_KEY: ADMIN_KEY, ...env }, args);
  await proxy.start();
  if (endpoints) await proxy.setFleet(endpoints);
  return proxy;
}

class TestProxy {
  url = "";
  /** All that the proxy has printed. */
  log = "";
  child;
  #exited;

  constructor(readonly runtime, readonly project, readonly variables, readonly args) {}

  /** `limits` is shell text that runs first. */
  async start(limits = ":") {
    const [bin, args] = LAUNCH[this.runtime](this);
    // Its own process group, so that a kill reaches workerd too.
    this.child = spawn("sh", ["-c", `${limits}; exec "$@"`, "sh", bin, ...args], {
      cwd: this.project.root,
      env: { ...this.project.env, ...this.variables },
      detached: true,
    });
    this.#exited = new Promise((resolve) => this.child.on("exit", (code) => resolve(code)));
    this.child.stderr.on("data", (text) => this.log += text);
    this.url = await new Promise((resolve, reject) => {
      this.child.stdout.on("data", (text) => {
        this.log += text;
        const url = /listening on (http:\/\/[^\s/]+)/.exec(text)?.[1];
        if (url) resolve(url);
      });
      this.#exited.then(() => reject(new Error(`The proxy did not start:\n${this.log}`)));
    });
  }

  /** Sets the clock of a proxy that was started with `clock`. It runs on from there. */
  async setClock(time) {
    const ahead = Date.parse(time) - Date.now();
    if (this.runtime === "workers") await this.api("GET", `/clock?ahead=${ahead}`);
    else this.project.write({ "../clock": String(ahead) });
  }

  /** Resolves to the exit code. */
  stop(signal = "SIGKILL") {
    if (this.child.exitCode === null && this.child.signalCode === null) process.kill(-this.child.pid, signal);
    return this.#exited;
  }

  /** Replaces the registry, as a user would on this runtime. */
  async setFleet(endpoints, roles = undefined, settings = {}) {
    const text = stringify({ endpoints, roles, ...settings });
    if (this.runtime === "workers") {
      const { status, body } = await this.api("PUT", "/registry", { text });
      if (status !== 200) throw new Error(body.error.message);
    } else {
      this.project.write({ ".anchor/endpoints.yaml": text });
      await sleep(110);
    }
  }

  fetch(path, { key = ADMIN_KEY, headers = {}, url = this.url, ...init } = {}) {
    return fetch(url + path, { ...init, headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers } });
  }

  /** `{ status, headers, body }`, with the body parsed if it is JSON. */
  async api(method, path, body = undefined, options = {}) {
    const response = await this.fetch(path, { method, body: JSON.stringify(body), ...options });
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response[isJson ? "json" : "text"](),
    };
  }

  /** One Chat Completions call, as `api` returns it. */
  chat(task, fields = {}, options = {}) {
    const body = { model: "executor", messages: [{ role: "user", content: "Hi" }], ...fields };
    return this.api("POST", `${task ? `/t/${task}` : ""}/v1/chat/completions`, body, options);
  }

  /** A call whose caller gives up after 400 ms. */
  async chatAndLeave(task, fields = {}, options = {}) {
    const url = [...this.log.matchAll(/to leave early, on (http:\S+)\//g)].at(-1)?.[1];
    await this.chat(task, fields, url ? { ...options, url } : { ...options, signal: AbortSignal.timeout(400) }).catch(
      () => {},
    );
  }

  async task(task) {
    return (await this.api("GET", `/tasks/${task}`)).body;
  }

  async outcome(task_id, actual_verify_exit, fields = {}) {
    return (await this.api("POST", "/outcomes", { task_id, actual_verify_exit, ...fields })).body;
  }

  openai(task, options = {}) {
    return new OpenAI({ baseURL: `${this.url}${task ? `/t/${task}` : ""}/v1`, apiKey: ADMIN_KEY, ...options });
  }

  anthropic(task, options = {}) {
    return new Anthropic({
      baseURL: `${this.url}${task ? `/t/${task}` : ""}`,
      apiKey: ADMIN_KEY,
      authToken: null,
      ...options,
    });
  }

  /** Runs the CLI against this proxy. */
  anchor(args, options = {}) {
    return this.project.anchor(args, {
      ...options,
      env: { ANCHOR_URL: this.url, ANCHOR_KEY: ADMIN_KEY, ...options.env },
    });
  }

  /** Runs SQL on the ledger's own file: to see what is stored, or to age it. */
  sql(statement) {
    const folder = this.runtime === "deno"
      ? ledgerFolder(this.project)
      : this.project.path("state/d1/miniflare-D1DatabaseObject");
    const file = readdirSync(folder).find((name) => name.endsWith(".sqlite") && name !== "metadata.sqlite");
    const database = new DatabaseSync(join(folder, file), { timeout: 5000 });
    try {
      return database.prepare(statement).all();
    } finally {
      database.close();
    }
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
    this.project[Symbol.dispose]();
  }
}

import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { Project } from "../../support/project.ts";
import { startProxy } from "../../support/proxy.ts";
import { answer, llamaCpp, ollama, startServer, vllm } from "../../support/server-kinds.ts";

const REGISTRY = ".anchor/endpoints.yaml";
const endpointsOf = (project) => parse(project.read(REGISTRY)).endpoints;
const add = (project, args, options = {}) => project.anchor(["fleet", "add", ...args], options);

describe("fleet add URL", () => {
  test.each(["", "/", "/v1", "/v1/", "/v1/chat/completions"])("finds vLLM at its origin plus %j", async (path) => {
    using project = new Project();
    using server = await startServer(vllm());
    const { code, stdout } = await add(project, [server.origin + path, "--tier", "Mid"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/roles +executor, tuner/);
    expect(stdout).toContain("No endpoint has these roles yet: planner, critic.");
    expect(endpointsOf(project)).toEqual([{
      name: "vllm",
      tier: "mid",
      base_url: `${server.origin}/v1`,
      model: "Qwen/Qwen3-32B",
      protocols: ["chat", "responses", "messages"],
      price: { input: 0, output: 0 },
      quirks: { max_context: 40960 },
    }]);
  });

  test("takes llama.cpp's context from its slot, and leaves out a Responses route that Codex cannot use", async () => {
    using project = new Project();
    using server = await startServer(llamaCpp());
    const { stdout } = await add(project, [server.origin.replace("http://", ""), "--tier", "small"]);
    expect(stdout).toContain("refuses Codex's tools");
    expect(endpointsOf(project)).toMatchObject([{ protocols: ["chat", "messages"], quirks: { max_context: 1024 } }]);
  });

  test("lists Ollama's models when none is named, and loads the named one to see its context", async () => {
    using project = new Project();
    using server = await startServer(ollama());
    const unnamed = await add(project, [server.origin, "--tier", "mid"]);
    expect(unnamed).toMatchObject({ code: 2, stderr: expect.stringMatching(/--model:\s+qwen3:latest\s+gemma3:4b/) });
    expect((await add(project, [server.origin, "--tier", "mid", "--model", "gema3:4b"])).stderr).toContain(
      '"gemma3:4b"?',
    );

    await add(project, [server.origin, "--tier", "mid", "--model", "qwen3"]);
    expect(endpointsOf(project)).toMatchObject([
      { name: "ollama", protocols: ["chat"], quirks: { max_context: 4096, output_cap_field: "max_tokens" } },
    ]);
  });

  test("credits a server that answers 200 to any route with Chat alone, and invents no context size", async () => {
    using project = new Project();
    using server = await startServer({ "GET /v1/models": { data: [{ id: "m" }] } }, answer(200, { error: "no route" }));
    const { stdout } = await add(project, [server.origin, "--tier", "mid"]);
    expect(stdout).toContain("Its context size is unknown");
    expect(endpointsOf(project)).toEqual([{
      name: "server",
      tier: "mid",
      base_url: `${server.origin}/v1`,
      model: "m",
      protocols: ["chat"],
      price: { input: 0, output: 0 },
    }]);
  });

  test("sends the named key, and writes only its variable", async () => {
    using project = new Project();
    const models = ({ headers }) =>
      headers.authorization === "Bearer sk-secret" ? [{ id: "m", context_length: 8192 }] : answer(401);
    using server = await startServer({ "GET /v1/models": models });
    expect((await add(project, [server.origin, "--tier", "mid"])).stderr).toContain("--api-key-env");

    const env = { MY_API_KEY: "sk-secret" };
    const { stdout } = await add(project, [server.origin, "--tier", "mid", "--api-key-env", "MY_API_KEY", "--json"], {
      env,
    });
    expect(JSON.parse(stdout).endpoint).toMatchObject({ api_key_env: "MY_API_KEY", quirks: { max_context: 8192 } });
    expect(stdout + project.read(REGISTRY)).not.toContain("sk-secret");
  });

  test("follows no redirect, and sends no variable but a key's", async () => {
    using project = new Project();
    using other = await startServer(vllm());
    using server = await startServer({}, answer(307, {}, { location: `${other.origin}/v1/models` }));
    expect((await add(project, [server.origin, "--tier", "mid"])).code).toBe(2);
    expect((await add(project, [other.origin, "--tier", "mid", "--api-key-env", "HOME"])).code).toBe(2);
    expect(other.requests).toEqual([]);
  });

  test("names a server that is down without its credentials, and writes nothing", async () => {
    using project = new Project();
    const server = await startServer({});
    server[Symbol.dispose]();
    const { code, stderr } = await add(project, [`${server.origin.replace("//", "//me:hunter2@")}/v1?key=hunter2`]);
    expect(code).toBe(2);
    expect(stderr).toContain(`Cannot use ${server.origin}/v1: Connection refused`);
    expect(stderr).not.toContain("hunter2");
    expect(project.has(REGISTRY)).toBe(false);
  });
});

describe("fleet add PRESET", () => {
  test("writes each preset with no key", async () => {
    using project = new Project();
    expect((await add(project, ["openai"])).stdout).toContain("Set OPENAI_API_KEY");
    await add(project, ["Anthropic", "--alias", "claude-*", "--price", "5,25", "--context", "200000"]);
    await add(project, ["openrouter", "--model", "qwen/qwen3-coder", "--tier", "mid"]);
    expect(endpointsOf(project)).toMatchObject([
      {
        name: "openai",
        tier: "frontier",
        protocols: ["chat", "responses"],
        quirks: { output_cap_field: "max_completion_tokens" },
      },
      { name: "anthropic", aliases: ["claude-*"], price: { input: 5, output: 25 }, quirks: { max_context: 200000 } },
      { name: "openrouter", tier: "mid", model: "qwen/qwen3-coder", api_key_env: "OPENROUTER_API_KEY" },
    ]);
  });

  test.each([
    [["antropic"], 'Did you mean "anthropic"?'],
    [["openai"], 'already, as "openai"'],
    [["openai", "--model", "small-one"], "--tier"],
    [["openai", "--tier", "fronteir"], 'Did you mean "frontier"?'],
    [["anthropic", "--name", "openai"], "Give another --name"],
    [["anthropic", "--name", "critic"], "is a role"],
    [["anthropic", "--price", "3"], "two figures"],
    [["anthropic", "--context", "1.5"], "whole number"],
  ])("refuses %j and leaves the registry alone", async (args, message) => {
    using project = new Project();
    await add(project, ["openai"]);
    const before = project.read(REGISTRY);
    expect(await add(project, args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect(project.read(REGISTRY)).toBe(before);
  });

  test("loses none of several made at once", async () => {
    using project = new Project();
    await Promise.all(["a", "b", "c", "d"].map((model) => add(project, ["openai", "--model", model, "--tier", "mid"])));
    expect(endpointsOf(project).map(({ name }) => name)).toEqual(["openai", "openai-2", "openai-3", "openai-4"]);
  });
});

describe("reading the fleet", () => {
  test("list says what is wrong with each endpoint", async () => {
    using server = await startServer({
      ...vllm(),
      "GET /locked/models": answer(401),
      "GET /loading/models": answer(503),
    });
    const at = (name, path, fields = {}) => ({
      name,
      base_url: server.origin + path,
      model: "Qwen/Qwen3-32B",
      ...fields,
    });
    const endpoints = [
      at("good", "/v1"),
      at("renamed", "/v1", { model: "gone" }),
      at("keyless", "/v1", { api_key_env: "UNSET_API_KEY" }),
      at("locked", "/locked"),
      at("loading", "/loading"),
      at("mistyped", "/v2"),
    ];
    using project = new Project({ [REGISTRY]: stringify({ endpoints }) });
    const list = JSON.parse((await project.anchor(["fleet", "list", "--json"])).stdout);
    expect(list.endpoints.map(({ health }) => health.state)).toEqual([
      "up",
      "no-model",
      "no-key",
      "refused",
      "down",
      "unlisted",
    ]);
    expect((await project.anchor(["fleet", "list"])).stdout).toMatch(/keyless .* no-key: UNSET_API_KEY is not set/);
    const { stdout: summary } = await project.anchor(["fleet", "list", "--summary"]);
    expect([summary.split(" · ")[0], /Qwen|127\.0/.test(summary)]).toEqual(["good", false]);
  });

  test("show gives the detail without the URL's credentials, and route gives the reason", async () => {
    const endpoints = [{
      name: "big",
      tier: "reasoner",
      base_url: "http://me:hunter2@127.0.0.1:1/v1",
      quirks: { strip_think: true },
    }];
    using project = new Project({ [REGISTRY]: stringify({ endpoints }) });
    const { stdout } = await project.anchor(["fleet", "show", "big"]);
    expect(stdout).toMatch(/roles +planner, critic\n +url +http:\/\/127.0.0.1:1\/v1\n[^]*strip_think: true/);
    expect(await project.anchor(["fleet", "show", "bgi"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("big"),
    });

    const routed = await project.anchor(["fleet", "route", "-", "--json"], { input: "Please review this diff" });
    expect(JSON.parse(routed.stdout)).toEqual({ role: "critic", reason: 'it says "review"', endpoints: ["big"] });
  });

  test("with ANCHOR_URL, list shows that proxy's fleet and asks no server", async () => {
    using server = await startServer(vllm());
    await using proxy = await startProxy("deno", { endpoints: [{ name: "far", base_url: `${server.origin}/v1` }] });
    expect((await proxy.anchor(["fleet", "list"])).stdout).toMatch(/far .* no fault seen/);
    expect(server.requests).toEqual([]);
  });
});

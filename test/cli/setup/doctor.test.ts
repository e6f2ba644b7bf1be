import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { ANCHOR, Project } from "../../support/project.ts";
import { ADMIN_KEY, startProxy } from "../../support/proxy.ts";
import { answer, llamaCpp, startServer, vllm } from "../../support/server-kinds.ts";
import { json, snapshot } from "./support.ts";

const registry = (endpoints) => ({ ".anchor/endpoints.yaml": stringify({ endpoints }) });

/** One area's findings, each as a line. */
async function findings(project, wanted, env = {}) {
  const result = await json(project, ["doctor"], { env });
  return result.findings.filter(({ area }) => area === wanted).map(({ status, message, fix }) =>
    [status, message, fix].filter(Boolean).join(" | ")
  );
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("a sound set-up passes, and the doctor writes nothing", async () => {
  using server = await startServer(vllm());
  await using proxy = await startProxy("deno");
  using project = Project.withGit();
  await project.anchor(["init"]);
  await project.anchor(["fleet", "add", server.origin, "--tier", "mid"]);
  const before = snapshot(project.root);

  const result = await json(project, ["doctor"], { env: { ANTHROPIC_BASE_URL: proxy.url } });
  expect(result.findings.map(({ area, status }) => `${area} ${status}`))
    .toEqual(["fleet ok", "ledger ok", "git ok", "scaffold ok", "agents ok", "hooks ok"]);
  expect(result.code).toBe(0);
  expect(snapshot(project.root)).toEqual(before);
});

test("each endpoint's reach, key, model and real context size are checked", async () => {
  using llama = await startServer(llamaCpp());
  using hosted = await startServer(vllm());
  using locked = await startServer({}, answer(401));
  using broken = await startServer({}, answer(503));
  using project = new Project(registry([
    { name: "small", base_url: `${llama.origin}/v1`, quirks: { max_context: 32768 } },
    { name: "ungated", base_url: `${hosted.origin}/v1`, model: "Qwen/Qwen3-32B" },
    { name: "typo", base_url: `${hosted.origin}/v1`, model: "Qwen/Qwen3-32" },
    { name: "keyless", base_url: `${hosted.origin}/v1`, api_key_env: "ABSENT_API_KEY" },
    { name: "locked", base_url: `${locked.origin}/v1?key=secret`, api_key_env: "WRONG_API_KEY" },
    { name: "bare", base_url: hosted.origin },
    { name: "broken", base_url: `${broken.origin}/v1` },
  ]));

  const lines = await findings(project, "fleet", { WRONG_API_KEY: "secret" });
  expect(lines).toEqual(matching(
    /^fail.*declares 32768.*max_context to 1024/,
    /^warn.*max_context to 40960/,
    /^fail.*Did you mean "Qwen\/Qwen3-32B"/,
    /^fail.*ABSENT_API_KEY is not set/,
    /^fail.*refuses the key in WRONG_API_KEY/,
    /^warn.*ends in \/v1/,
    /^fail.*503.*Start the server/,
  ));
  expect(lines.join()).not.toContain("secret");
  expect((await project.anchor(["doctor"])).code).toBe(1);
});

test("a registry mistake is reported once, with its line, and the other checks still run", async () => {
  using project = new Project({ ".anchor/endpoints.yaml": "endpoints:\n  - name: a\n    teir: mid\n" });
  const { stdout, code } = await project.anchor(["doctor"]);
  expect(code).toBe(1);
  expect(stdout.match(/^fail/gm)).toHaveLength(1);
  expect(stdout).toMatch(/endpoints\.yaml:3.*git init.*anchor init/s);
});

test("a damaged ledger, git's faults and a stale scaffold each name their fix", async () => {
  using project = Project.withGit({ "var/fleet-metrics/ledger.sqlite": "not a database", ".gitignore": ".plans/\n" });
  await project.anchor(["init"]);
  rmSync(project.path(".anchor/ANCHOR.md"));
  expect(await findings(project, "ledger")).toEqual(matching(/^fail.*git rm --cached/));
  project.git("rm", "--cached", "var/fleet-metrics/ledger.sqlite");
  expect(await findings(project, "ledger")).toEqual(matching(/^fail.*move it aside/));
  expect(await findings(project, "git")).toEqual(matching(/^warn.*ignores \.plans/));
  expect(await findings(project, "scaffold")).toEqual(matching(/^warn.*ANCHOR\.md.*--upgrade/));
});

test("a second ledger, left by an older Anchor, is pointed out", async () => {
  using project = Project.withGit();
  await project.anchor(["keys", "list"]);
  await project.anchor(["keys", "list", "--data", "var/fleet-metrics"]);
  expect(await findings(project, "ledger")).toEqual(matching(/^ok/, /^warn.*second ledger/));
});

test("with ANCHOR_URL, the proxy's own fleet and ledger are checked", async () => {
  using server = await startServer(vllm());
  await using proxy = await startProxy("deno", { endpoints: [{ name: "only", base_url: `${server.origin}/v1` }] });
  await proxy.outcome("stuck", 1, { model: "only" });
  await proxy.outcome("stuck", 1, { model: "only" });
  using project = new Project();
  const env = { ANCHOR_URL: proxy.url, ANCHOR_KEY: ADMIN_KEY };

  expect(await findings(project, "fleet", env)).toEqual(matching(/^ok \| only/));
  expect(await findings(project, "ledger", env)).toEqual(matching(/^ok/, /^warn.*anchor task show stuck/));
  expect(await findings(project, "ledger", { ...env, ANCHOR_KEY: "" })).toEqual(matching(/^fail.*ANCHOR_KEY/));
});

test("the agents' base URLs are read from their own settings", async () => {
  await using proxy = await startProxy("deno");
  using model = await startServer(vllm());
  const codex = (url) => `model_provider = "p"\n[model_providers.p]\nbase_url = "${url}"\n`;
  using project = new Project({
    ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: `${proxy.url}/v1` } }),
    "../home/.codex/config.toml": codex(`${proxy.url}/t/task/v1`),
    ".codex/config.toml": codex(`${proxy.url}/v1`),
    "opencode.jsonc": `// mine\n{"provider": {"p": {"options": {"baseURL": "{env:MODEL_URL}/v1"}}}}`,
  });
  const env = { OPENAI_BASE_URL: proxy.url, MODEL_URL: model.origin };

  expect(await findings(project, "agents", env)).toEqual(matching(
    /^fail \| OPENAI_BASE_URL.*End it with \/v1/,
    /^fail.*settings\.json.*Remove the \/v1/,
    /^ok.*home\/\.codex/,
    /^fail.*Codex ignores.*Move it to/,
    /^warn.*opencode\.jsonc.*other than Anchor/,
  ));
});

test("project hooks that an agent would skip are named", async () => {
  using project = Project.withGit({ "go.mod": "" });
  await project.anchor(["init", "--hooks"]);
  const env = { PATH: `${dirname(ANCHOR)}:/usr/bin:/bin` };
  expect(await findings(project, "hooks", env)).toEqual(matching(/^ok.*checked with: go test/));

  rmSync(project.path("go.mod"));
  rmSync(project.path(".opencode"), { recursive: true });
  project.write({ "../home/.claude/settings.json": '{"disableAllHooks": true}', "../home/.codex/config.toml": "" });
  expect(await findings(project, "hooks", { PATH: "/usr/bin:/bin" })).toEqual(matching(
    /^warn.*anchor\.ts lacks/,
    /^fail.*not on your PATH/,
    /^fail.*no test command/,
    /^fail.*disableAllHooks/,
    /^warn.*Codex skips/,
  ));
});

// Where each agent has been told to send its calls, and whether it runs hooks. Nothing else is taken from these files.
import { parse as parseJsonc } from "jsonc-parser";
import { dirname, join, resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import { AnchorError } from "../../base/errors.ts";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { readIfPresent, statOf } from "../../system/files.ts";

export interface BaseUrl {
  /** The variable or file that sets it. */
  source: string;
  url: string;
  /** Anthropic's clients add `/v1` themselves. The others expect it in the URL. */
  addsV1: boolean;
  /** Why the agent will not use this setting, and where it belongs. */
  ignored?: { reason: string; fix: string };
}

export function agentBaseUrls(root: string): BaseUrl[] {
  const { claudeFiles, codexConfig, openCodeFiles } = settingsFiles(root);
  const projectCodex = codex(join(root, ".codex/config.toml"));
  const ignored = { reason: "Codex ignores a provider in a project's config", fix: `Move it to ${codexConfig}.` };
  return [
    variable("ANTHROPIC_BASE_URL", { addsV1: true }),
    variable("OPENAI_BASE_URL", { addsV1: false }),
    ...claudeFiles.map(claudeCode),
    codex(codexConfig),
    ...projectCodex.source === codexConfig ? [] : [{ ...projectCodex, ignored }],
    ...openCodeFiles.flatMap(openCode),
  ].filter(({ url }) => url);
}

/** The first file that sets it decides. */
export function fileDisablingClaudeHooks(root: string): string | undefined {
  const setting = (file: string): unknown => read(file, parseJsonc).disableAllHooks;
  const deciding = settingsFiles(root).claudeFiles.find((file) => setting(file) !== undefined);
  return deciding && setting(deciding) === true ? deciding : undefined;
}

/** Whether Codex is in use, and has never been told to trust a stop hook of this project. */
export function isCodexHookUntrusted(root: string): boolean {
  const { codexConfig } = settingsFiles(root);
  const trusted = Object.entries(asObject(asObject(read(codexConfig, parseToml).hooks).state));
  return Boolean(statOf(dirname(codexConfig))) &&
    !trusted.some(([hook, state]) =>
      hook.startsWith(join(root, ".codex/hooks.json:stop:")) && asObject(state).enabled !== false
    );
}

/** Each agent's files, with those that win first. */
function settingsFiles(root: string): { claudeFiles: string[]; codexConfig: string; openCodeFiles: string[] } {
  const home = Deno.env.get("HOME") ?? root;
  const claudeHome = Deno.env.get("CLAUDE_CONFIG_DIR") ?? join(home, ".claude");
  const claudeInProject = [".claude/settings.local.json", ".claude/settings.json"].map((name) => join(root, name));
  const openCodeHome = join(Deno.env.get("XDG_CONFIG_HOME") ?? join(home, ".config"), "opencode");
  return {
    claudeFiles: [...new Set([...claudeInProject, join(claudeHome, "settings.json")])],
    codexConfig: resolve(Deno.env.get("CODEX_HOME") ?? join(home, ".codex"), "config.toml"),
    openCodeFiles: [root, openCodeHome].flatMap((dir) => [`${dir}/opencode.json`, `${dir}/opencode.jsonc`]),
  };
}

function variable(name: string, { addsV1 }: { addsV1: boolean }): BaseUrl {
  return { source: name, url: Deno.env.get(name) ?? "", addsV1 };
}

function claudeCode(file: string): BaseUrl {
  return { source: file, url: asString(asObject(read(file, parseJsonc).env).ANTHROPIC_BASE_URL), addsV1: true };
}

function codex(file: string): BaseUrl {
  const config = read(file, parseToml);
  const provider = asObject(asObject(config.model_providers)[asString(config.model_provider)]);
  return { source: file, url: asString(provider.base_url ?? config.openai_base_url), addsV1: false };
}

/** The base URLs in an OpenCode config. With a model chosen, only its provider counts. */
function openCode(file: string): BaseUrl[] {
  const config = read(file, parseJsonc);
  const [chosen] = asString(config.model).split("/");
  const providers = Object.entries(asObject(config.provider)).filter(([name]) => !chosen || name === chosen);
  return providers.map(([, provider]) => {
    const url = asString(asObject(asObject(provider).options).baseURL);
    return { source: file, url: url.replace(/\{env:(\w+)\}/g, (_, name) => Deno.env.get(name) ?? ""), addsV1: false };
  });
}

function read(file: string, parse: (text: string) => unknown): JsonObject {
  const text = readIfPresent(file)?.trim() ?? "";
  try {
    return asObject(parse(text));
  } catch {
    // The parser's own message quotes the lines around the mistake, which may hold a key.
    throw new AnchorError(`${file} has a syntax error.`);
  }
}

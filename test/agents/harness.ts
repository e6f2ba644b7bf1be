// Runs real coding agents where they can reach nothing but a scripted model: in a network namespace with only
// loopback, with an empty environment, a scratch HOME and a dummy key. It needs Linux, `unshare` and `ip`.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { CHECKOUT, Project } from "../support/project.ts";
import { specWith } from "../support/spec.ts";
import { sumWith } from "../support/sum-project.ts";

const FOLDER = join(CHECKOUT, ".cache/agents");
const PACKAGES = { "@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.4", "opencode-ai": "1.19.5" };

/** They take about 1 GB, so they are no dependency of the project. Call it in `beforeAll`. */
export function installAgents() {
  const stamp = join(FOLDER, "installed.json");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === JSON.stringify(PACKAGES)) return;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), JSON.stringify({ private: true, dependencies: PACKAGES }));
  // Test files run side by side, and each of them asks.
  execFileSync("flock", [FOLDER, "npm", "install", "--no-audit", "--no-fund"], { cwd: FOLDER, stdio: "inherit" });
  writeFileSync(stamp, JSON.stringify(PACKAGES));
}

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  // Before it loads a plugin, OpenCode waits for an npm install, which would retry for over a minute.
  npm_config_offline: "true",
};

/**
 * Runs `argv` in the project, with `anchor`, `claude`, `codex` and `opencode` on the PATH.
 *
 * The project's registry gets one executor, `scripted`, which speaks `protocols` and has any other fields in
 * `endpoint`. It answers with `replies` in turn (see support/replies.ts) and then repeats the last; a call that offers
 * no tools, such as one for a title, takes none of them. `{model}` in `argv` or `env` stands for its URL. With
 * `serve`, a proxy that needs keys is running, and ANCHOR_URL and ANCHOR_KEY name it. `strongReplies` adds a frontier
 * endpoint that gives those, and `endpoint.isUnlisted` writes no registry. `screen` runs it in tmux (see screen.ts).
 *
 * Resolves to `{ code, stdout, stderr, requests, seconds }`, where `requests` are those that took a reply.
 */
export async function runIsolated(
  project,
  { argv, replies, protocols = ["chat", "responses", "messages"], endpoint = {}, env = {}, input = "", ...others },
) {
  const path = [join(CHECKOUT, "bin"), join(FOLDER, "node_modules/.bin"), process.env.PATH, "/usr/sbin", "/sbin"].join(
    ":",
  );
  const child = spawn("unshare", [
    ...["--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"],
    ...["sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
    ...[Deno.execPath(), "run", "-A", "--no-config", join(CHECKOUT, "test/agents/inside.ts")],
  ], { cwd: project.root, env: { ...project.env, ...QUIET, PATH: path }, timeout: 240_000, killSignal: "SIGKILL" });
  child.stdin.end(JSON.stringify({ argv, replies, endpoint: { protocols, ...endpoint }, env, input, ...others }));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (!stdout) throw new Error(`The run in the namespace gave no result:\n${stderr}`);
  return JSON.parse(stdout);
}

/** Each agent's command for a headless run. */
export const headless = (prompt) => ({
  claude: ["claude", "-p", prompt, "--permission-mode", "acceptEdits"],
  codex: ["codex", "exec", "-s", "workspace-write", prompt],
  opencode: ["opencode", "run", prompt],
});

export const HEADLESS = headless("Fix sum");

const calling = (name, input) => ({ tools: [{ name, input }] });

/** The reply that runs a command in each agent. */
export const SHELL = {
  claude: (command) => calling("Bash", { command }),
  codex: (cmd) => calling("exec_command", { cmd, yield_time_ms: 30_000 }),
  opencode: (command) => calling("bash", { command, description: "Run it" }),
};

/** The reply that rewrites a `sumProject`'s sum.js. */
export const WRITE_SUM = {
  claude: (project, operator) => calling("Write", { file_path: project.path("sum.js"), content: sumWith(operator) }),
  codex: (_, operator) => SHELL.codex(`printf '${sumWith(operator)}' > sum.js`),
  opencode: (project, operator) => calling("write", { filePath: project.path("sum.js"), content: sumWith(operator) }),
};

/** Its task.md asks for "new" in a.txt, and leaves b.txt out of scope. */
export function renewProject() {
  const spec = specWith({ scope: "- a.txt", done: "- `grep -q new a.txt`" });
  return Project.withGit({ "a.txt": "old\n", "b.txt": "old\n", "task.md": spec });
}

export const RENEW_PROMPT = "Do the task in task.md";

export const execWithSpec = (argv, ...options) => ["anchor", "exec", "--spec", "task.md", ...options, "--", ...argv];

/** The tool call that turns a file's "old" into "new". */
export const RENEW = {
  claude: (file_path) => ({ name: "Edit", input: { file_path, old_string: "old", new_string: "new" } }),
  codex: (path) => ({ name: "exec_command", input: { cmd: `echo new > ${path}` } }),
  opencode: (filePath) => ({ name: "edit", input: { filePath, oldString: "old", newString: "new" } }),
};

export const ESCALATED = ["scripted-model failed", "scripted-model failed", "strong-model passed"];

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { approvalsOf } from "../../src/fleet/approval.ts";
import { parseRegistry } from "../../src/fleet/registry.ts";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
export const ANCHOR = join(CHECKOUT, "bin/anchor");

/** A scratch folder with its own HOME, in which the built `anchor` and real git run. Declare it with `using`. */
export class Project {
  readonly #scratch = realpathSync(mkdtempSync(join(tmpdir(), "anchor-")));
  readonly root = join(this.#scratch, "project");
  readonly home = join(this.#scratch, "home");
  readonly env = {
    PATH: process.env.PATH,
    HOME: this.home,
    // Shared between projects, as on a user's machine, so that Deno's code cache is warm.
    DENO_DIR: join(CHECKOUT, ".cache/deno"),
    NO_COLOR: "1",
    // In a new HOME, npm would ask its registry for a newer npm, which doubles the time of "npm test".
    npm_config_update_notifier: "false",
    GIT_CONFIG_NOSYSTEM: "1",
    // Neither git nor Anchor looks above this, whatever lies in the temporary folder.
    GIT_CEILING_DIRECTORIES: dirname(this.#scratch),
  };

  constructor(files = {}) {
    mkdirSync(this.root);
    mkdirSync(this.home);
    writeFileSync(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    );
    this.write(files);
  }

  /** A git repository with `files` in its first commit. */
  static withGit(files = {}) {
    const project = new Project(files);
    project.git("init");
    project.commit();
    return project;
  }

  path(name) {
    return join(this.root, name);
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
      if (name.endsWith("endpoints.yaml")) this.#approve(String(content));
    }
  }

  /** A registry that a test writes is the user's own, as after `anchor fleet trust`. For a stranger's, see `clone`. */
  #approve(text) {
    let endpoints;
    try {
      ({ endpoints } = parseRegistry(text, ""));
    } catch {
      return;
    }
    const lines = endpoints.flatMap(approvalsOf).map(({ secret, origin }) => `${secret} ${origin}\n`);
    mkdirSync(join(this.home, ".config/anchor"), { recursive: true });
    writeFileSync(join(this.home, ".config/anchor/trusted"), lines.join(""), { flag: "a" });
  }

  /** A repository with someone else's `files`, of which the user has approved nothing. */
  static clone(files) {
    const project = Project.withGit(files);
    rmSync(join(project.home, ".config"), { recursive: true, force: true });
    return project;
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  has(name) {
    return existsSync(this.path(name));
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(message = "work") {
    this.git("add", "-A");
    this.git("commit", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Starts `anchor`. `output` grows as it prints, and `done` resolves when it exits. */
  start(args, { env = {}, cwd = ".", input = "", bin = ANCHOR } = {}) {
    const child = spawn(bin, args, { cwd: this.path(cwd), env: { ...this.env, ...env } });
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => output.stdout += text);
    child.stderr.setEncoding("utf8").on("data", (text) => output.stderr += text);
    child.stdin.on("error", () => {}).end(input);
    const done = new Promise((resolve) => child.on("close", (code, signal) => resolve({ code, signal, ...output })));
    return { child, output, done };
  }

  /** Runs `anchor` to its end: `{ code, stdout, stderr }`. */
  anchor(args, options = {}) {
    return this.start(args, options).done;
  }

  [Symbol.dispose]() {
    rmSync(this.#scratch, { recursive: true, force: true });
  }
}

/** For a program that cannot be told to choose one itself. */
export function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

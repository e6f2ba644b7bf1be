import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

/** Vite does not know `with { type: "text" }`, which Deno and the bundler do. */
const textImports = {
  name: "text-imports",
  enforce: "pre" as const,
  load: (id: string) =>
    /\.(md|yaml|txt)$|\/reports\/hooks\/|opencode-plugin/.test(id)
      ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}`
      : null,
};

/** Nor does it know `with { type: "bytes" }`. */
const byteImports = {
  name: "byte-imports",
  enforce: "pre" as const,
  load: (id: string) =>
    id.endsWith(".wasm")
      ? `import fs from "node:fs"; export default new Uint8Array(fs.readFileSync(${JSON.stringify(id)}))`
      : null,
};

// For tests that call the code in their own process. `Project` does the same for the programs that it starts.
process.env.GIT_CEILING_DIRECTORIES = tmpdir();
process.env.ANCHOR_WORKTREES_DIR = join(tmpdir(), "anchor-test-worktrees");

const SHARED_PROCESSES = { isolate: false, setupFiles: "test/support/fresh-modules.ts" };

const project = (name: string, include: string[], exclude: string[] = []) => ({
  plugins: [textImports, byteImports],
  test: {
    name,
    include,
    exclude,
    testTimeout: name === "agents" ? 300_000 : 120_000,
    server: { deps: { inline: [/\.wasm$/] } },
    ...name === "main" ? SHARED_PROCESSES : { maxWorkers: 2, sequence: { groupOrder: 1 } },
    hookTimeout: 600_000,
    expect: { requireAssertions: true },
  },
});

export default defineConfig({
  test: {
    globalSetup: "test/support/build-once.ts",
    // More than there are cores, as the proxy's tests spend much of their time waiting out its retries and time limits.
    maxWorkers: 4,
    projects: [
      project("main", ["test/**/*.test.ts"], ["test/real/**", "test/agents/**"]),
      project("real", ["test/real/*.test.ts"]),
      project("agents", ["test/agents/*.test.ts"]),
    ],
  },
});

// What the replayed tests need, installed once beside the clones, so that no commit needs an install of its own.
import { join } from "node:path";
import { statOf } from "../../src/system/files.ts";
import { git } from "../../src/system/git.ts";
import { CHANGESETS } from "./projects.ts";

/** Runs changesets' Jest tests from their sources. Jest itself would first compile each checkout with Babel. */
const VITEST_CONFIG = String.raw`const root = process.cwd();
export default {
  root,
  cacheDir: import.meta.dirname + "/.vite",
  plugins: [{
    name: "jest",
    enforce: "pre",
    transform: (code) => code.replace(/\bjest(?=\s*\.(?!Mock|Spy))/g, "vi").replace('require("@changesets/logger")', "{}"),
  }],
  resolve: {
    alias: [
      { find: "@changesets/test-utils", replacement: root + "/scripts/test-utils/src/index.ts" },
      { find: /^@changesets\/([\w-]+)$/, replacement: root + "/packages/$1/src/index.ts" },
    ],
  },
  test: { globals: true, clearMocks: true, testTimeout: 60000, include: ["packages/**/{*.test,__tests__/*}.ts"] },
};
`;

export async function setUp(folder: string): Promise<void> {
  Deno.mkdirSync(join(folder, "cases"), { recursive: true });
  Deno.writeTextFileSync(join(folder, "vitest.config.mjs"), VITEST_CONFIG);
  if (statOf(join(folder, "node_modules"))) return;

  const clone = join(folder, "changesets");
  const paths = (await git(clone, ["ls-tree", "-r", "--name-only", CHANGESETS.head])).split("\n");
  const wanted: [string, string][] = [["jest", "^30"], ["vitest", "^4"]];
  for (const path of paths.filter((path) => /^(?:packages|scripts)\/[^/]+\/package\.json$/.test(path))) {
    const { dependencies, devDependencies } = JSON.parse(await git(clone, ["show", `${CHANGESETS.head}:${path}`]));
    wanted.push(...Object.entries<string>({ ...dependencies, ...devDependencies }));
  }
  const dependencies = Object.fromEntries(wanted.filter(([name]) => !/^@(?:changesets|types)\//.test(name)));
  Deno.writeTextFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  const args = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { success } = await new Deno.Command("npm", { args, cwd: folder }).spawn().status;
  if (!success) throw new Error(`"npm install" failed in ${folder}.`);
}

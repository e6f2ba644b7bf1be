// The test command of a JavaScript or TypeScript project.
import type { ProjectFiles } from "../project-files.ts";

export const DENO_CONFIGS = ["deno.json", "deno.jsonc"];

const MANAGER_OF_FILE: Record<string, string> = {
  "pnpm-lock.yaml": "pnpm",
  "pnpm-workspace.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
};

export function scriptTestCommand(files: ProjectFiles): string {
  const hasScript = hasTestScript(files, "package.json");
  const denoConfig = files.find(...DENO_CONFIGS);
  if (denoConfig && !hasScript) return files.json(denoConfig).tasks?.test ? "deno task test" : "deno test";

  const manager = managerOf(files);
  if (!hasScript && hasTestsInWorkspaces(files)) return workspacesCommand(files, manager);
  return manager === "bun" ? "bun run test" : `${manager} test`;
}

export function hasScriptTests(files: ProjectFiles): boolean {
  return hasTestScript(files, "package.json") || Boolean(files.find(...DENO_CONFIGS)) || hasTestsInWorkspaces(files);
}

/** Runs the test script of each package that has one. */
function workspacesCommand(files: ProjectFiles, manager: string): string {
  if (manager === "pnpm") return "pnpm --recursive --no-bail test";
  if (manager === "bun") return "bun run --filter '*' test";
  // Yarn 1 fails on a package with no such script, and npm can run what Yarn 1 has installed.
  const isNewYarn = manager === "yarn" && (files.find(".yarnrc.yml") || /^__metadata:/m.test(files.text("yarn.lock")));
  return isNewYarn ? "yarn workspaces foreach --all run test" : "npm test --workspaces --if-present";
}

function managerOf(files: ProjectFiles): string {
  const named = /^(?:pnpm|yarn|bun|npm)(?=@)/.exec(String(files.json("package.json").packageManager))?.[0];
  return named ?? MANAGER_OF_FILE[files.findNearest(...Object.keys(MANAGER_OF_FILE)) ?? ""] ?? "npm";
}

function hasTestsInWorkspaces(files: ProjectFiles): boolean {
  if (!files.json("package.json").workspaces && !/^packages:/m.test(files.text("pnpm-workspace.yaml"))) return false;
  return files.list().some((path) => path.endsWith("/package.json") && hasTestScript(files, path));
}

/** The script that `npm init` writes only says that there are no tests. */
function hasTestScript(files: ProjectFiles, manifest: string): boolean {
  const script = files.json(manifest).scripts?.test;
  return typeof script === "string" && !script.includes("no test specified");
}

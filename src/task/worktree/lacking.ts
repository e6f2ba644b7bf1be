// A worktree has none of the main checkout's ignored files. A check that fails for want of one says nothing of the work.
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { realPath, statOf } from "../../system/files.ts";
import { gitRecords } from "../../system/git.ts";
import type { OwnWorktree } from "../../system/worktree/own.ts";
import { isWithin } from "../../system/paths.ts";
import { runProgram } from "../../system/program.ts";
import { ProjectFiles } from "../../system/project-files.ts";
import type { CheckResult } from "../run-command.ts";
import { environmentWithoutKeys } from "../secrets.ts";
import { venvIn } from "./environment.ts";
import { SETUP_LINE } from "./installs.ts";
import { unsetVariable } from "./unset-variables.ts";

/** Cannot find module '../dist/a.js'      Failed to resolve entry for package "@app/core"      ENOENT: …, open '.env' */
const MISSING_PATH =
  /(?:Cannot find (?:module|package)|Failed to resolve (?:import|entry for package)|no such file or directory(?:, \w+|:)) ['"]([^'"\n]+)['"]/gi;
/** ModuleNotFoundError: No module named 'app._version' */
const MISSING_PYTHON_MODULE = /No module named '([\w.]+)'/g;
const ENDINGS = ["", ".js", ".ts", ".json", ".py"];
const MAX_LOOKED_UP = 20;

/** Says what a failed check missed that the user's own run of it has, and how to mend that. */
export async function whatIsLacking(
  worktree: OwnWorktree,
  root: string,
  { tail, report }: CheckResult,
  env: Record<string, string>,
): Promise<string | undefined> {
  const output = [tail, ...[...report?.broken ?? [], ...report?.tests ?? []].map(({ message }) => message)].join("\n");
  const namesOf = (pattern: RegExp): string[] =>
    [...new Set(Array.from(output.matchAll(pattern), ([, name]) => name!))].slice(0, MAX_LOOKED_UP);
  const [paths, modules] = [namesOf(MISSING_PATH), namesOf(MISSING_PYTHON_MODULE)];
  const names = [...paths, ...modules.map((module) => module.replaceAll(".", "/"))];
  const lacking = await ignoredFileFor(worktree, names) ?? await installedModule(worktree, root, modules) ??
    await unsetVariable(worktree, output, env);
  return lacking && `it needs ${lacking}, which the main checkout has and git does not. ` +
      `Declare it as a dependency, build it in the check's command, or make or copy it with ${SETUP_LINE}.`;
}

/** An ignored file of the main checkout that is not in the worktree, and that one of these names may mean. */
async function ignoredFileFor({ top, mainTop }: OwnWorktree, names: string[]): Promise<string | undefined> {
  if (names.length === 0 || !statOf(join(mainTop, ".git"))) return undefined;
  const listing = await gitRecords(mainTop, ["ls-files", "-z", "-oi", "--exclude-standard", "--directory"]);
  const ignored = listing.map((path) => join(mainTop, path).replace(/\/$/, ""));
  const modules = ignored.filter((path) => basename(path) === "node_modules");
  const meanings = (name: string): string[] => {
    if (isAbsolute(name)) return isWithin(top, name) ? [join(mainTop, relative(top, name))] : [];
    // The folder that a relative name starts from is not known, so each one on the way to an ignored file is tried.
    const rest = name.replace(/^(?:\.\.?\/)+/, "");
    const starts = new Set(ignored.flatMap((path) => [dirname(path), dirname(dirname(path))]));
    const packages = rest === name ? modules.map((folder) => join(folder, name)) : [];
    return [...[...starts].map((folder) => join(folder, rest)), ...packages, ...packages.flatMap(entryOf)];
  };
  const found = names.flatMap(meanings).flatMap((path) => ENDINGS.map((ending) => path + ending))
    .filter((path) => statOf(path) && !statOf(join(top, relative(mainTop, path))))
    .map(realPath).find((path) => ignored.some((entry) => isWithin(entry, path)));
  return found && relative(mainTop, found);
}

/** The file that a package's name stands for, which in a workspace may have to be built. */
function entryOf(folder: string): string[] {
  if (!statOf(folder)?.isDirectory) return [];
  const { main, exports } = new ProjectFiles(folder).json("package.json");
  return Array.from(JSON.stringify([main, exports]).matchAll(/"([^"]+\.[cm]?js)"/g), ([, file]) => join(folder, file!));
}

/** The first of these Python modules that the user has installed, and that the project does not declare. */
async function installedModule(
  { top, mainTop }: OwnWorktree,
  root: string,
  modules: string[],
): Promise<string | undefined> {
  const venv = venvIn(join(mainTop, relative(top, root)));
  const python = venv && statOf(join(venv, "bin/python")) ? join(venv, "bin/python") : "python3";
  const script = "import sys, importlib.util as u; s = u.find_spec(sys.argv[1]); " +
    "sys.exit(not (s and '-packages' in str(s.origin or s.submodule_search_locations)))";
  for (const module of modules.filter((name) => !name.includes("."))) {
    const argv = ["/bin/sh", "-c", '"$@" 2>/dev/null', "sh", python, "-c", script, module];
    if (await runProgram({ argv, cwd: "/", env: environmentWithoutKeys(), input: "" }) === 0) {
      return `the module ${module}`;
    }
  }
}

// The commands that give a worktree its own dependencies.
import { dirname, join, relative } from "node:path";
import { shellQuote } from "../../base/shell.ts";
import { CONVENTIONS_FILE, namedCommand, readConventions } from "../../system/conventions.ts";
import { statOf } from "../../system/files.ts";
import { gitRecords } from "../../system/git.ts";
import type { OwnWorktree } from "../../system/worktree/own.ts";
import { ProjectFiles } from "../../system/project-files.ts";
import { CannotCheck } from "../cannot-check.ts";
import { VENV_NAMES } from "./environment.ts";
import { pipCommands, uvCommand, venvCommand } from "./python.ts";
import { SUBMODULE, trackedIn } from "./tracked.ts";

export interface Install {
  folder: string;
  commands: string[];
  /** The files whose change calls for it again, as git's pathspecs from `folder`. */
  inputs: string[];
}

type Implied = Omit<Install, "folder"> | undefined;

export const SETUP_LINE = `"Setup command: \`COMMAND\`" in ${CONVENTIONS_FILE}`;
/** A line that is meant to name it, in whatever form: "**Set-up command:** make deps" */
const MEANT = /^[\s*_+-]*set[ -]?up command[*_]*:[*_ \t]*(.*)/im;

const NODE_LOCKS = {
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install --frozen-lockfile",
  "bun.lock": "bun install --frozen-lockfile",
  "bun.lockb": "bun install --frozen-lockfile",
  "package-lock.json": "npm ci --no-audit --no-fund",
  "npm-shrinkwrap.json": "npm ci --no-audit --no-fund",
};
const PYTHON_LISTS = ["pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt"];

/** In the order in which they run. */
export async function installsOf(worktree: OwnWorktree, root: string): Promise<Install[]> {
  const { top, mainTop } = worktree;
  const inMain = (folder: string): string => join(mainTop, relative(top, folder));
  // The main checkout's word comes first, so that a correction counts before it has reached any branch.
  const named = setupCommandIn(inMain(root)) ?? setupCommandIn(root);
  const submodules = await forSubmodules(worktree);
  if (named?.toLowerCase() === "none") return submodules;

  const implied = (await foldersToInstall(worktree, root)).flatMap((folder) => {
    const files = new ProjectFiles(folder);
    // A member of a workspace gets what it needs from the top.
    const isMember = folder !== top && isWorkspace(new ProjectFiles(top)) && !files.find(...Object.keys(NODE_LOCKS));
    const found = [!isMember && forNode(files), forPython(folder, inMain(folder)), forCargo(files), forGo(files)];
    return found.flatMap((install) => install ? [{ folder, ...install }] : []);
  });
  if (!named) return [...submodules, ...implied];
  // With no environment of its own, a `pip install -e .` would point the user's at the worktree.
  const venv = venvCommand(inMain(root));
  const isPython = implied.some(({ commands }) => commands.includes(venv));
  const needsVenv = isPython || /^(?:python3? -m )?pip3? /.test(named);
  const inputs = implied.flatMap(({ folder, inputs }) => inputs.map((input) => relative(root, join(folder, input))));
  return [...submodules, { folder: root, commands: needsVenv ? [venv, named] : [named], inputs }];
}

function setupCommandIn(root: string): string | undefined {
  const command = namedCommand(root, "setup");
  const [line, value = ""] = MEANT.exec(readConventions(root) ?? "") ?? [];
  if (command || !line || /^(?:unset)?\s*$/i.test(value)) return command;
  if (/^none\b/i.test(value)) return "none";
  throw new CannotCheck(`Cannot check, as "${line.trim()}" is not read as a command. Write it as ${SETUP_LINE}.`);
}

/** The top, the project's root, and each folder in which the user has installed from a lock file or a list. */
async function foldersToInstall({ top, mainTop }: OwnWorktree, root: string): Promise<string[]> {
  const names = [...Object.keys(NODE_LOCKS), "uv.lock", "poetry.lock", "requirements.txt", "pyproject.toml"];
  const files = await gitRecords(top, ["ls-files", "-z", "--", ...names.map((name) => `*/${name}`)]);
  const installed = files.map(dirname).filter((folder) =>
    new ProjectFiles(join(mainTop, folder)).find("node_modules", ...VENV_NAMES)
  );
  return [...new Set([top, root, ...installed.map((folder) => join(top, folder))])];
}

/** Those that the user has left empty are left so. */
async function forSubmodules({ top, mainTop }: OwnWorktree): Promise<Install[]> {
  if (!statOf(join(top, ".gitmodules"))) return [];
  const isWanted = (path: string): boolean =>
    !statOf(join(mainTop, path)) || Boolean(statOf(join(mainTop, path, ".git")));
  const submodules = (await trackedIn(top)).filter(({ mode }) => mode === SUBMODULE);
  const inputs = submodules.map(({ path }) => path).filter(isWanted);
  const command = `git submodule update --init --recursive -- ${inputs.map(shellQuote).join(" ")}`;
  return inputs.length > 0 ? [{ folder: top, commands: [command], inputs }] : [];
}

function forNode(files: ProjectFiles): Implied {
  const [lock, command] = Object.entries(NODE_LOCKS).find(([name]) => files.find(name)) ?? [];
  if (lock && command) {
    const isModernYarn = lock === "yarn.lock" && files.text(lock).includes("\n__metadata:");
    return { commands: [isModernYarn ? "yarn install --immutable" : command], inputs: [lock] };
  }
  const inputs = ["*package.json"];
  if (files.find("pnpm-workspace.yaml")) return { commands: ["pnpm install --no-lockfile"], inputs };
  const { dependencies, devDependencies, workspaces } = files.json("package.json");
  if (!workspaces && Object.keys({ ...dependencies, ...devDependencies }).length === 0) return undefined;
  return { commands: ["npm install --no-package-lock --no-audit --no-fund"], inputs };
}

function isWorkspace(files: ProjectFiles): boolean {
  return Boolean(files.find("pnpm-workspace.yaml") ?? files.json("package.json").workspaces);
}

function forPython(folder: string, mainFolder: string): Implied {
  const files = new ProjectFiles(folder);
  if (files.find("uv.lock")) return { commands: [uvCommand(folder)], inputs: ["uv.lock"] };
  const venv = venvCommand(mainFolder);
  if (files.find("poetry.lock")) return { commands: [venv, "poetry install"], inputs: ["poetry.lock"] };
  const commands = pipCommands(folder, mainFolder);
  return commands.length > 0 ? { commands: [venv, ...commands], inputs: PYTHON_LISTS } : undefined;
}

function forCargo(files: ProjectFiles): Implied {
  if (files.find("Cargo.lock")) return { commands: ["cargo fetch"], inputs: ["Cargo.lock"] };
}

function forGo(files: ProjectFiles): Implied {
  if (!files.find("go.mod", "go.work") || files.find("vendor/modules.txt")) return undefined;
  return { commands: ["go mod download"], inputs: ["*go.mod", "*go.sum", "go.work"] };
}

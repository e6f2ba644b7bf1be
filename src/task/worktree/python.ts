// What a Python project needs installed for its tests, going by what it declares.
import { join } from "node:path";
import { parse } from "smol-toml";
import { asObject } from "../../base/json.ts";
import { shellQuote } from "../../base/shell.ts";
import { statOf } from "../../system/files.ts";
import { ProjectFiles } from "../../system/project-files.ts";
import { testCommandOf } from "../../system/test-command.ts";

export const VENV_NAMES = ["venv", ".venv"];
/** What projects call the extra, the group or the requirements file that their tests need, the likeliest first. */
const TEST_NAMES = ["test", "tests", "testing", "dev"];

export function venvIn(folder: string): string | undefined {
  return VENV_NAMES.map((name) => join(folder, name)).find((venv) => statOf(join(venv, "pyvenv.cfg")));
}

/** The command that makes an empty environment, with the name and the Python of the one in `mainFolder`. */
export function venvCommand(mainFolder: string): string {
  const venv = venvIn(mainFolder);
  const python = venv && statOf(join(venv, "bin/python")) ? Deno.realPathSync(join(venv, "bin/python")) : "python3";
  return `${shellQuote(python)} -m venv --clear ${venv?.slice(mainFolder.length + 1) ?? ".venv"}`;
}

export function uvCommand(folder: string): string {
  const extra = TEST_NAMES.find((name) => name in declaredIn(folder).extras);
  return `uv sync --frozen --all-packages${extra ? ` --extra ${extra}` : ""}`;
}

/** None, if the project declares nothing to install. The project itself is last, to replace any released copy of it. */
export function pipCommands(folder: string): string[] {
  const files = new ProjectFiles(folder);
  const { dependencies, extras, groups, isPackage } = declaredIn(folder);
  const forTests = TEST_NAMES.flatMap((
    name,
  ) => [
    `requirements-${name}.txt`,
    `requirements_${name}.txt`,
    `${name}-requirements.txt`,
    `requirements/${name}.txt`,
  ]);
  const lists = [files.find("requirements.txt"), files.find(...forTests, "tests/requirements.txt")];
  const extra = TEST_NAMES.find((name) => name in extras);
  const group = TEST_NAMES.find((name) => name in groups);
  const named = [
    ...isPackage ? [] : [...dependencies, ...textsIn(extra && extras[extra])],
    ...membersOf(groups, group),
  ];
  const installs = [...lists.flatMap((list) => list ? [["-r", list]] : []), named];
  // A setup.py may have extras that nothing here can read. Pip only warns of one that is not there.
  if (isPackage) {
    installs.push(["-e", `.[${extra ?? (files.find("setup.py") ? "test,tests,testing" : "")}]`.replace("[]", "")]);
  }
  const needed = installs.filter((words) => words.length > 0);
  // Few projects declare the runner itself.
  if (needed.length > 0 && testCommandOf(folder)?.includes("pytest")) needed.unshift(["pytest"]);
  return needed.map((words) => `python -m pip install -q ${words.map(shellQuote).join(" ")}`);
}

interface Declared {
  dependencies: string[];
  extras: Record<string, unknown>;
  groups: Record<string, unknown>;
  /** It can be installed, unlike an application that only lists what it needs. */
  isPackage: boolean;
}

function declaredIn(folder: string): Declared {
  const files = new ProjectFiles(folder);
  const tables = tablesOf(files.text("pyproject.toml"));
  const project = asObject(tables.project);
  return {
    dependencies: textsIn(project.dependencies),
    extras: asObject(project["optional-dependencies"]),
    groups: asObject(tables["dependency-groups"]),
    isPackage: Boolean(tables["build-system"] || files.find("setup.py") || (tables.project && files.find("src"))),
  };
}

/** A file that does not parse is taken for a package's, so that pip says what is wrong with it. */
function tablesOf(toml: string): Record<string, unknown> {
  try {
    return parse(toml);
  } catch {
    return { "build-system": {} };
  }
}

/** A dependency group's requirements, with those of the groups that it includes. Older pips cannot read groups. */
function membersOf(groups: Record<string, unknown>, first: string | undefined): string[] {
  const names = new Set(first ? [first] : []);
  for (const name of names) {
    const included = [groups[name]].flat().map((entry) => asObject(entry)["include-group"]);
    for (const other of textsIn(included)) names.add(other);
  }
  return [...names].flatMap((name) => textsIn(groups[name]));
}

function textsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((entry) => typeof entry === "string") : [];
}

// What a Python project needs installed for its tests, going by what it declares.
import { join } from "node:path";
import { parse } from "smol-toml";
import { asObject } from "../../base/json.ts";
import { shellQuote } from "../../base/shell.ts";
import { statOf } from "../../system/files.ts";
import { ProjectFiles } from "../../system/project-files.ts";
import { testCommandOf } from "../../system/test-command.ts";
import { venvIn } from "./environment.ts";

/** What projects call the extra, the group or the requirements file that their tests need, the likeliest first. */
const TEST_NAMES = ["test", "tests", "testing", "dev"];
const LIST_NAMES = ["requirements-*.txt", "requirements_*.txt", "*-requirements.txt", "requirements/*.txt"];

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
export function pipCommands(folder: string, mainFolder: string): string[] {
  const files = new ProjectFiles(folder);
  const { dependencies, extras, groups, isPackage } = declaredIn(folder);
  const extra = TEST_NAMES.find((name) => name in extras);
  const forTests = TEST_NAMES.flatMap((name) => LIST_NAMES.map((pattern) => pattern.replace("*", name)));
  const lists = [files.find("requirements.txt"), files.find(...forTests, "tests/requirements.txt")];
  const named = membersOf(groups, TEST_NAMES.find((name) => name in groups));
  const installs = lists.flatMap((list) => list ? [["-r", list]] : []);
  if (!isPackage) named.push(...dependencies, ...textsIn(extra && extras[extra]));
  if (named.length > 0) installs.push(named);
  // Nothing here can read the extras of a setup.py, and pip only warns of one that is not there.
  const wanted = extra ?? (files.find("setup.py") && "test,tests,testing");
  if (isPackage) installs.push(["-e", wanted ? `.[${wanted}]` : "."]);
  if (installs.length === 0 && !venvIn(mainFolder)) return [];

  const runner = [...testCommandOf(folder)?.includes("pytest") ? ["pytest"] : [], ...pytestPackagesOf(mainFolder)];
  if (runner.length > 0) installs.unshift(runner);
  return installs.map((words) => `python -m pip install -q ${words.map(shellQuote).join(" ")}`);
}

/** The user's own pytest and its plugins, which few projects declare. One that is not from an index is left out. */
function pytestPackagesOf(mainFolder: string): string[] {
  const namesIn = (folder: string): string[] =>
    statOf(folder) ? Array.from(Deno.readDirSync(folder), ({ name }) => name) : [];
  const venv = venvIn(mainFolder);
  const sites = venv ? namesIn(join(venv, "lib")).map((python) => join(venv, "lib", python, "site-packages")) : [];
  return sites.flatMap((site) =>
    namesIn(site).sort().flatMap((entry) => {
      // pytest_cov-5.0.0.dist-info
      const [, name, version] = /^(pytest\w*)-([\d.]+)\.dist-info$/.exec(entry) ?? [];
      return name && !statOf(join(site, entry, "direct_url.json")) ? [`${name}==${version}`] : [];
    })
  );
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

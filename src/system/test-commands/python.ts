import { basename, dirname } from "node:path";
import type { ProjectFiles } from "../project-files.ts";

export const PYTHON_MARKERS = ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile"];

/** "test_parse.py", "tests.py", "parse_test.py" */
const TEST_FILE = /^(?:tests?|test_\w+|\w+_test)\.py$/;
/** Where a project says that it needs pytest. */
const SETTINGS = /^(?:[^/]+\.(?:toml|cfg|ini)|setup\.py|noxfile\.py|Pipfile|Makefile|.*requirements.*\.(?:txt|in))$/;
/** An import of pytest, or a test that only pytest would find: "def test_x(" or "class TestX:". */
const PYTEST_STYLE = /^\s*(?:import|from) pytest\b|^(?:async )?def test_|^class Test\w*(?:\((?:object)?\))?:/m;

export function pythonTestCommand(files: ProjectFiles): string {
  const test = files.find("manage.py") ? "python manage.py test" : unittestCommand(files) ?? "pytest";
  const lock = files.findNearest("uv.lock", "poetry.lock");
  return lock ? `${basename(lock, ".lock")} run ${test}` : test;
}

/** Tests in a folder that is a project of its own do not count, unless the top has settings for running them. */
export function hasPythonTests(files: ProjectFiles): boolean {
  if (files.find("manage.py", "pytest.ini") || files.text("pyproject.toml").includes("[tool.pytest")) return true;
  const projects = files.folders().filter((folder) =>
    files.within(folder).find(...PYTHON_MARKERS, "requirements.txt", "manage.py")
  );
  return testFilesIn(files).some((path) => !projects.some((folder) => path.startsWith(`${folder}/`)));
}

/** Only where unittest would find every test, since it passes over the others in silence. */
function unittestCommand(files: ProjectFiles): string | undefined {
  const tests = testFilesIn(files);
  const namesPytest = (path: string): boolean =>
    ["conftest.py", "pytest.ini"].includes(basename(path)) || (SETTINGS.test(path) && /pytest/.test(files.text(path)));
  if (files.list().some(namesPytest) || tests.some((path) => PYTEST_STYLE.test(files.text(path)))) return undefined;
  if (!tests.some((path) => /\bunittest\b/.test(files.text(path)))) return undefined;

  const starts = new Set(tests.map((path) => discoveryStart(files, dirname(path))));
  const patterns = new Set(tests.map((path) => basename(path).startsWith("test") ? "" : "-p '*_test.py'"));
  const [[start], [pattern]] = [starts, patterns];
  if (starts.size > 1 || patterns.size > 1 || !/^[\w./-]+$/.test(start!)) return undefined;
  const options = [start !== "." && `-s ${start}`, pattern].filter(Boolean);
  return ["python3 -m unittest", ...options.length > 0 ? ["discover", ...options] : []].join(" ");
}

/** unittest goes down only through packages, so it has to start at the nearest folder that is none. */
function discoveryStart(files: ProjectFiles, folder: string): string {
  return folder !== "." && files.find(`${folder}/__init__.py`) ? discoveryStart(files, dirname(folder)) : folder;
}

function testFilesIn(files: ProjectFiles): string[] {
  return files.list().filter((path) => TEST_FILE.test(basename(path)));
}

import { expect, test } from "vitest";
import { detectLanguage } from "../../src/system/languages.ts";
import { ProjectFiles } from "../../src/system/project-files.ts";
import { usualTestCommand } from "../../src/system/test-commands/usual.ts";
import { Project } from "../support/project.ts";

test.each([
  [{ "package.json": "{ broken" }, "javascript", "npm test"],
  [
    { "package.json": '\uFEFF{"devDependencies": {"typescript": "5"}}', "pnpm-lock.yaml": "" },
    "typescript",
    "pnpm test",
  ],
  [{ "deno.json": "{}" }, "typescript", "deno test"],
  [{ "deno.jsonc": '{ // tasks\n"tasks": {"test": "x"} }' }, "typescript", "deno task test"],
  [{ "pyproject.toml": "", "uv.lock": "", "CMakeLists.txt": "" }, "python", "uv run pytest"],
  [{ "requirements.txt": "", "manage.py": "", "package.json": "{}" }, "python", "python manage.py test"],
  [{ "Cargo.toml": "", "package.json": "{}", "tsconfig.json": "{}" }, "rust", "cargo test"],
  [{ "go.mod": "" }, "go", "go test ./..."],
  [{ "pom.xml": "", "mvnw": "" }, "java", "./mvnw test"],
  [{ "build.gradle.kts": "plugins { java }" }, "java", "gradle test"],
  [{ "build.gradle.kts": 'plugins { kotlin("jvm") }', "gradlew": "" }, "kotlin", "./gradlew test"],
  [{ "App.sln": "" }, "csharp", "dotnet test"],
  [{ "Gemfile": "", ".rspec": "", "package.json": "{}" }, "ruby", "bundle exec rspec"],
  [{ "composer.json": "{}", "package.json": "{}" }, "php", "vendor/bin/phpunit"],
  [{ "Package.swift": "", "Gemfile": "" }, "swift", "swift test"],
  [{ "mix.exs": "" }, "elixir", "mix test"],
  [{ "CMakeLists.txt": "", "requirements.txt": "" }, "cpp", "cmake --build build && ctest --test-dir build"],
  [{ "Makefile": "", "src/main.c": "" }, "cpp", "make test"],
])("%j is %s", (markers, language, testCommand) => {
  using project = new Project(markers);
  const files = new ProjectFiles(project.root);
  expect(detectLanguage(files).name).toBe(language);
  expect(usualTestCommand(files)).toBe(testCommand);
});

test("a Makefile alone shows no language", () => {
  using project = new Project({ Makefile: "test:\n" });
  expect(detectLanguage(new ProjectFiles(project.root))).toBeUndefined();
});

const TESTED = '{"scripts": {"test": "node --test"}}';
const WORKSPACES = { "package.json": '{"workspaces": ["packages/*"]}', "packages/a/package.json": TESTED };
const UNITTEST = "import unittest\n\nclass TestA(unittest.TestCase):\n    def test_a(self): ...\n";
const BACKEND = { "backend/requirements.txt": "pytest", "backend/tests/test_a.py": "" };
const FRONTEND = { "frontend/package.json": TESTED };
const BOTH = "(cd backend && pytest) && (cd frontend && npm test)";

test.each([
  ["cargo test --workspace --no-fail-fast", { "Cargo.toml": '[package]\r\n\r\n[workspace]\r\nmembers = ["a"]' }],
  ["cargo test", { "Cargo.toml": "[package]\n# [workspace]\nedition.workspace = true" }],
  [
    "go test ./... ./api/... './my tools/...' ./cli/...",
    { "go.work": 'go 1.22\r\nuse (\r\n\t.\r\n\t./api // (v2)\r\n\t"./my tools"\r\n\t../fork\r\n)\r\nuse cli\r\n' },
  ],

  ["npm test --workspaces --if-present", WORKSPACES],
  ["npm test --workspaces --if-present", { ...WORKSPACES, "yarn.lock": "# yarn lockfile v1" }],
  ["yarn workspaces foreach --all run test", { ...WORKSPACES, "yarn.lock": "__metadata:\n  version: 8" }],
  ["bun run --filter '*' test", { ...WORKSPACES, "bun.lock": "" }],
  [
    "pnpm --recursive --no-bail test",
    {
      "package.json": JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
      "pnpm-workspace.yaml": "packages:\n  - apps/*",
      "apps/a/package.json": TESTED,
    },
  ],
  ["yarn test", { ...WORKSPACES, "package.json": '{"workspaces": [], "scripts": {"test": "jest"}}', "yarn.lock": "" }],
  ["pnpm test", { "package.json": '{"packageManager": "pnpm@9.0.0"}' }],
  // With --if-present this would pass, having run nothing.
  ["npm test", { ...WORKSPACES, "packages/a/package.json": "{}", "node_modules/b/package.json": TESTED }],

  [BOTH, { ...BACKEND, ...FRONTEND, "docs/package.json": TESTED, "tools/package.json": "{}" }],
  [BOTH, { ...BACKEND, ...FRONTEND, "package.json": '{"devDependencies": {"prettier": "3"}}' }],
  [
    "(cd backend && uv run pytest) && (cd frontend && npm test)",
    { ...BACKEND, ...FRONTEND, "pyproject.toml": "[tool.uv.workspace]", "uv.lock": "" },
  ],
  ["(cd api && go test ./...) && (cd 'web app' && npm test)", { "api/go.mod": "", "web app/package.json": TESTED }],
  ["go test ./... && (cd frontend && npm test)", { "go.mod": "", ...FRONTEND, "bindings/package.json": TESTED }],
  ["npm test && (cd backend && pytest)", { "package.json": TESTED, ...BACKEND, ...FRONTEND }],
  ["make test", { "Makefile": "test:\n", ...BACKEND, ...FRONTEND }],

  ["python3 -m unittest", { "pyproject.toml": "", "tests/__init__.py": "", "tests/test_a.py": UNITTEST }],
  ["python3 -m unittest", { "a.py": "", "test_a.py": UNITTEST }],
  ["uv run python3 -m unittest discover -s tests", { "setup.py": "", "uv.lock": "", "tests/test_a.py": UNITTEST }],
  ["python3 -m unittest discover -p '*_test.py'", { "setup.py": "", "a_test.py": UNITTEST }],
  ["pytest", { "setup.py": "", "test_a.py": UNITTEST, "requirements/dev.txt": "pytest" }],
  ["pytest", { "setup.py": "", "test_a.py": UNITTEST, "test_b.py": "def test_b(): ..." }],
  ["pytest", { "setup.py": "", "test_a.py": "from unittest import mock\nclass TestA:\n    def test_a(self): ..." }],
  ["pytest", { "setup.py": "", "tests/unit/test_a.py": UNITTEST, "tests/slow/test_b.py": UNITTEST }],
  [undefined, { "notes/a.md": "", "tool.py": "" }],
])("the test command is %s (%#)", (command, files) => {
  using project = new Project(files);
  expect(usualTestCommand(new ProjectFiles(project.root))).toBe(command);
});

// Each package manager, with the project installed in the main checkout as its users have it.
import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { commitIn, planText, projectWithPlans, worktreeOf } from "../support/plans.ts";

const { HOME } = process.env;
/** The user's own environment, since the installers need their certificates and mirrors. */
const TOOLS = {
  ...process.env,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${HOME}/.rustup`,
  GOCACHE: `${HOME}/.cache/go-build`,
};

const workspace = (install, range, more = {}) => ({
  install,
  check: "node packages/app/check.js",
  source: ["packages/sum/index.js", "module.exports = (a, b) => a OP b;\n"],
  files: {
    "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"] }),
    "packages/sum/package.json": JSON.stringify({ name: "sum", version: "1.0.0" }),
    "packages/app/package.json": JSON.stringify({ name: "app", version: "1.0.0", dependencies: { sum: range } }),
    "packages/app/check.js": 'require("node:assert").equal(require("sum")(2, 3), 5);\n',
    ...more,
  },
});
const python = (install, check) => ({
  install,
  check,
  source: ["src/arithmetic/__init__.py", "def add(a, b):\n    return a OP b\n"],
  files: {
    "pyproject.toml":
      '[project]\nname = "arithmetic"\nversion = "1"\ndescription = "Sums"\nrequires-python = ">=3.9"\n' +
      '[dependency-groups]\ndev = ["pytest"]\n[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n',
    "tests/test_add.py": "from arithmetic import add\n\ndef test_add():\n    assert add(2, 3) == 5\n",
  },
});
const KINDS = {
  npm: workspace("npm install", "1.0.0"),
  yarn: workspace("yarn install", "1.0.0"),
  pnpm: workspace("pnpm install", "workspace:*", { "pnpm-workspace.yaml": "packages: [packages/*]\n" }),
  pip: python("python3 -m venv .venv && .venv/bin/pip install -e . pytest", "pytest"),
  uv: python("uv sync", ".venv/bin/pytest"),
  cargo: {
    install: "cargo generate-lockfile",
    check: "cargo test --lib",
    source: ["src/sum.rs", "pub fn add(a: i32, b: i32) -> i32 { a OP b }\n"],
    files: {
      "Cargo.toml": '[package]\nname = "sum"\nversion = "1.0.0"\nedition = "2021"\n',
      "src/lib.rs": "pub mod sum;\n#[test]\nfn adds() { assert_eq!(sum::add(2, 3), 5); }\n",
    },
  },
  go: {
    install: "go mod tidy",
    check: "go test ./...",
    source: ["sum.go", "package sum\n\nfunc Add(a, b int) int { return a OP b }\n"],
    files: {
      "go.mod": "module sum\n\ngo 1.21\n",
      "sum_test.go":
        'package sum\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n',
    },
  },
};

/** A project whose `add` subtracts. `finish(operator)` hands in a branch on which it uses that operator. */
function installed({ install, check, source: [path, text], files }) {
  const project = projectWithPlans({}, {
    ".gitignore": "node_modules\n.venv\ntarget\n__pycache__\n",
    ".plans/features/a.md": planText("a", { steps: [["Fix add", path, check]] }),
    [path]: text.replace("OP", "-"),
    ...files,
  });
  const venv = project.path(".venv");
  const env = {
    ...TOOLS,
    ...project.env,
    ANCHOR_WORKTREES_DIR: "",
    PATH: `${venv}/bin:${TOOLS.PATH}`,
    VIRTUAL_ENV: venv,
  };
  const shell = (command) => execSync(command, { cwd: project.root, env, stdio: "pipe" });
  shell(install);
  project.commit();
  const work = (...flags) => project.anchor(["work", "a", "--agent-id", "a", "--json", ...flags], { env });
  async function finish(operator) {
    await work("--worktree");
    commitIn(project, worktreeOf(project, "a"), { [path]: text.replace("OP", operator) });
    const { stdout, stderr } = await work("--finish");
    return stdout ? JSON.parse(stdout).result : stderr;
  }
  return { project, shell, finish, [Symbol.dispose]: () => project[Symbol.dispose]() };
}

test.each(Object.entries(KINDS))(
  "%s: a wrong fix fails, the true one passes, and the user's own check stays red",
  async (_, kind) => {
    using it = installed(kind);
    expect([await it.finish("*"), await it.finish("+")]).toEqual(["failed", "passed"]);
    expect(() => it.shell(kind.check)).toThrow(expect.objectContaining({ status: expect.toBeOneOf([1, 101]) }));
  },
  300_000,
);

test("a Python check that imports the main checkout or an installed copy is cannot check", async () => {
  using it = installed(KINDS.uv);
  const setUpWith = (command) => it.project.write({ "ANCHOR-CONVENTIONS.md": `Setup command: \`${command}\`\n` });
  setUpWith('uv venv --clear && uv pip install pytest -e "$ANCHOR_MAIN_CHECKOUT"');
  expect(await it.finish("*")).toContain("arithmetic/__init__.py from the main checkout");
  setUpWith("uv venv --clear && uv pip install pytest .");
  expect(await it.finish("+")).toContain("an installed copy that differs from src/arithmetic/__init__.py");
}, 300_000);

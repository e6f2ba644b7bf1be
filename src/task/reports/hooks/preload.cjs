// Loaded through NODE_OPTIONS into every Node process of a check. It picks the hook for the runner, if this is one.
const { appendFileSync, constants, realpathSync } = require("node:fs");
const Module = require("node:module");

const MOCHA = /\/mocha\/(?:bin\/_?mocha|lib\/cli\/cli)(?:\.c?js)?$/;
const VITEST = /\/vitest\/vitest\.mjs$/;

/** Holds the program back until a hook that has to import its runner is in place. A hook that fails costs the report. */
function beforeMain(hook, main) {
  const { runMain } = Module;
  Module.runMain = (...args) => {
    const start = () => setImmediate(() => runMain(...args));
    hook(main).then(start, start);
  };
}

function mainScript() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return "";
  }
}

/** For a check in a worktree, which must not load the main checkout's files. */
function logLoadedFiles(log, main) {
  try {
    appendFileSync(log, `${[main, ...Object.keys(require.cache)].join("\n")}\n`, {
      flag: constants.O_WRONLY | constants.O_APPEND,
    });
  } catch {
    // The check is over, or this process may not write there.
  }
}

const isNode = !process.versions.deno && !process.versions.bun;
if (isNode && require("node:worker_threads").isMainThread) {
  const main = mainScript();
  const log = process.env.ANCHOR_LOADED_FILES;
  if (log) process.once("exit", () => logLoadedFiles(log, main));
  if (MOCHA.test(main)) beforeMain(require("./mocha.cjs"), main);
  else if (VITEST.test(main)) beforeMain(require("./vitest.cjs"), main);
  else {
    require("./node-test.cjs")(main);
    require("./jest.cjs")();
    // This may be npm, whose scripts need the shim that took itself off the PATH on the way here.
    if (process.env.ANCHOR_TEST_HOOKS && process.env.PATH) {
      process.env.PATH = `${__dirname}/shims-node:${process.env.PATH}`;
    }
  }
}

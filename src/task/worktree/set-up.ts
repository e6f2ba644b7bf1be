// Gives a worktree its own dependencies: once, and again when a lock file changes.
import { basename, join } from "node:path";
import { parseJson } from "../../base/json.ts";
import { CONVENTIONS_FILE } from "../../system/conventions.ts";
import { ignoredFolder, readIfPresent, replaceFile, statOf } from "../../system/files.ts";
import { digestOf } from "../../system/fingerprint.ts";
import { gitRecords } from "../../system/git.ts";
import { type OwnWorktree, ownWorktreeAt } from "../../system/worktree/own.ts";
import { ownWriters } from "../../system/own-writes.ts";
import { CannotCheck } from "../cannot-check.ts";
import { fingerprints, readTree } from "../changes.ts";
import { type CheckOptions, type CheckResult, runCommand } from "../run-command.ts";
import { environmentWithoutKeys } from "../secrets.ts";
import { undoCheckWrites } from "../tree/check-writes.ts";
import { keepCopies } from "../tree/copies.ts";
import { worktreeEnvironment } from "./environment.ts";
import { type Install, installsOf } from "./installs.ts";

export type SetUpSettings = Omit<CheckOptions, "command" | "cwd">;

/** What is kept of the last set-up. */
interface Done {
  /** A digest of its commands and lock files. It is empty while a set-up is under way. */
  inputs: string;
  /** A digest of the code, which matters only if it built some. */
  code: string;
  /** The files and folders that it made, from the top. */
  made: string[];
}

export const SETUP_LINE = `"Setup command: \`COMMAND\`" in ${CONVENTIONS_FILE}`;
/** A check would test what these held at the last set-up, so a set-up that makes one runs whenever the code changes. */
const BUILD_FOLDERS = ["dist", "build", "lib", "out"];
/** "node_modules/", ".venv/", "src/app.egg-info/" */
const DEPENDENCY_FOLDER = /(?:^|\/)(?:node_modules|\.?venv|[^/]+\.egg-info)\/$/;

/** Sets up the worktree of Anchor's that `root` is in, unless that is done. Throws `CannotCheck` if it fails. */
export async function setUpWorktree(root: string, settings: SetUpSettings): Promise<void> {
  const worktree = ownWorktreeAt(root);
  if (worktree) await setUp(worktree, { ...settings, cwd: root });
}

/** Gives the failed run if the dependencies are as they were and the code no longer builds, which is the code's fault. */
export async function setUp(
  worktree: OwnWorktree,
  options: Omit<CheckOptions, "command">,
): Promise<CheckResult | undefined> {
  const { top, gitDir } = worktree;
  const installs = await installsOf(worktree, options.cwd);
  if (installs.length === 0) return undefined;
  using lock = Deno.openSync(gitDir);
  await lock.lock(true);
  const record = join(gitDir, "anchor/set-up.json");
  const last = parseJson(readIfPresent(record) ?? "") as Done | undefined;
  const [inputs, code] = await Promise.all([digestOfInputs(installs), digestOfCode(top)]);
  const isThere = (path: string): boolean => Boolean(statOf(join(top, path), Deno.lstatSync));
  const isInstalled = last?.inputs === inputs;
  const isBuiltNow = last?.code === code || !last?.made.some((path) => BUILD_FOLDERS.includes(basename(path)));
  if (isInstalled && isBuiltNow && last.made.every(isThere)) return undefined;

  const had = new Set(await untrackedIn(top));
  const save = (done: Done): void => replaceFile(record, JSON.stringify(done));
  const earlier = last?.made ?? [];
  save({ inputs: "", code: "", made: earlier });
  let failure: CheckResult | undefined;
  let made: string[];
  try {
    failure = await runGuarded(worktree, installs, options);
  } finally {
    made = [...new Set([...earlier, ...(await untrackedIn(top)).filter((path) => !had.has(path))])];
    save({ inputs: "", code: "", made });
  }
  if (!failure) return void save({ inputs, code, made: made.filter(isThere) });
  if (!isInstalled || isBuiltNow) throw new CannotCheck(describeFailure(top, failure));
  save({ inputs, code: "", made });
  return failure;
}

/** Runs the commands up to the first that fails, and takes back what they change in the project's files. */
async function runGuarded(
  worktree: OwnWorktree,
  installs: Install[],
  options: Omit<CheckOptions, "command">,
): Promise<CheckResult | undefined> {
  const { top } = worktree;
  const before = await readTree(top);
  keepCopies(top, before);
  const runAll = (): Promise<CheckResult | undefined> => runInstalls(worktree, installs, options);
  const failure = await runAll();
  const notes = await undoCheckWrites({ root: options.cwd, top, before }, runAll);
  for (const note of notes) options.onNote?.(note);
  return failure;
}

async function runInstalls(
  worktree: OwnWorktree,
  installs: Install[],
  { keepEnv, signal, onCommand }: SetUpSettings,
): Promise<CheckResult | undefined> {
  const { top, mainTop } = worktree;
  for (const { folder, commands } of installs) {
    for (const command of commands) {
      onCommand?.(command, "to set the worktree up");
      const env = {
        ...worktreeEnvironment(worktree, folder, environmentWithoutKeys(keepEnv)),
        ANCHOR_MAIN_CHECKOUT: mainTop,
        // Nobody is there to answer, and git's hooks, which all worktrees share, stay the main checkout's.
        CI: "true",
        HUSKY: "0",
        SKIP_INSTALL_SIMPLE_GIT_HOOKS: "1",
        PIP_REQUIRE_VIRTUALENV: "1",
      };
      const run = await runCommand({ command, cwd: folder, signal }, env);
      const unignored = await gitRecords(top, ["ls-files", "-z", "--others", "--directory", "--exclude-standard"]);
      for (const path of unignored) if (DEPENDENCY_FOLDER.test(path)) ignoredFolder(join(top, path));
      if (run.exit !== 0) return run;
    }
  }
}

/** Ignored or not. A folder that holds nothing tracked is one entry. */
function untrackedIn(top: string): Promise<string[]> {
  return gitRecords(top, ["ls-files", "-z", "--others", "--directory"]);
}

async function digestOfInputs(installs: Install[]): Promise<string> {
  const states = installs.map(async ({ folder, commands, inputs }) => {
    // The index has the commit that a submodule should be at, and the folder has any edit of a lock file.
    const entries = inputs.length > 0 ? await gitRecords(folder, ["ls-files", "-z", "--stage", "--", ...inputs]) : [];
    const [submodules, files] = [true, false].map((is) => entries.filter((entry) => entry.startsWith("160000") === is));
    const paths = files!.map((entry) => entry.slice(entry.indexOf("\t") + 1));
    return [folder, commands, submodules, await fingerprints(folder, paths)];
  });
  return digestOf(JSON.stringify(await Promise.all(states)));
}

async function digestOfCode(top: string): Promise<string> {
  const { commit, dirty } = await readTree(top);
  const writerOf = ownWriters(top);
  return digestOf(
    JSON.stringify([commit, Object.entries(dirty).filter(([path]) => writerOf(path) !== "check-output")]),
  );
}

function describeFailure(top: string, { command, exit, timed_out, tail }: CheckResult): string {
  return [
    `Cannot check in ${top}, as its set-up failed: "${command}" ${timed_out ? "timed out" : `exited ${exit}`}.`,
    tail.slice(-1500),
    `Correct that, or name what installs the project's dependencies, as ${SETUP_LINE}. \`none\` installs nothing.`,
  ].filter(Boolean).join("\n");
}

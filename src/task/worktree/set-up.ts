// Gives a worktree its own dependencies: once, and again when a lock file changes.
import { basename, join } from "node:path";
import { asObject, parseJson } from "../../base/json.ts";
import { ignoredFolder, readIfPresent, replaceFile, statOf } from "../../system/files.ts";
import { digestOf } from "../../system/fingerprint.ts";
import { gitRecords } from "../../system/git.ts";
import { type OwnWorktree, ownWorktreeAt } from "../../system/worktree/own.ts";
import { ownWriters } from "../../system/own-writes.ts";
import { CannotCheck } from "../cannot-check.ts";
import { fingerprints, readTree, type TreeState } from "../changes.ts";
import { type CheckOptions, type CheckResult, runCommand } from "../run-command.ts";
import { environmentWithoutKeys } from "../secrets.ts";
import { undoCheckWrites } from "../tree/check-writes.ts";
import { keepCopies } from "../tree/copies.ts";
import { worktreeEnvironment } from "./environment.ts";
import { type Install, installsOf, SETUP_LINE } from "./installs.ts";
import { SUBMODULE, trackedIn } from "./tracked.ts";

export type SetUpSettings = Omit<CheckOptions, "command" | "cwd">;

/** What is kept of the last set-up. */
interface Done {
  /** A digest of its commands and lock files. */
  inputs: string;
  /** A digest of the code, which matters only if it built some. */
  code: string;
  /** The files and folders that it made, from the top. */
  made: string[];
  /** While it is under way: the untracked files and folders that were there before it. */
  had?: string[];
}

const NOT_DONE: Done = { inputs: "", code: "", made: [] };

/** A check would test what these held at the last set-up, so a set-up that makes one runs whenever the code changes. */
const BUILD_FOLDERS = ["dist", "build", "lib", "out"];
/** "node_modules/", ".venv/", "src/app.egg-info/" */
const DEPENDENCY_FOLDER = /(?:^|\/)(?:node_modules|\.?venv|[^/]+\.egg-info)\/$/;

/** Sets up the worktree of Anchor's that `root` is in, unless that is done. Throws `CannotCheck` if it fails. */
export async function setUpWorktree(root: string, settings: SetUpSettings): Promise<void> {
  const worktree = ownWorktreeAt(root);
  if (worktree) await setUp(worktree, { ...settings, cwd: root });
}

/** Gives the failed run if a build that worked now fails on a changed file, which is the work's failure. */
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
  const save = (done: Done): void => replaceFile(record, JSON.stringify(done));
  const last: Done = { ...NOT_DONE, ...asObject(parseJson(readIfPresent(record) ?? "")) };
  const [inputs, tree] = await Promise.all([digestOfInputs(installs), codeIn(top)]);
  const code = digestOf(JSON.stringify(tree));
  const isThere = (path: string): boolean => Boolean(statOf(join(top, path), Deno.lstatSync));
  const isInstalled = last.inputs === inputs;
  const needsBuild = last.code !== code && last.made.some((path) => BUILD_FOLDERS.includes(basename(path)));
  if (isInstalled && !needsBuild && last.made.every(isThere)) return undefined;

  await removeSharingLinks(top, options);
  // What a set-up that is killed has made must count as made by the one that takes it up.
  const had = last.had ?? await untrackedIn(top);
  save({ ...NOT_DONE, made: last.made, had });
  const failure = await runGuarded(worktree, installs, options);
  const added = new Set(await untrackedIn(top)).difference(new Set(had));
  const made = [...added.union(new Set(last.made))];
  if (!failure) {
    save({ inputs, code, made: made.filter(isThere) });
    return undefined;
  }
  const namesTheWork = Object.keys(tree.dirty).some((path) => failure.tail.includes(basename(path)));
  const isTheWorks = isInstalled && needsBuild && namesTheWork;
  save({ ...NOT_DONE, made, ...isTheWorks && { inputs } });
  if (isTheWorks) return failure;
  throw new CannotCheck(describeFailure(top, failure));
}

/** An installer would follow a link such as `node_modules`, and empty or rewrite what another checkout uses. */
async function removeSharingLinks(top: string, { onNote }: SetUpSettings): Promise<void> {
  const isSuchLink = (path: string): boolean =>
    DEPENDENCY_FOLDER.test(`${path}/`) && Boolean(statOf(join(top, path), Deno.lstatSync)?.isSymlink);
  const tracked = (await trackedIn(top)).find(({ path }) => isSuchLink(path));
  if (tracked) {
    throw new CannotCheck(
      `Cannot check in ${top}, as git tracks ${tracked.path}, a link to shared dependencies. Untrack it.`,
    );
  }
  for (const link of (await untrackedIn(top)).filter(isSuchLink).map((path) => join(top, path))) {
    onNote?.(`Removed the link ${link} to ${Deno.readLinkSync(link)}, as a worktree gets its own dependencies.`);
    Deno.removeSync(link);
  }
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
    const tracked = await trackedIn(folder, inputs);
    const files = tracked.filter(({ mode }) => mode !== SUBMODULE).map(({ path }) => path);
    return [folder, commands, tracked.filter(({ mode }) => mode === SUBMODULE), await fingerprints(folder, files)];
  });
  return digestOf(JSON.stringify(await Promise.all(states)));
}

/** The tree, less what checks have left in it. */
async function codeIn(top: string): Promise<TreeState> {
  const { commit, dirty } = await readTree(top);
  const writerOf = ownWriters(top);
  return {
    commit,
    dirty: Object.fromEntries(Object.entries(dirty).filter(([path]) => writerOf(path) !== "check-output")),
  };
}

function describeFailure(top: string, { command, exit, timed_out, tail }: CheckResult): string {
  return [
    `Cannot check in ${top}, as its set-up failed: "${command}" ${timed_out ? "timed out" : `exited ${exit}`}.`,
    tail.slice(-1500),
    `Correct that, or name what installs the project's dependencies, as ${SETUP_LINE}. \`none\` installs nothing.`,
  ].filter(Boolean).join("\n");
}

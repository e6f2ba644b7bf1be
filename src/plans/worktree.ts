// Anchor's worktrees: one for each agent, and one in which merges are checked.
import { basename, dirname, join } from "node:path";
import { AnchorError, Exit } from "../base/errors.ts";
import { isSecretFile } from "../rules/secret-files.ts";
import { statOf } from "../system/files.ts";
import { git, gitRecords, tryGit } from "../system/git.ts";
import { ownWorktreeAt } from "../system/worktree/own.ts";
import { exactly, except, uncommittedSecrets } from "../system/uncommitted.ts";
import { CannotCheck } from "../task/cannot-check.ts";
import type { CheckSettings } from "../task/tree/guarded-check.ts";
import { checkoutOf, findBranch, findDev, requireMain, rootIn } from "./branches.ts";
import { branchNameOf, type PlanPlace, safeName } from "./rules/lanes.ts";
import { locked, tellOnStderr } from "./store.ts";
import { clearChanges, keepLooseCommits, markDisposable, type Tell } from "./worktrees/clear.ts";
import { FORMER_HOME, worktreesHome } from "./worktrees/home.ts";
import { freePath } from "./worktrees/links.ts";

/** The moves of plans show as changes in the main checkout, and are nobody's unfinished work. */
const BUT_PLANS = [":/", ":(exclude).plans"];
/** No agent's id gives this name. */
const FOR_MERGES = "merge@anchor";

export function worktreeOf(root: string, agentId: string): string {
  return join(worktreesHome(root), safeName(agentId));
}

/** Takes an agent's worktree for this process alone. */
export function lockWorktree(root: string, agentId: string): Disposable {
  const top = worktreeOf(root, agentId);
  const lock = Deno.openSync(`${top}.lock`, { create: true, write: true });
  // A worktree stays in its former place, with its lock, only while a worker is at work in it.
  const former = join(root, FORMER_HOME, basename(top));
  const isInFormer = statOf(`${former}.lock`) && statOf(join(former, ".git"));
  if (!isInFormer && lock.tryLockSync(true)) return lock;
  lock.close();
  throw new AnchorError(`A worker named ${agentId} is already running. Give this one another --agent-id.`);
}

/** Puts the agent's worktree on the plan's branch, cut from dev if it is new, and returns the project's root there. */
export function enterWorktree(
  root: string,
  place: PlanPlace,
  { agentId, onNote = tellOnStderr }: { agentId: string; onNote: Tell | undefined },
): Promise<string> {
  // Git's own locks fail instead of waiting, so workers take turns.
  return locked(root, async () => {
    const top = worktreeOf(root, agentId);
    const branch = branchNameOf(place);
    if (await checkoutOf(root, branch) === top) return rootIn(top, root);
    const other = await freeBranch(root, branch, onNote);
    if (other) {
      throw new AnchorError(`${branch} is checked out in ${other}. Switch that to another branch.`, Exit.failed);
    }
    if (!await findBranch(root, branch)) await git(root, ["branch", "--no-track", branch, await devHead(root)]);
    await checkOut(root, { top, target: [branch], tell: onNote });
    return rootIn(top, root);
  });
}

/** A worktree that is set up on a commit, and is the caller's alone until disposed of. Call it without the plans' lock. */
export async function worktreeAt(
  root: string,
  commit: string,
  settings: CheckSettings,
): Promise<Disposable & { root: string }> {
  const top = join(worktreesHome(root), FOR_MERGES);
  using held = new DisposableStack();
  await held.use(Deno.openSync(`${top}.lock`, { create: true, write: true })).lock(true);
  await locked(
    root,
    () => checkOut(root, { top, target: ["--detach", commit], tell: settings.onNote ?? tellOnStderr }),
  );
  await markDisposable(top);
  await setUp(rootIn(top, root), settings);
  return Object.assign(held.move(), { root: rootIn(top, root) });
}

/** Loaded late, as most commands that read plans run no check. */
async function setUp(worktree: string, settings: CheckSettings): Promise<void> {
  await (await import("../task/worktree/set-up.ts")).setUpWorktree(worktree, settings);
}

/**
 * Takes a branch from whichever of Anchor's worktrees has it. Any other checkout is left alone, and returned.
 * Call it under the plans' lock.
 */
export async function freeBranch(root: string, branch: string, tell: Tell = tellOnStderr): Promise<string | undefined> {
  const checkout = await checkoutOf(root, branch);
  if (!checkout || dirname(checkout) !== worktreesHome(root)) return checkout;
  await vacate(checkout, tell);
}

/** `target` is a branch that no other worktree is using, or `--detach` and a commit. */
async function checkOut(
  root: string,
  { top, target, tell }: { top: string; target: string[]; tell: Tell },
): Promise<void> {
  if (statOf(top) && isWhole(top)) {
    await vacate(top, tell);
    await clearChanges(top, tell);
    await keepLooseCommits(top, tell);
    // Git still counts a worktree whose folder is gone.
    await git(top, ["switch", "-q", "--ignore-other-worktrees", "--no-recurse-submodules", ...target]);
    return;
  }
  if (statOf(top)) {
    const aside = freePath(top);
    Deno.renameSync(top, aside);
    tell(`${top} was no longer a whole worktree. What it held is in ${aside}.`);
  }
  // Twice forced, git takes the place of a worktree whose folder was deleted or whose creation was killed.
  await git(root, ["worktree", "add", "-q", "-f", "-f", top, ...target]);
}

/** One whose creation was killed has no index. */
function isWhole(top: string): boolean {
  const worktree = ownWorktreeAt(top);
  return Boolean(worktree && statOf(join(worktree.gitDir, "index")));
}

async function devHead(root: string): Promise<string> {
  const dev = await findDev(root);
  if (dev) return dev.head;
  const { head } = await requireMain(root);
  await git(root, ["branch", "dev", head]);
  return head;
}

/**
 * Enters and sets up the worktree of a plan that has just been claimed. A failure says that the plan is still held.
 * One of the set-up is only told, since the plan may be to mend it.
 */
export async function enterClaimed(
  root: string,
  place: PlanPlace,
  { agentId, ...settings }: CheckSettings & { agentId: string; onNote: Tell },
): Promise<string> {
  const worktree = await enterWorktree(root, place, { agentId, onNote: settings.onNote }).catch((error) => {
    if (!(error instanceof AnchorError)) throw error;
    const next = `${agentId} holds ${place.slug}: correct that and claim it again by name, or release it.`;
    throw new AnchorError(`${error.message}\n${next}`, error.exitCode);
  });
  await setUp(worktree, settings).catch((error) => {
    if (!(error instanceof CannotCheck)) throw error;
    settings.onNote(error.message);
  });
  return worktree;
}

/** The branch that is checked out in a folder, if any. */
export async function branchAt(folder: string): Promise<string | undefined> {
  return (await tryGit(folder, ["branch", "--show-current"])).stdout || undefined;
}

/** Frees the branch of an agent's worktree for others to check out. What was left uncommitted goes onto it first. */
export async function vacate(folder: string, tell: Tell): Promise<void> {
  const branch = await branchAt(folder);
  if (!branch) return;
  // A commit on dev would bypass review, and one in a conflict would record its markers as the resolution.
  const mayCommit = branch.startsWith("feature/") && !await git(folder, ["ls-files", "--unmerged", ":/"]);
  if (mayCommit) {
    await git(folder, ["add", "-A", "--", ":/", ...except(await uncommittedSecrets(folder))]);
    const kept = await commitStaged(folder, "Keep unfinished work");
    if (kept) tell(`What was uncommitted in ${folder} is now a commit on ${branch}.`);
  } else await assertCommitted(folder, branch);
  await git(folder, ["switch", "-q", "--detach"]);
  await markDisposable(folder);
}

/**
 * Commits what is staged, without git's hooks: the plan's checks judge this work, and a hook that fails must not lose
 * it. Secret files stay in the folder, uncommitted, and the message names them. False if nothing was staged.
 */
export async function commitStaged(folder: string, message: string): Promise<boolean> {
  const secrets = await uncommittedSecrets(folder);
  if (secrets.length > 0) await git(folder, ["reset", "-q", "--", ...exactly(secrets)]);
  if ((await tryGit(folder, ["diff", "--cached", "--quiet"])).code === 0) return false;
  await git(folder, ["commit", "-q", "--no-verify", "-m", message, "-m", describeWithheld(secrets)]);
  return true;
}

/** The line that names the secret files that no commit takes, or "" if there are none. */
export function describeWithheld(secrets: string[]): string {
  return secrets.length > 0 ? `Withheld as secret, and left uncommitted: ${secrets.join(", ")}` : "";
}

/** Checks speak for a commit only if the worktree holds nothing else. A new secret file counts as ignored. */
export async function assertCommitted(folder: string, branch: string): Promise<void> {
  const status = await gitRecords(folder, ["status", "--porcelain", "-z", "-uall", "--no-renames", ...BUT_PLANS]);
  const changes = status.filter((line) => !(line.startsWith("??") && isSecretFile(line.slice(3))));
  if (changes.length === 0) return;
  const listed = changes.slice(0, 10).map((line) => `  ${line.slice(3)}`).join("\n");
  throw new AnchorError(
    `${branch} has uncommitted changes in ${folder}. Commit, ignore or remove them, and try again.\n${listed}`,
    Exit.failed,
  );
}

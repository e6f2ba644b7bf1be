// One claimed plan, from its worktree to review-needed.
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { type Branch, netChanges } from "../plans/branches.ts";
import { describeFinish, finishPlan, NothingToMerge } from "../plans/finish.ts";
import { forkOf } from "../plans/merge/base.ts";
import { MustWait } from "../plans/merge/dependencies.ts";
import { branchNameOf, type ParkedLane, type PlanPlace } from "../plans/rules/lanes.ts";
import type { Plan } from "../plans/rules/plan.ts";
import { reworkTerms } from "../plans/rules/terms.ts";
import { fileOf, loadPlan, locked } from "../plans/store.ts";
import { unseenTests } from "../plans/unseen-tests.ts";
import { branchAt, commitStaged, enterWorktree, vacate } from "../plans/worktree.ts";
import { clearChanges } from "../plans/worktrees/clear.ts";
import { rankOf } from "../rules/tiers.ts";
import { archivePath, writeArchive } from "../run/archive.ts";
import type { Cause } from "../run/halt.ts";
import { type Job, planWork, reworkOf, type Work } from "../run/jobs.ts";
import { run } from "../run/run.ts";
import type { Review, RunResult } from "../run/types.ts";
import { git } from "../system/git.ts";
import { findRepository } from "../system/root.ts";
import { exitOfVerification } from "../task/attempt.ts";
import { currentBaseline, takeBaseline } from "../task/baseline.ts";
import type { CheckResult } from "../task/check.ts";
import { setUpWorktree } from "../task/worktree/set-up.ts";
import type { WorkerOptions } from "./options.ts";
import { passedSteps, undoUnchecked } from "./resume.ts";

export interface PlanResult {
  exitCode: ExitCode;
  message: string;
  /** Its place in review-needed, if it was handed in. */
  place?: PlanPlace;
  /** Where it belongs, if another try would end the same way. */
  park?: ParkedLane;
  /** When there will be capacity again, in seconds since the epoch. */
  resetAt?: number;
  /** It goes back to the queue to wait for another plan, and may be taken again as soon as that is done. */
  isWaiting?: boolean;
}

const NOT_THE_PLANS_FAULT: Cause[] = ["capacity", "spend-cap", "interrupted", "error"];

export async function executePlan(options: WorkerOptions, place: PlanPlace): Promise<PlanResult> {
  const { root, worker, log } = options;
  let plan: Plan;
  let steps: Work;
  let rework: Work[];
  try {
    plan = loadPlan(root, place);
    steps = { ...await planWork(plan, undefined), path: fileOf(root, place) };
    const notes = reworkTerms(plan);
    rework = notes ? [await reworkOf(plan, notes, archivePath(root, "runs", `${place.slug}.rework.md`))] : [];
    for (const { path, criteria } of rework) writeArchive(path, criteria);
  } catch (error) {
    if (!(error instanceof AnchorError)) throw error;
    return { exitCode: error.exitCode, message: error.message, park: "ambiguous" };
  }

  const all = [steps, ...rework];
  await undoUnchecked(options, place, all);
  const worktree = await enterWorktree(root, place, { agentId: worker.agentId, onNote: log });
  // Once a step has deleted the worktree's `.git` file, git in that folder acts on any repository around it.
  const gitDir = findRepository(worktree)?.gitDir;
  const isIntact = (): boolean => findRepository(worktree)?.gitDir === gitDir;
  try {
    await setUpWorktree(worktree, { ...options, onNote: log, onCommand: (command) => log(`Setting up: ${command}`) });
    const runCheck = async (command: string): Promise<CheckResult> =>
      await takeBaseline(worktree, await currentBaseline(worktree), { ...options, command });
    const unseen = await unseenTests(root, { place, plan, runCheck });
    if (unseen) return { exitCode: Exit.badInput, message: unseen, park: "blocked" };

    const fork = await forkOf(root, place, await headOf(worktree));
    // A plan that review sent back has its steps on the branch, unless someone has deleted that.
    const hasSteps = rework.length > 0 && (await netChanges(worktree, fork, await headOf(worktree))).length > 0;
    let critic: Review | undefined;
    for (const work of hasSteps ? rework : all) {
      const result = await runRemaining(options, { worktree, work, fork });
      if (!isIntact() || await branchAt(worktree) !== branchNameOf(place)) {
        const message = `A step took ${worktree} off ${branchNameOf(place)}, so its changes were not committed.`;
        return { exitCode: Exit.role, message, park: "blocked" };
      }
      await commitPassed(worktree, work.title, result);
      await clearChanges(worktree, log);
      if (result.cause && !isOnlyObjection(result)) return resultOf(result, result.cause);
      critic = result.review ?? undefined;
    }
    const request = { name: fileOf(root, place), here: worktree, isRecorded: true, critic };
    const finish = await finishPlan(root, { ...options, ...request });
    const message = describeFinish(finish);
    if (!finish.verification.passed) {
      return { exitCode: exitOfVerification(finish.verification), message, park: "blocked" };
    }
    return { exitCode: Exit.done, message, place: finish.place };
  } catch (error) {
    if (error instanceof MustWait) return { exitCode: error.exitCode, message: error.message, isWaiting: true };
    if (!(error instanceof NothingToMerge)) throw error;
    const message = "Its checks pass with nothing changed. Give it a check that fails until the work is done. " +
      "If it is done already, release it, claim it, and finish it with --no-changes.";
    return { exitCode: Exit.needsPerson, message, park: "ambiguous" };
  } finally {
    await locked(root, async () => {
      if (!isIntact()) return;
      await clearChanges(worktree, log);
      await vacate(worktree, log);
    });
  }
}

/** Runs what the branch does not have yet. */
async function runRemaining(
  options: WorkerOptions,
  { worktree, work, fork }: { worktree: string; work: Work; fork: string },
): Promise<RunResult> {
  const changed = await netChanges(worktree, fork, await headOf(worktree));
  const passedElsewhere = await passedSteps(options.client, changed, work.jobs);
  await startAtOwnTier(options, work.jobs);
  return await run({ ...options, root: worktree, source: { work }, passedElsewhere, since: fork });
}

async function headOf(worktree: string): Promise<Branch> {
  return { name: "HEAD", head: await git(worktree, ["rev-parse", "HEAD"]) };
}

async function commitPassed(worktree: string, title: string, { steps }: RunResult): Promise<void> {
  const passed = steps.filter(({ status, changed }) => status.startsWith("passed") && changed.length > 0);
  await git(worktree, ["reset", "-q"]);
  for (const { changed } of passed) await git(worktree, ["update-index", "--add", "--remove", "--", ...changed]);
  await commitStaged(worktree, `${title}\n\n${passed.map((step) => `- ${step.title}`).join("\n")}`);
}

/**
 * Raises the steps' lowest tier to the worker's. A plan that was kept for a strong worker must not go to the executors
 * just because its steps name no tier.
 */
async function startAtOwnTier({ client, worker: { tier } }: WorkerOptions, jobs: Job[]): Promise<void> {
  if (!tier || rankOf(tier) <= rankOf("mid")) return;
  for (const { id } of jobs.filter((job) => !job.tier)) await client.declareTask(id, { min_tier: tier });
}

/** Every check passes, and the critic still objects after its repair. That is for the reviewer to weigh. */
function isOnlyObjection({ cause, review }: RunResult): boolean {
  return cause === "failed-review" || (cause === "escalate" && review?.verdict === "ESCALATE");
}

function resultOf({ exit_code, message, reset_at, human_report }: RunResult, cause: Cause): PlanResult {
  // A model's question goes with the plan to where a person answers it.
  const lane = cause === "blocked" ? "ambiguous" : "blocked";
  return {
    exitCode: exit_code,
    message: human_report ? `${message}\nThe report: ${human_report}` : message,
    park: NOT_THE_PLANS_FAULT.includes(cause) ? undefined : lane,
    resetAt: reset_at ?? undefined,
  };
}

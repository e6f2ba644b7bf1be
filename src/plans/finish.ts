// Handing a plan in: its checks run on its branch, and only if all pass does it go to review.
import { AnchorError, Exit } from "../base/errors.ts";
import { slugOf } from "../base/slugs.ts";
import type { ProxyClient } from "../host/client.ts";
import { isPassing } from "../rules/result.ts";
import { roleViolations } from "../rules/roles.ts";
import { taskIdOf } from "../rules/spec/spec.ts";
import { describeUnchecked } from "../rules/spec/unchecked.ts";
import { commitOf, git } from "../system/git.ts";
import { findRepository } from "../system/root.ts";
import { type AttemptOptions, examineAttempt, recordAttempt, verificationOf } from "../task/attempt.ts";
import { baselineOf, takeBaseline } from "../task/baseline.ts";
import { describeViolations, exitOfGate, runGate } from "../task/gate.ts";
import type { Task } from "../task/task.ts";
import { type CheckSettings, recoverSwap } from "../task/tree/guarded-check.ts";
import { joinedScope } from "../task/verdict/joined-scope.ts";
import { describeVerdict, type Verification } from "../task/verification.ts";
import { type Branch, checkoutOf, devOrMain, findBranch, netChanges, rootIn } from "./branches.ts";
import { asHolder } from "./claims.ts";
import { forkOf, isWithin } from "./merge/base.ts";
import { MustWait, pendingBranches } from "./merge/dependencies.ts";
import type { Critique, HandInChecks } from "./record.ts";
import { checksOf, outsideTouches, readableTouches, uncheckedOfPlan } from "./rules/checks.ts";
import type { Worker } from "./rules/fit.ts";
import { branchNameOf, type PlanPlace } from "./rules/lanes.ts";
import type { Plan } from "./rules/plan.ts";
import { commandOf, isForPerson, stepsOf, testChangesOf } from "./rules/steps.ts";
import { assertMovable, loadPlan, movePlan } from "./store.ts";
import { assertCommitted, branchAt, commitStaged, enterWorktree } from "./worktree.ts";

interface FinishRequest extends CheckSettings {
  name: string;
  worker: Worker;
  /** The caller's own project root. The checks of a plan that has no branch run there. */
  here: string;
  client: ProxyClient;
  /** Its steps have their outcomes already, so the whole gets none. */
  isRecorded?: boolean;
  /** The plan needs no change. Without this, one that has none to merge is refused. */
  noChanges?: boolean;
  critic?: Critique;
}

interface Finish {
  /** In review-needed, or still in progress. */
  place: PlanPlace;
  branch: Branch | undefined;
  verification: Verification;
  /** Where some step names no path, the plan has no scope to hold the work to, and these are only remarked on. */
  outsideTouches: string[];
}

/** Approving the plan would merge nothing. */
export class NothingToMerge extends AnchorError {
  constructor(place: PlanPlace, cause: string) {
    const name = branchNameOf(place);
    super(
      `${cause}, so there is nothing to merge. Commit the work on ${name}; if it is on another branch, ` +
        `"git branch -m ${name}" there renames that. If the plan needs no change, finish it with --no-changes.`,
      Exit.failed,
    );
  }
}

const HAND_IN = { to: "review-needed", by: "holder" } as const;

/** Judges a plan's branch as one attempt, and hands the plan in if that passes. */
export async function finishPlan(root: string, request: FinishRequest): Promise<Finish> {
  const { worker, here } = request;
  const { place, plan } = await asHolder(root, request, (place) => {
    assertMovable(root, place, HAND_IN);
    return { place, plan: loadPlan(root, place) };
  });
  const checks = checksOf(plan);
  const { cwd = here, branch, fork, changed = [] } = await committedWork(root, place, request) ?? {};
  const isEmpty = changed.length === 0 && findRepository(root) !== undefined;
  const mayBeEmpty = request.noChanges || stepsOf(plan).every(isForPerson);
  if (isEmpty && !branch) {
    if (!mayBeEmpty) throw new NothingToMerge(place, `There is no branch ${branchNameOf(place)}`);
    await assertNothingUnmerged(root, here);
  }
  // Where there is no work, there is none to blame or to credit.
  const isRecorded = request.isRecorded || isEmpty;
  const options = { ...request, isRecorded, commands: checks, model: worker.model, written: changed };
  const verification = await judgeBranch(await taskOfPlan(plan, cwd), fork, options);
  const finish = { place, branch, verification, outsideTouches: outsideTouches(plan, changed) };
  if (!verification.passed) return finish;
  if (isEmpty && !mayBeEmpty) throw new NothingToMerge(place, `Its checks pass, but ${branch!.name} changes nothing`);

  if (branch && await commitOf(cwd, "HEAD") !== branch.head) {
    throw new AnchorError(`${branch.name} moved while its checks ran. Finish the plan again.`, Exit.failed);
  }
  const verdict = checks.length > 0 ? describeVerdict(verification) : undefined;
  const handedIn: HandInChecks = {
    agent_id: worker.agentId,
    head: branch?.head ?? null,
    checks,
    verdict,
    no_changes: isEmpty || undefined,
    critic: request.critic,
  };
  const moved = await asHolder(root, request, async (place, { origin }) => {
    if (fork) await assertBaseStands(root, place, fork);
    return movePlan(root, place, { ...HAND_IN, record: { origin, verification: handedIn } });
  });
  return { ...finish, place: moved };
}

/** With no branch, the checks run in the caller's checkout. They speak for dev only if it holds no work of its own. */
async function assertNothingUnmerged(root: string, here: string): Promise<void> {
  const name = await branchAt(here) ?? "HEAD";
  await assertCommitted(here, name);
  const trunks = [await devOrMain(root), await findBranch(root, "main", "master")].filter((branch) => !!branch);
  if (await isWithin(root, await git(here, ["rev-parse", "HEAD"]), trunks)) return;
  const { name: dev } = trunks[0]!;
  throw new AnchorError(
    `${name} has commits that ${dev} lacks. Switch to ${dev} to check the plan there.`,
    Exit.failed,
  );
}

/** A dependency may have been sent back since the claim. */
async function assertBaseStands(root: string, place: PlanPlace, fork: string): Promise<void> {
  if (await isWithin(root, fork, [await devOrMain(root), ...pendingBranches(root, place)])) return;
  throw new MustWait(`${place.slug} is built on work that has since been redone. Release it, and claim it again.`);
}

/** Judges committed work, whose baseline can still be taken: on `fork`, the commit where its branch left its base. */
async function judgeBranch(
  task: Task,
  fork: string | undefined,
  options: FinishRequest & AttemptOptions & { commands: string[] },
): Promise<Verification> {
  const { client, commands } = options;
  if (fork && exitOfGate(await runGate(task, options)) === Exit.done) {
    task.baseline = baselineOf(task.root, { commit: fork, dirty: {} });
    for (const command of commands) await takeBaseline(task.root, task.baseline, { ...options, command });
  }
  const findings = await examineAttempt(client, task, options);
  if (options.isRecorded || (commands.length === 0 && isPassing(findings.result))) {
    return verificationOf(task, findings);
  }
  const verification = await recordAttempt(client, task, findings, options);
  if (verification.outcome) await client.declareTask(task.id, { title: task.terms.title?.slice(0, 500) });
  return verification;
}

/** The whole plan as one task. */
async function taskOfPlan(plan: Plan, root: string): Promise<Task> {
  const steps = stepsOf(plan).map((step) => {
    const scope = { entries: readableTouches(plan, step), generated: [], testChanges: testChangesOf(plan, step) };
    return { scope, command: commandOf(plan, step), needsPaths: !isForPerson(step) };
  });
  const isBounded = steps.some(({ needsPaths }) => needsPaths) &&
    steps.every(({ scope, needsPaths }) => !needsPaths || scope.entries.length > 0);
  const scope = findRepository(root) && { ...joinedScope(steps), ...!isBounded && { entries: ["**"] } };
  const { name, title, text } = plan;
  const terms = {
    name,
    title,
    text,
    request: text,
    scope,
    command: undefined,
    unchecked: uncheckedOfPlan(plan),
    budget: {},
  };
  return { id: await taskIdOf(text, slugOf(name)), root: Deno.realPathSync(root), terms };
}

/** Finds the checkout of a plan's branch, and what the branch changes. Undefined when the plan has no branch. */
async function committedWork(
  root: string,
  place: PlanPlace,
  { worker: { agentId }, onNote }: FinishRequest,
): Promise<{ cwd: string; branch: Branch; fork: string; changed: string[] } | undefined> {
  const branch = await findBranch(root, branchNameOf(place));
  if (!branch) return undefined;
  const checkout = await checkoutOf(root, branch.name);
  const cwd = checkout ? rootIn(checkout, root) : await enterWorktree(root, place, { agentId, onNote });
  await recoverSwap(cwd);
  await assertCommitted(cwd, branch.name);

  const fork = await forkOf(root, place, branch);
  const changed = await netChanges(root, fork, branch);
  const ofPlans = new Set(roleViolations("executor", changed));
  if (ofPlans.size === 0) return { cwd, branch, fork, changed };
  // `git add -A` in the main checkout sweeps up the claim's own move. Merged, it would put the plan in a second lane.
  await git(cwd, ["reset", "-q", fork, "--", ".plans"]);
  await commitStaged(cwd, "Leave .plans/ out of this branch");
  const head = await git(cwd, ["rev-parse", "HEAD"]);
  return { cwd, branch: { ...branch, head }, fork, changed: changed.filter((path) => !ofPlans.has(path)) };
}

/** What whoever handed the plan in should know. */
export function remarksOn({ place, verification, outsideTouches }: Finish): string[] {
  const { passed, gate, check, checks } = verification;
  if (!passed) {
    const ending = check?.timed_out ? "timed out" : `exited ${check?.exit}`;
    return [
      describeViolations(gate) || (check?.exit ? `"${check.command}" ${ending}.` : ""),
      describeVerdict(verification),
      `${place.slug} stays in progress: fix it, and finish again.`,
    ].filter(Boolean);
  }
  const result = checks.length > 0 ? "Its checks pass" : "It names no command, so nothing was checked";
  return [
    ...verification.gate.changed.length > 0 ? [] : ["It changes nothing, so approving the plan will merge nothing."],
    ...outsideTouches.length > 0 ? [`The reviewer will see changes outside Touches: ${outsideTouches.join(", ")}`] : [],
    checks.length > 0 ? describeVerdict(verification) : describeUnchecked(verification.unchecked),
    `${result}. ${place.slug} awaits review.`,
  ].filter(Boolean);
}

/** The remarks and the failed check's output, for a reader who has not seen that. */
export function describeFinish(finish: Finish): string {
  const { check, evidence } = finish.verification;
  return [...remarksOn(finish), check?.exit && evidence].filter(Boolean).join("\n");
}

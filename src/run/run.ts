// The orchestrator: planner, then an executor for each step, then the critic.
import { resolve } from "node:path";
import { Exit } from "../base/errors.ts";
import { markedJson } from "../base/text.ts";
import type { EndpointList } from "../proxy/api.ts";
import { rankOf } from "../rules/tiers.ts";
import { realPath } from "../system/files.ts";
import { commitOf } from "../system/git.ts";
import { testCommandOf } from "../system/test-command.ts";
import { readTree } from "../task/changes.ts";
import { requireTop } from "../task/gate.ts";
import { startTask } from "../task/start.ts";
import { saveTask, type Task } from "../task/task.ts";
import { guardedCheck } from "../task/tree/guarded-check.ts";
import { archivePath, pruneArchive, writeArchive } from "./archive.ts";
import { Checkpoint } from "./checkpoint.ts";
import { commitStep, requireCommittable } from "./commit.ts";
import { RoleContext, type RunContext } from "./context.ts";
import { AgentExecutor } from "./executor/agent.ts";
import { BuiltInExecutor } from "./executor/built-in.ts";
import { earlierSteps } from "./executor/earlier-steps.ts";
import type { Executor } from "./executor/executor.ts";
import { startingTier } from "./executor/routing.ts";
import { Halt, haltOf } from "./halt.ts";
import type { Job, Work } from "./jobs.ts";
import { requirePersonsStep } from "./person.ts";
import { repairOf } from "./repair.ts";
import { requireNoObjection, reviewOnce } from "./review.ts";
import { plannersWork, requireApproval, runName } from "./source.ts";
import { attemptUntilPassed, isUnproven, stepOf } from "./step.ts";
import { type Backup, backUp } from "./tree/backup.ts";
import { lostLines } from "./tree/lost-lines.ts";
import { StepEdits } from "./tree/step-edits.ts";
import type { Review, RunOptions, RunResult, StepResult } from "./types.ts";
import { checkWhole, takeWholeBaseline } from "./whole.ts";

/**
 * Runs a goal, a plan or a spec. Bad input throws an `AnchorError` before anything is done. Every other ending is a
 * result, and is recorded.
 */
export async function run(given: RunOptions): Promise<RunResult> {
  const { source } = given;
  const root = Deno.realPathSync(given.root);
  const options = { ...given, root, verify: given.verify ?? ("goal" in source ? testCommandOf(root) : undefined) };
  requireTop(root);
  const start = "goal" in source ? source.goal : source.work;
  using checkpoint = new Checkpoint(root, await runName(options), options);
  const [context, fleet] = await Promise.all([RoleContext.open(options), options.client.endpoints()]);
  return await new Run(context, checkpoint, fleet).from(start);
}

class Run {
  /** Starts the names of this run's record and patches. */
  readonly #name: string;
  #work: Work | undefined;
  #steps: StepResult[] = [];
  #review: Review | null = null;
  #backup: Backup | undefined;

  constructor(readonly context: RunContext, readonly checkpoint: Checkpoint, readonly fleet: EndpointList) {
    this.#name = `${checkpoint.name}-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  }

  async from(start: Work | string): Promise<RunResult> {
    try {
      await this.#clearUp();
      const work = typeof start === "string" ? await this.#plan(start) : this.#take(start);
      this.context.heed(work.reworks ?? work.criteria);
      if (this.context.options.commit) await requireCommittable(work, this.checkpoint);
      const { tree } = this.#backup = await backUp(this.context, work);
      await this.#moveFirstFormat(work);
      await this.#adoptPassed(work);
      const { goesOn } = this.checkpoint.startFrom(tree, work.jobs);
      if (!goesOn) await takeWholeBaseline(this.context, work, this.checkpoint);
      for (const [index, job] of work.jobs.entries()) await this.#runStep(job, this.#steps[index]!, work);
      await this.#finish(work);
      return await this.#record();
    } catch (error) {
      return await this.#record(this.#sendBack(haltOf(error, this.context.options.signal)));
    }
  }

  /** Clears up after a crash, and drops what has had its time. */
  async #clearUp(): Promise<void> {
    const { root } = this.context.options;
    const { progress, journalFile } = this.checkpoint;
    const head = await commitOf(root, "HEAD");
    const edits = new StepEdits(this.context, journalFile, `${this.#name}-crash`);
    // Someone who has since committed or changed branch has dealt with what was left.
    if (head === progress.head) edits.undo();
    else edits.keep();
    for (const patch of edits.patches) {
      this.context.emit({ type: "notice", message: `The unfinished edits of a run that crashed are in ${patch}.` });
    }
    this.checkpoint.update({ head });
    await pruneArchive(root);
  }

  async #plan(goal: string): Promise<Work> {
    const { context, checkpoint, fleet } = this;
    // The planner may leave out of its plan what the goal says of secret files.
    context.heed(goal);
    const work = this.#take(await plannersWork(context, { goal, fleet, checkpoint }));
    await requireApproval(context, work, checkpoint);
    return work;
  }

  /** Notes the steps that passed in another worktree. With no files on record, their checks run again. */
  async #adoptPassed({ jobs }: Work): Promise<void> {
    for (const { id, title, command } of jobs) {
      if (id in this.checkpoint.progress.passed || !this.context.options.passedElsewhere?.includes(id)) continue;
      await this.checkpoint.pass(id, { title, command, changed: [] });
    }
  }

  /** Moves what the first format kept of an agent's attempt to the task's own record. */
  async #moveFirstFormat(work: Work): Promise<void> {
    const { baseline, rewritten } = this.checkpoint.progress;
    if (!baseline && rewritten === undefined) return;
    const task = this.#taskOf(work.jobs[0]!, work);
    const start = baseline ?? await readTree(requireTop(task.root));
    saveTask({ ...task, start, cleared: !baseline, rewrittenSpec: rewritten });
    this.checkpoint.update({ baseline: undefined, rewritten: undefined });
  }

  #taskOf(job: Job, { path, criteria }: Work): Task {
    const file = { path: realPath(resolve(path)), text: criteria };
    return { id: job.id, root: this.context.options.root, terms: job, spec: job.spec, file };
  }

  #take(work: Work): Work {
    this.#steps = work.jobs.map((job, index) => stepOf(job, index + 1));
    this.#work = work;
    return work;
  }

  async #runStep(job: Job, step: StepResult, work: Work): Promise<void> {
    const { context } = this;
    const { title } = job;
    if (job.person) return await this.#awaitPerson(job, step, work);
    const passed_earlier = await this.#stillPasses(job, job === work.jobs.at(-1));
    context.emit({ type: "step", step: step.step, of: work.jobs.length, title, passed_earlier });
    if (passed_earlier) this.#notePassedEarlier(step);
    else await this.#execute(job, step, work);
    await this.#commit(step);
  }

  #notePassedEarlier(step: StepResult): void {
    const { changed, remarks = [] } = this.checkpoint.progress.passed[step.task_id]!;
    Object.assign(step, { status: "passed-earlier", changed, remarks });
  }

  /** Has an executor work until the job passes. Otherwise its edits are undone, and this throws. */
  async #execute(job: Job, step: StepResult, work: Work): Promise<void> {
    const { context, checkpoint } = this;
    const { id, title, command, isRepair } = job;
    const edits = new StepEdits(context, checkpoint.journalFile, `${this.#name}-step${step.step}`);
    step.patches = edits.patches;
    let started: Executor | undefined;
    try {
      const executor = await this.#start(job, work, edits);
      started = executor;
      await context.work(
        { role: "executor", id, title, ...job.budget },
        (task) => attemptUntilPassed(context, { executor, task, step, isRepair }),
      );
      const { changed, remarks, attempts } = Object.assign(step, { status: "passed", changed: executor.changed });
      await checkpoint.pass(id, { title, command, changed, remarks, tier: attempts.at(-1)?.tier });
      edits.keep();
    } catch (error) {
      edits.undo();
      const halt = haltOf(error, context.options.signal);
      Object.assign(step, { status: halt.why, changed: started?.changed ?? [] });
      throw halt;
    }
  }

  async #commit(step: StepResult): Promise<void> {
    const { root, commit } = this.context.options;
    const head = commit && await commitStep(root, step);
    if (!head) return;
    this.checkpoint.update({ head });
    this.context.emit({ type: "notice", message: `Committed as ${head.slice(0, 7)}.` });
  }

  async #awaitPerson(job: Job, step: StepResult, { jobs }: Work): Promise<void> {
    this.context.emit({ type: "step", step: step.step, of: jobs.length, title: job.title, passed_earlier: false });
    step.status = "for-person";
    await requirePersonsStep(this.context, job, this.checkpoint);
    step.status = "passed-earlier";
  }

  /** Starts a job's task, and gives it to an executor. */
  async #start(given: Job, work: Work, edits: StepEdits): Promise<Executor> {
    const { context, fleet } = this;
    const { client, tier } = context.options;
    const job = tier && (!given.tier || rankOf(given.tier) < rankOf(tier)) ? { ...given, tier } : given;
    // A repair may have to be undone, and an agent's edits cannot be.
    const agent = job.isRepair ? undefined : context.options.agent;
    const { task } = await startTask(client, { ...this.#taskOf(job, work), isUndone: !agent }, {
      ...context.checkSettings,
      // An agent cannot be told a tier with each call, so its task is.
      minTier: agent && job.tier ? startingTier(context, fleet, job.tier) : undefined,
      fresh: context.options.fresh && given === work.jobs[0],
    });
    if (agent) return new AgentExecutor(context, { job, task, fleet, agent });
    const earlier = await earlierSteps(context, this.checkpoint, job);
    return new BuiltInExecutor(context, { job, task, fleet, edits, earlier });
  }

  /**
   * Whether a step that passed in an earlier run still does. Its check decides if its files have changed since, and
   * always for the last step, so that no run passes without a check of the tree as it is.
   */
  async #stillPasses({ id, command }: Job, isLast: boolean): Promise<boolean> {
    const earlier = this.checkpoint.progress.passed[id];
    if (!earlier || this.#steps.some(({ task_id, status }) => task_id === id && status === "passed")) return false;
    if (!isLast && earlier.command === command && await this.checkpoint.isIntact(earlier)) return true;
    const { options: { root }, checkSettings } = this.context;
    return (await guardedCheck({ ...checkSettings, root, command })).exit === 0;
  }

  /** Holds the finished work to the last checks and the critic. What either objects to gets one repair. */
  async #finish(work: Work): Promise<void> {
    const { repair, passed } = this.checkpoint.progress;
    if (repair && passed[repair]) {
      const step = this.#addStep({ ...passed[repair], id: repair });
      this.#notePassedEarlier(step);
      await this.#commit(step);
    }
    try {
      await this.#judgeWhole(work);
    } catch (error) {
      const findings = error instanceof Halt && !repair && error.details.findings;
      if (!findings || !await this.#repair(work, findings)) throw error;
      await this.#judgeWhole(work);
    }
  }

  async #judgeWhole(work: Work): Promise<void> {
    const { context, checkpoint, fleet } = this;
    await checkWhole(context, work, checkpoint);
    this.#review = await reviewOnce(context, { work, steps: this.#steps, checkpoint, fleet });
    requireNoObjection(this.#review);
  }

  /** False if the repair did not pass, which leaves the work as it was. */
  async #repair(work: Work, findings: string): Promise<boolean> {
    const { context, checkpoint } = this;
    if (work.jobs.every(({ person }) => person)) return false;
    const job = await repairOf(context, work, { findings, tier: checkpoint.topTier });
    const step = this.#addStep(job);
    context.emit({ type: "step", step: step.step, of: step.step, title: job.title, passed_earlier: false });
    try {
      await this.#execute(job, step, work);
      this.#review = null;
    } catch (error) {
      // These say nothing of the repair, so the same command tries it again.
      if (!(error instanceof Halt) || error.why === "interrupted" || error.why === "capacity") throw error;
      step.status = "undone";
      context.emit({ type: "notice", message: `The repair was not kept: ${error.message}` });
    }
    checkpoint.update({ repair: job.id });
    if (step.status === "undone") return false;
    await this.#commit(step);
    return true;
  }

  #addStep(job: Pick<Job, "id" | "title" | "command">): StepResult {
    const step = stepOf(job, this.#steps.length + 1);
    this.#steps.push(step);
    return step;
  }

  /** Says where a task that was cut wrong goes next, and keeps the cause for the planner. */
  #sendBack(halt: Halt): Halt {
    const step = this.#steps.find(({ status }) => status === halt.why);
    if (!halt.isThePlanners || !step) return halt;
    const { progress } = this.checkpoint;
    const remedy = halt.why === "failed-budget" ? "split the task" : "change the task or its scope";
    if (!progress.draft) {
      return new Halt(halt.why, `${halt.message}\nBack to the planner: ${remedy} in ${this.#work!.path}.`);
    }
    this.checkpoint.update({
      setback: { message: `"${step.title}". ${halt.message}`, draftText: this.#work!.criteria },
    });
    return new Halt(halt.why, `${halt.message}\nBack to the planner: the same command asks it to ${remedy}.`);
  }

  async #record(halt?: Halt): Promise<RunResult> {
    const { options: { root }, secrets } = this.context;
    const changed = this.#steps.flatMap((step) => step.changed);
    const lost = this.#backup ? await lostLines(root, this.#backup, changed) : [];
    const result: RunResult = {
      status: halt?.status ?? "passed",
      cause: halt?.why ?? null,
      exit_code: halt?.exitCode ?? Exit.done,
      message: halt?.message ??
        `Every step passed its check${this.#steps.some(isUnproven) ? ", but not every pass is proven" : ""}.`,
      reset_at: halt?.details.resetAt ?? null,
      human_report: halt?.details.humanReport ?? null,
      file: this.#work ? resolve(this.#work.path) : null,
      steps: this.#steps,
      review: this.#review,
      spend: this.context.spend.byTier,
      snapshot: this.#backup?.ref ?? null,
      lost_lines: lost.map((line) => ({ ...line, text: secrets.blank(line.text) })),
      unchecked: this.#work?.unchecked ?? [],
      events: this.context.events,
      record: archivePath(root, "runs", `${this.#name}.json`),
    };
    writeArchive(result.record, `${markedJson(result, (text) => secrets.blank(text))}\n`);
    return result;
  }
}

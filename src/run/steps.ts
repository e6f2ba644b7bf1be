// A run's steps: which have passed already, and an executor for each that has not.
import { resolve } from "node:path";
import type { EndpointList } from "../proxy/api.ts";
import { rankOf } from "../rules/tiers.ts";
import { realPath } from "../system/files.ts";
import { readTree } from "../task/changes.ts";
import { requireTop } from "../task/gate.ts";
import { startTask } from "../task/start.ts";
import { saveTask, type Task } from "../task/task.ts";
import { guardedCheck } from "../task/tree/guarded-check.ts";
import { attemptUntilPassed } from "./attempts.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { commitStep } from "./commit.ts";
import type { RunContext } from "./context.ts";
import { AgentExecutor } from "./executor/agent.ts";
import { BuiltInExecutor } from "./executor/built-in.ts";
import { earlierSteps } from "./executor/earlier-steps.ts";
import type { Executor } from "./executor/executor.ts";
import { startingTier } from "./executor/routing.ts";
import { haltOf } from "./halt.ts";
import type { Job, Work } from "./jobs.ts";
import { requirePersonsStep } from "./person.ts";
import { StepEdits } from "./tree/step-edits.ts";
import type { StepResult } from "./types.ts";

export interface RunState {
  context: RunContext;
  checkpoint: Checkpoint;
  fleet: EndpointList;
  /** Starts the names of the run's record and patches. */
  name: string;
}

export class Steps {
  readonly results: StepResult[] = [];

  constructor(readonly state: RunState, readonly work: Work) {
    for (const job of work.jobs) this.add(job);
  }

  add({ id, title, command }: Pick<Job, "id" | "title" | "command">): StepResult {
    const nothingYet = { attempts: [], unproven: false, changed: [], remarks: [], footer: null, patches: [] };
    this.results.push({ step: this.results.length + 1, title, task_id: id, command, status: "not-run", ...nothingYet });
    return this.results.at(-1)!;
  }

  /** Notes the steps that passed in another worktree. With no files on record, their checks run again. */
  async adoptPassed(): Promise<void> {
    const { context, checkpoint } = this.state;
    for (const { id, title, command } of this.work.jobs) {
      if (id in checkpoint.progress.passed || !context.options.passedElsewhere?.includes(id)) continue;
      await checkpoint.pass(id, { title, command, changed: [] });
    }
  }

  /** Moves what the first format kept of an agent's attempt to the task's own record. */
  async moveFirstFormat(): Promise<void> {
    const { checkpoint } = this.state;
    const { baseline, rewritten } = checkpoint.progress;
    if (!baseline && rewritten === undefined) return;
    const task = this.#taskOf(this.work.jobs[0]!);
    const start = baseline ?? await readTree(requireTop(task.root));
    saveTask({ ...task, start, cleared: !baseline, rewrittenSpec: rewritten });
    checkpoint.update({ baseline: undefined, rewritten: undefined });
  }

  /** Throws at the first that does not pass. */
  async runAll(): Promise<void> {
    const { context, checkpoint } = this.state;
    const { jobs } = this.work;
    for (const [index, job] of jobs.entries()) {
      const step = this.results[index]!;
      const passed_earlier = !job.person && await this.#stillPasses(job);
      context.emit({ type: "step", step: step.step, of: jobs.length, title: job.title, passed_earlier });
      if (job.person) {
        step.status = "for-person";
        await requirePersonsStep(context, job, checkpoint);
        step.status = "passed-earlier";
        continue;
      }
      if (passed_earlier) this.notePassedEarlier(step);
      else await this.execute(job, step);
      await this.commit(step);
    }
  }

  notePassedEarlier(step: StepResult): void {
    const { changed, remarks = [], unproven = false } = this.state.checkpoint.progress.passed[step.task_id]!;
    Object.assign(step, { status: "passed-earlier", changed, remarks, unproven });
  }

  /** Has an executor work until the job passes. Otherwise its edits are undone, and this throws. */
  async execute(job: Job, step: StepResult): Promise<void> {
    const { context, checkpoint, name } = this.state;
    const { id, title, command, isRepair } = job;
    const edits = new StepEdits(context, checkpoint.journalFile, `${name}-step${step.step}`);
    step.patches = edits.patches;
    let started: Executor | undefined;
    try {
      const executor = await this.#start(job, edits);
      started = executor;
      await context.work(
        { role: "executor", id, title, ...job.budget },
        (task) => attemptUntilPassed(context, { executor, task, step, isRepair }),
      );
      Object.assign(step, { status: "passed", changed: executor.changed });
      const { changed, remarks, unproven, attempts } = step;
      await checkpoint.pass(id, { title, command, changed, remarks, unproven, tier: attempts.at(-1)?.tier });
      edits.keep();
    } catch (error) {
      edits.undo();
      const halt = haltOf(error, context.options.signal);
      Object.assign(step, { status: halt.why, changed: started?.changed ?? [] });
      throw halt;
    }
  }

  async commit(step: StepResult): Promise<void> {
    const { context, checkpoint } = this.state;
    const head = context.options.commit && await commitStep(context.options.root, step);
    if (!head) return;
    checkpoint.update({ head });
    context.emit({ type: "notice", message: `Committed as ${head.slice(0, 7)}.` });
  }

  /** Starts a job's task, and gives it to an executor. */
  async #start(given: Job, edits: StepEdits): Promise<Executor> {
    const { context, checkpoint, fleet } = this.state;
    const { client, tier } = context.options;
    const job = tier && (!given.tier || rankOf(given.tier) < rankOf(tier)) ? { ...given, tier } : given;
    // A repair may have to be undone, and an agent's edits cannot be.
    const agent = job.isRepair ? undefined : context.options.agent;
    const { task } = await startTask(client, { ...this.#taskOf(job), isUndone: !agent }, {
      ...context.checkSettings,
      // An agent cannot be told a tier with each call, so its task is.
      minTier: agent && job.tier ? startingTier(context, fleet, job.tier) : undefined,
      fresh: context.options.fresh && given === this.work.jobs[0],
    });
    if (agent) return new AgentExecutor(context, { job, task, fleet, agent });
    const earlier = await earlierSteps(context, checkpoint, job);
    return new BuiltInExecutor(context, { job, task, fleet, edits, earlier });
  }

  /**
   * Whether a step that passed in an earlier run still does. Its check decides if its files have changed since, and
   * always for the last step, so that no run passes without a check of the tree as it is.
   */
  async #stillPasses(job: Job): Promise<boolean> {
    const { context: { options: { root }, checkSettings }, checkpoint } = this.state;
    const { id, command } = job;
    const isLast = job === this.work.jobs.at(-1);
    const earlier = checkpoint.progress.passed[id];
    if (!earlier || this.results.some(({ task_id, status }) => task_id === id && status === "passed")) return false;
    if (!isLast && earlier.command === command && await checkpoint.isIntact(earlier)) return true;
    return (await guardedCheck({ ...checkSettings, root, command })).exit === 0;
  }

  #taskOf(job: Job): Task {
    const file = { path: realPath(resolve(this.work.path)), text: this.work.criteria };
    return { id: job.id, root: this.state.context.options.root, terms: job, spec: job.spec, file };
  }
}

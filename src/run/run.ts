// The orchestrator: planner, then an executor for each step, then the critic.
import { resolve } from "node:path";
import { Exit } from "../base/errors.ts";
import { markedJson } from "../base/text.ts";
import type { EndpointList } from "../proxy/api.ts";
import { commitOf } from "../system/git.ts";
import { testCommandOf } from "../system/test-command.ts";
import { requireTop } from "../task/gate.ts";
import { archivePath, pruneArchive, writeArchive } from "./archive.ts";
import { Checkpoint } from "./checkpoint.ts";
import { requireCommittable } from "./commit.ts";
import { RoleContext, type RunContext } from "./context.ts";
import { RunEnding } from "./ending/ending.ts";
import { takeWholeBaseline } from "./ending/whole.ts";
import { Halt, haltOf } from "./halt.ts";
import type { Work } from "./jobs.ts";
import { plannersWork, requireApproval, runName } from "./source.ts";
import { type RunState, Steps } from "./steps.ts";
import { type Backup, backUp } from "./tree/backup.ts";
import { lostLines } from "./tree/lost-lines.ts";
import { StepEdits } from "./tree/step-edits.ts";
import type { RunOptions, RunResult } from "./types.ts";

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

class Run implements RunState {
  readonly name: string;
  #steps: Steps | undefined;
  #ending: RunEnding | undefined;
  #backup: Backup | undefined;

  constructor(readonly context: RunContext, readonly checkpoint: Checkpoint, readonly fleet: EndpointList) {
    this.name = `${checkpoint.name}-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  }

  async from(start: Work | string): Promise<RunResult> {
    const { context, checkpoint } = this;
    try {
      await this.#clearUp();
      const isGoal = typeof start === "string";
      const work = isGoal ? await this.#plan(start) : start;
      const steps = this.#steps = new Steps(this, work);
      if (isGoal) await requireApproval(context, work, checkpoint);
      context.heed(work.reworks ?? work.criteria);
      if (context.options.commit) await requireCommittable(work, checkpoint);
      const { tree } = this.#backup = await backUp(context, work);
      await steps.moveFirstFormat();
      await steps.adoptPassed();
      const { goesOn } = checkpoint.startFrom(tree, work.jobs);
      if (!goesOn) await takeWholeBaseline(context, work, checkpoint);
      await steps.runAll();
      this.#ending = new RunEnding(steps);
      await this.#ending.judge();
      return await this.#record();
    } catch (error) {
      return await this.#record(this.#sendBack(haltOf(error, context.options.signal)));
    }
  }

  /** Clears up after a crash, and drops what has had its time. */
  async #clearUp(): Promise<void> {
    const { root } = this.context.options;
    const { progress, journalFile } = this.checkpoint;
    const head = await commitOf(root, "HEAD");
    const edits = new StepEdits(this.context, journalFile, `${this.name}-crash`);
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
    return await plannersWork(context, { goal, fleet, checkpoint });
  }

  /** Says where a task that was cut wrong goes next, and keeps the cause for the planner. */
  #sendBack(halt: Halt): Halt {
    const step = this.#steps?.results.find(({ status }) => status === halt.why);
    if (!halt.isThePlanners || !step) return halt;
    const { work } = this.#steps!;
    const { progress } = this.checkpoint;
    const remedy = halt.why === "failed-budget" ? "split the task" : "change the task or its scope";
    if (!progress.draft) {
      return new Halt(halt.why, `${halt.message}\nBack to the planner: ${remedy} in ${work.path}.`);
    }
    this.checkpoint.update({
      setback: { message: `"${step.title}". ${halt.message}`, draftText: work.criteria },
    });
    return new Halt(halt.why, `${halt.message}\nBack to the planner: the same command asks it to ${remedy}.`);
  }

  async #record(halt?: Halt): Promise<RunResult> {
    const { options: { root }, secrets } = this.context;
    const { work, results = [] } = this.#steps ?? {};
    const changed = results.flatMap((step) => step.changed);
    const lost = this.#backup ? await lostLines(root, this.#backup, changed) : [];
    const result: RunResult = {
      status: halt?.status ?? "passed",
      cause: halt?.why ?? null,
      exit_code: halt?.exitCode ?? Exit.done,
      message: halt?.message ??
        `Every step passed its check${
          results.some(({ unproven }) => unproven) ? ", but not every pass is proven" : ""
        }.`,
      reset_at: halt?.details.resetAt ?? null,
      human_report: halt?.details.humanReport ?? null,
      file: work ? resolve(work.path) : null,
      steps: results,
      review: this.#ending?.review ?? null,
      spend: this.context.spend.byTier,
      snapshot: this.#backup?.ref ?? null,
      lost_lines: lost.map((line) => ({ ...line, text: secrets.blank(line.text) })),
      unchecked: work?.unchecked ?? [],
      events: this.context.events,
      record: archivePath(root, "runs", `${this.name}.json`),
    };
    writeArchive(result.record, `${markedJson(result, (text) => secrets.blank(text))}\n`);
    return result;
  }
}

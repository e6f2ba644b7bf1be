// The end of a run: the last checks, then the critic. What either objects to gets one repair.
import { Halt } from "../halt.ts";
import type { Steps } from "../steps.ts";
import type { Review } from "../types.ts";
import { repairOf } from "./repair.ts";
import { requireNoObjection, reviewOnce } from "./review.ts";
import { checkWhole } from "./whole.ts";

export class RunEnding {
  /** The review of the work as it stands. */
  review: Review | null = null;

  constructor(readonly steps: Steps) {}

  /** Throws if an objection is left. */
  async judge(): Promise<void> {
    const { steps } = this;
    const { repair, passed } = steps.state.checkpoint.progress;
    if (repair && passed[repair]) {
      const step = steps.add({ ...passed[repair], id: repair });
      steps.notePassedEarlier(step);
      await steps.commit(step);
    }
    try {
      await this.#checkAndReview();
    } catch (error) {
      const findings = error instanceof Halt && !repair && error.details.findings;
      if (!findings || !await this.#repair(findings)) throw error;
      await this.#checkAndReview();
    }
  }

  async #checkAndReview(): Promise<void> {
    const { state: { context, checkpoint, fleet }, work, results } = this.steps;
    await checkWhole(context, work, checkpoint);
    this.review = await reviewOnce(context, { work, steps: results, checkpoint, fleet });
    requireNoObjection(this.review);
  }

  /** False if the repair did not pass, which leaves the work as it was. */
  async #repair(findings: string): Promise<boolean> {
    const { steps } = this;
    const { state: { context, checkpoint }, work } = steps;
    if (work.jobs.every(({ person }) => person)) return false;
    const job = await repairOf(context, work, { findings, tier: checkpoint.topTier });
    const step = steps.add(job);
    context.emit({ type: "step", step: step.step, of: step.step, title: job.title, passed_earlier: false });
    try {
      await steps.execute(job, step);
      this.review = null;
    } catch (error) {
      // These say nothing of the repair, so the same command tries it again.
      if (!(error instanceof Halt) || error.why === "interrupted" || error.why === "capacity") throw error;
      step.status = "undone";
      context.emit({ type: "notice", message: `The repair was not kept: ${error.message}` });
    }
    checkpoint.update({ repair: job.id });
    if (step.status === "undone") return false;
    await steps.commit(step);
    return true;
  }
}

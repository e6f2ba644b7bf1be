// Puts together what the built-in executor is shown for one task, within the window.
import { roughTokens } from "../../base/tokens.ts";
import { measure, type ModelRequest } from "../../host/chat.ts";
import type { TaskView } from "../../proxy/api.ts";
import { tightest } from "../../rules/budget.ts";
import { baselineCheck } from "../../task/baseline.ts";
import { describeCheck } from "../../task/check.ts";
import type { RunContext, TaskRequest } from "../context.ts";
import { Halt } from "../halt.ts";
import { type View, viewFiles, type ViewOptions, viewReferences } from "../tree/files.ts";
import type { StepEdits } from "../tree/step-edits.ts";
import type { Assignment } from "./executor.ts";
import { type Handoff, HANDOFF_SHARE } from "./handoff.ts";
import { type Briefing, BUDGET_NOTICE, executorMessages, INSIST } from "./prompt.ts";
import { cannotEdit } from "./reply.ts";
import type { TaskRouting } from "./routing.ts";

/** What changes from one call of a task to the next. */
export type Situation = Pick<Briefing, "handoff" | "failure" | "notes">;

export class Briefer {
  /** How the check failed before the work, if it did. */
  readonly #baseline: string | undefined;

  constructor(
    readonly context: RunContext,
    readonly assignment: Assignment & { edits: StepEdits },
    readonly routing: TaskRouting,
  ) {
    const { task: { root, baseline }, job } = assignment;
    const check = baseline && baselineCheck(root, baseline, job.command);
    this.#baseline = check && check.exit !== 0 ? describeCheck(check) : undefined;
  }

  async brief(task: TaskView, situation: Situation): Promise<{ view: View; request: TaskRequest }> {
    const view = await this.#view(situation.failure ? undefined : situation.handoff);
    return { view, request: await this.#request(task, view, situation) };
  }

  /** A file that this executor has written holds nothing that it has not seen. */
  get #viewer(): ViewOptions {
    const whyWithheld = (path: string): string | undefined =>
      this.assignment.edits.changed.includes(path) ? undefined : this.context.whyWithheld(path);
    return { root: this.context.options.root, whyWithheld };
  }

  /** A continuation sees only the files that are left to do, or it would be as full as the context before it. */
  async #view(handoff: Handoff | undefined): Promise<View> {
    const remaining = handoff?.remaining ?? [];
    const isNarrowed = remaining.length > 0 && remaining.every(({ files }) => files.length > 0);
    const focus = isNarrowed ? remaining.flatMap(({ files }) => files) : undefined;
    const { scope } = this.assignment.job;
    const view = await viewFiles(this.#viewer, scope, focus);
    const [withheld] = view.withheld.keys();
    const mayAddFiles = scope.entries.some((entry) => /[*?]|\/$/.test(entry) && !view.withheld.has(entry.slice(0, -1)));
    if (withheld && view.files.size === 0 && !mayAddFiles) throw new Halt("cannot-check", cannotEdit(withheld, view));
    return view;
  }

  async #request(task: TaskView, view: View, situation: Situation): Promise<TaskRequest> {
    const { job, fleet } = this.assignment;
    const { route, isInsisting } = this.routing;
    const requestOf = (briefing: Briefing): TaskRequest => ({
      ...route,
      task: job.id,
      outputCap: job.budget.output_ceiling,
      messages: executorMessages(briefing),
    });
    const notes = [...(isInsisting ? [INSIST] : []), ...situation.notes];
    const bare = { ...situation, job, view, notes, mayDecline: !isInsisting && fleet.endpoints.length > 1 };
    const references = await viewReferences(this.#viewer, view, `${job.command}\n\n${job.request}`);
    const baseline = situation.handoff ? undefined : this.#baseline;
    const fullestFirst = [{ ...bare, baseline, references }, { ...bare, baseline }, bare];
    for (const request of fullestFirst.map(requestOf)) {
      if (!await this.#isNearlyFull(task, request)) return request;
    }
    return requestOf({ ...bare, notes: [...notes, BUDGET_NOTICE] });
  }

  async #isNearlyFull({ context_window }: TaskView, request: ModelRequest): Promise<boolean> {
    const windows = this.assignment.fleet.endpoints.map(({ max_context }) => max_context);
    const smallest = tightest(context_window, ...windows) ?? Infinity;
    // A close count loads the tokenizer, which takes longer than all the rest of a step.
    if (roughTokens(request.messages.map(({ content }) => content)) * 3 < smallest) return false;
    const { client, signal } = this.context.options;
    const { tokens, window } = await measure(client, { ...this.context.masked(request), signal });
    return window !== undefined && tokens >= window * HANDOFF_SHARE;
  }
}

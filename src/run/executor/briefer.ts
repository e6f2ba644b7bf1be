// Puts together what the built-in executor is shown for one task, within the window.
import { structuredPatch } from "diff";
import { roughTokens } from "../../base/tokens.ts";
import { entryAt } from "../../code/files.ts";
import { type Lookup, Lookups } from "../../code/lookups.ts";
import { isPart, type Pointer, pointersIn } from "../../code/pointers.ts";
import { type Codebase, isCode } from "../../code/codebase.ts";
import type { Lines, Source } from "../../code/source.ts";
import { type CodeView, viewCode } from "../../code/task-view.ts";
import { isAboutRouting } from "../../fleet/classify.ts";
import { fitToWindow } from "../../host/window.ts";
import type { TaskView } from "../../proxy/api.ts";
import { MIN_EXCERPT_TOKENS } from "../../rules/budget.ts";
import { baselineCheck } from "../../task/baseline.ts";
import { describeCheck } from "../../task/check.ts";
import type { RunContext, TaskRequest } from "../context.ts";
import { Halt } from "../halt.ts";
import { noteLookups, openCodebase, sizingOf } from "../tree/access.ts";
import { type View, viewFiles } from "../tree/files.ts";
import type { StepEdits } from "../tree/step-edits.ts";
import type { EarlierSteps } from "./earlier-steps.ts";
import type { Assignment } from "./executor.ts";
import type { Handoff } from "./handoff.ts";
import { type Briefing, BUDGET_NOTICE, executorMessages, INSIST } from "./prompt.ts";
import { cannotEdit } from "./reply.ts";
import type { TaskRouting } from "./routing.ts";

/** What changes from one call of a task to the next. */
export type Situation = Pick<Briefing, "handoff" | "failure" | "notes" | "afterCopy">;

export type BuiltInAssignment = Assignment & { edits: StepEdits; earlier: EarlierSteps };

interface Brief {
  view: View;
  request: TaskRequest;
}

/** The most of the room for excerpts that the baseline's failure, or the earlier steps' diff, may take. */
const BACKGROUND_SHARE = 0.25;
const MAX_DIFF_TOKENS = 3000;

export class Briefer {
  /** How the check failed before the work, if it did. */
  readonly #baseline: string | undefined;
  /** Each file in scope as this task first saw it. */
  readonly #originals = new Map<string, string>();
  #lookups: Lookups | undefined;

  constructor(readonly context: RunContext, readonly assignment: BuiltInAssignment, readonly routing: TaskRouting) {
    const { task: { root, baseline }, job } = assignment;
    const check = baseline && baselineCheck(root, baseline, job.command);
    this.#baseline = check && check.exit !== 0 ? describeCheck(check) : undefined;
  }

  get mayLookUp(): boolean {
    return Boolean(this.#lookups?.hasTurn);
  }

  startAttempt(): void {
    this.#lookups?.renew();
  }

  /** Takes the model's READ and SEARCH lines, which the next briefs answer. */
  async lookUp(lookups: Lookup[], view: View): Promise<void> {
    noteLookups(this.context, lookups);
    await this.#lookups!.take(lookups, sourcesOf(this.#lookups!.codebase, view));
  }

  async brief({ context_window }: TaskView, situation: Situation): Promise<Brief> {
    const view = await this.#view(situation.failure ? undefined : situation.handoff);
    this.#lookups ??= new Lookups(await this.#openCodebase());
    const sizing = sizingOf(this.context, this.assignment.fleet, context_window);
    const fitted = await fitToWindow(sizing, async (room) => ({ ...await this.#within(room, view, situation), room }));
    const { excerpted } = fitted.view;
    const showsEnough = fitted.room >= MIN_EXCERPT_TOKENS &&
      (excerpted.size < view.files.size || excerpted.values().some((lines) => lines.length > 0));
    if (!fitted.isFull && (excerpted.size === 0 || showsEnough)) return fitted;

    // No excerpt would be of use. The files go whole, with nothing beside them, and the proxy refuses what does not fit.
    const { codebase } = this.#lookups;
    const scope = sourcesOf(codebase, view);
    const bare = { goal: "", evidence: "", scope, pointers: [], lookups: new Lookups(codebase) };
    const code = await viewCode(codebase, bare, Infinity);
    return this.#briefOf({ ...situation, view, code, notes: [...situation.notes, BUDGET_NOTICE] });
  }

  #openCodebase(): Promise<Codebase> {
    const { context, assignment: { job, earlier } } = this;
    const pathsIn = (text: string): string[] =>
      pointersIn(text).map(({ path }) => path).filter((path) => entryAt(context.options.root, path)?.isFile);
    // This tells the person of each file that the task names in vain.
    for (const path of pathsIn(`${job.command}\n${job.request}`)) context.whyWithheld(path);
    return openCodebase(context, [...pathsIn(job.command), ...earlier.paths]);
  }

  /** A continuation sees only the files that are left to do, or it would be as full as the context before it. */
  async #view(handoff: Handoff | undefined): Promise<View> {
    const remaining = handoff?.remaining ?? [];
    const isNarrowed = remaining.length > 0 && remaining.every(({ files }) => files.length > 0);
    const focus = isNarrowed ? remaining.flatMap(({ files }) => files) : undefined;
    const { job: { scope }, edits } = this.assignment;
    // A file that this executor has written holds nothing that it has not seen.
    const whyWithheld = (path: string): string | undefined =>
      edits.changed.includes(path) ? undefined : this.context.whyWithheld(path);
    const view = await viewFiles({ root: this.context.options.root, whyWithheld }, scope, focus);
    const [withheld] = view.withheld.keys();
    const mayAddFiles = scope.entries.some((entry) => /[*?]|\/$/.test(entry) && !view.withheld.has(entry.slice(0, -1)));
    if (withheld && view.files.size === 0 && !mayAddFiles) throw new Halt("cannot-check", cannotEdit(withheld, view));
    for (const [path, text = ""] of view.files) if (!this.#originals.has(path)) this.#originals.set(path, text);
    return view;
  }

  /** The brief with about `room` tokens of code and background. */
  async #within(room: number, view: View, situation: Situation): Promise<Brief & { view: Required<View> }> {
    const { job, earlier } = this.assignment;
    const lookups = this.#lookups!;
    const { codebase } = lookups;
    const scope = sourcesOf(codebase, view);

    // Background gives way to files that fit whole, and takes only a share from files that do not.
    const spare = room - roughTokens(scope.map(({ text }) => text));
    let backgroundRoom = spare >= 0 ? spare : room * BACKGROUND_SHARE;
    const ifRoom = (text: string | undefined, most = Infinity): string | undefined => {
      const tokens = roughTokens([text ?? ""]);
      if (tokens > Math.min(most, backgroundRoom)) return undefined;
      backgroundRoom -= tokens;
      room -= tokens;
      return text;
    };
    const baseline = situation.handoff || situation.failure ? undefined : ifRoom(this.#baseline);
    const changes = [earlier.summary, ifRoom(earlier.diff, MAX_DIFF_TOKENS)].filter(Boolean).join("\n\n");

    const pointers = [
      ...scope.flatMap((source) => editsIn(source, this.#originals.get(source.path)!)),
      ...pointersIn(job.text).filter((pointer) => isPart(pointer) && view.inScope(pointer.path)),
      ...pointersIn(`${job.command}\n\n${job.request}`),
    ];
    const evidence = [situation.failure, this.#baseline].filter(Boolean).join("\n");
    const code = await viewCode(codebase, { goal: job.request, evidence, scope, pointers, lookups }, room);
    const isUnseen = (path: string): boolean => !code.shown.has(path) || Boolean(code.shown.get(path)!.lines);
    // A very small model recites whatever it is offered, so it hears of lookups only if there is something to find.
    const hasMore = scope.some(({ path }) => isUnseen(path)) ||
      codebase.paths.some((path) => isCode(path) && isUnseen(path) && codebase.mayAskFor(path));
    // Work on more files than one context can show goes on in the next.
    const isCrowded = scope.length > 1 && excerptsOf(view, code).values().some((lines) => lines.length === 0);
    const notes = [...situation.notes, ...hasMore ? [lookups.offer] : [], ...isCrowded ? [BUDGET_NOTICE] : []];
    return this.#briefOf({ ...situation, view, code, baseline, changes, notes });
  }

  #briefOf(parts: Omit<Briefing, "job" | "mayDecline" | "fleet">): Brief & { view: Required<View> } {
    const { job, fleet } = this.assignment;
    const { route, isInsisting } = this.routing;
    const view = { ...parts.view, excerpted: excerptsOf(parts.view, parts.code) };
    const messages = executorMessages({
      ...parts,
      job,
      view,
      notes: [...(isInsisting ? [INSIST] : []), ...parts.notes],
      mayDecline: !isInsisting && fleet.endpoints.length > 1,
      fleet: isAboutRouting(job.request) ? fleet.endpoints.map(({ summary }) => summary).join("\n") : undefined,
    });
    return { view, request: { ...route, task: job.id, outputCap: job.budget.output_ceiling, messages } };
  }
}

function sourcesOf(codebase: Codebase, { files }: View): Source[] {
  return [...files].flatMap(([path, text]) => text === undefined ? [] : codebase.sourceOf(path, text));
}

/** The lines that are shown of each file in scope that is not shown whole. */
function excerptsOf({ files }: View, { shown }: CodeView): Map<string, Lines[]> {
  return new Map([...files].flatMap(([path, text]) => {
    const lines = shown.has(path) ? shown.get(path)!.lines : [];
    return text !== undefined && lines ? [[path, lines]] : [];
  }));
}

/** Where the task has changed a file so far. A retry has to see its own code. */
function editsIn({ path, text }: Source, original: string): Pointer[] {
  const patch = text === original
    ? undefined
    : structuredPatch(path, path, original, text, "", "", { maxEditLength: 500 });
  return patch?.hunks.map(({ newStart, newLines }) => ({ path, lines: { from: newStart, to: newStart + newLines } })) ??
    [];
}

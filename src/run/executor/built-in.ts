// The executor that needs no tool calling: it is shown the files, and its reply is applied and checked.
import { fenced } from "../../base/fenced.ts";
import { formatCount, listed } from "../../base/format.ts";
import { textAt } from "../../code/files.ts";
import { newSyntaxError } from "../../code/syntax-error.ts";
import type { ModelReply } from "../../host/chat.ts";
import { ProxyError } from "../../host/client.ts";
import type { TaskView } from "../../proxy/api.ts";
import { claimOfMessage } from "../../rules/claim.ts";
import { extractFooter, type Footer } from "../../rules/footer.ts";
import { isPassing } from "../../rules/result.ts";
import type { Violation } from "../../rules/writable.ts";
import { examineAttempt, type Findings, recordAttempt } from "../../task/attempt.ts";
import { describeCheck } from "../../task/check.ts";
import { gateOn, writeRules } from "../../task/gate.ts";
import type { RunContext, TaskRequest } from "../context.ts";
import type { Texts } from "../edits/apply.ts";
import { Halt } from "../halt.ts";
import type { View } from "../tree/files.ts";
import { Briefer, type BuiltInAssignment, type Situation } from "./briefer.ts";
import { type AttemptResult, attemptResult, type Executor, lastFailure, NO_FOOTER } from "./executor.ts";
import { type Handoff, MAX_CONTINUATIONS, mergeHandoffs, scopeGrowth } from "./handoff.ts";
import { ASK_FOR_FOOTER } from "./prompt.ts";
import { readExecutorReply, type Reading } from "./reply.ts";
import { TaskRouting } from "./routing.ts";
import { tidy } from "./tidy.ts";

/** How often a reply may find that someone changed its files while it was being written. */
const MAX_OVERTAKEN = 3;
const MAX_REJECTED_CHARACTERS = 3000;
const FOOTER_TOKENS = 400;

/** One attempt, as far as it has got. */
interface Attempt {
  label: string;
  task: TaskView;
  /** Why the attempt before it failed. */
  failure?: string;
  /** Why the model was asked again. That happens once, so that a slip of form does not use up an attempt. */
  slip?: string;
  /** The slip was that it only copied its prompt. */
  hasCopied?: boolean;
  /** Anchor's own output cap has cut a reply off. */
  capNote?: string;
}

/** One call, and what came of it. */
interface Exchange<Kind extends Reading["kind"] = Reading["kind"]> {
  view: View;
  request: TaskRequest;
  reply: ModelReply;
  reading: Reading & { kind: Kind };
}

export class BuiltInExecutor implements Executor {
  readonly #routing: TaskRouting;
  readonly #briefer: Briefer;
  #handoffs: Handoff[] = [];
  #overtaken = 0;
  /** The last reply, if none of it was applied, since then the files do not show its code. A weak model would copy mere prose. */
  #rejected = "";

  constructor(readonly context: RunContext, readonly assignment: BuiltInAssignment) {
    this.#routing = new TaskRouting(context, assignment.fleet, assignment.job.tier);
    this.#briefer = new Briefer(context, assignment, this.#routing);
  }

  get changed(): string[] {
    return this.assignment.edits.changed;
  }

  startOver(): void {
    this.assignment.edits.undo();
    this.#routing.unpin();
    this.#handoffs = [];
    this.#rejected = "";
  }

  /** Asks until a reply can be judged. */
  async attempt(task: TaskView, number: number): Promise<AttemptResult> {
    const attempt: Attempt = { label: `attempt ${number}`, task, failure: lastFailure(task) };
    const rules = writeRules(this.assignment.task, "executor");
    this.#briefer.startAttempt();
    for (;;) {
      const { view, request } = await this.#briefer.brief(task, this.#situationOf(attempt));
      const reply = await this.context.ask(attempt.label, request);
      const unmasked = { ...reply, text: this.context.secrets.unmask(reply.text) };
      const prompt = request.messages.at(-1)!.content;
      const reading = await readExecutorReply(unmasked, view, { rules, prompt, mayLookUp: this.#briefer.mayLookUp });
      this.#rejected = reading.kind === "rejected" && reading.hasCode ? reply.text : "";
      const result = await this.#actOn({ view, request, reply, reading }, attempt);
      if (result) return result;
    }
  }

  #situationOf({ failure, slip, hasCopied, capNote }: Attempt): Situation {
    if (hasCopied) return { afterCopy: slip, notes: capNote ? [capNote] : [] };
    const code = this.#rejected
      ? `None of the last reply was applied. It began:\n${
        fenced(this.#rejected.slice(0, MAX_REJECTED_CHARACTERS).toWellFormed())
      }`
      : failure && `The files above ${this.changed.length > 0 ? "hold" : "do not hold"} its code.`;
    const notes = [code, slip, capNote].filter((note): note is string => Boolean(note));
    return { failure, notes, handoff: this.#handoffs.at(-1) };
  }

  /** Ends the attempt, or returns nothing where the model is to be asked again. */
  async #actOn(exchange: Exchange, attempt: Attempt): Promise<AttemptResult | undefined> {
    const { view, reply, reading } = exchange;
    switch (reading.kind) {
      case "edits":
        return await this.#tryEdits({ ...exchange, reading }, attempt);
      case "rejected":
      case "copy":
        return await this.#reject({ ...exchange, reading }, attempt);
      case "lookup":
        await this.#briefer.lookUp(reading.lookups, view);
        return;
      case "blocked":
        return await this.#unapplied(exchange, { result: "blocked", reason: reading.reason });
      case "withheld":
        return await this.#unapplied(exchange, { result: "cannot-check", reason: reading.reason });
      case "violation": {
        const { violations } = reading;
        return await this.#unapplied(exchange, { result: "failed", reason: describeRefusal(violations) }, violations);
      }
      case "capped":
        attempt.capNote = afterOwnCap(reading.cap, attempt);
        return;
      case "suggestion": {
        const { suggestion } = reading;
        if (this.#routing.hasInsisted(reply.endpoint)) {
          return await this.#unapplied(exchange, { result: "failed", fault: "no-edit", reason: suggestion.line });
        }
        await this.#unapplied(exchange, { result: "blocked", reason: suggestion.line });
        await this.#routing.follow(suggestion, { name: reply.endpoint, tier: reply.tier }, attempt.task);
        return;
      }
      case "handoff":
        this.#requireContinuable(reading.handoff);
        if (!this.#apply(view, reading.texts)) return;
        this.#continueFrom(reading.handoff);
        attempt.failure = undefined;
        attempt.hasCopied = false;
    }
  }

  /** Gives the model the cause and one more try, unless this attempt has had that. */
  #asksAgain(attempt: Attempt, cause: string): boolean {
    if (attempt.slip) return false;
    attempt.slip = cause;
    this.context.emit({
      type: "notice",
      message: `Asking again. ${this.context.secrets.blank(cause.split("\n")[0]!)}`,
    });
    return true;
  }

  async #reject(exchange: Exchange<"rejected" | "copy">, attempt: Attempt): Promise<AttemptResult | undefined> {
    const { reading } = exchange;
    const { fault = "no-edit", hasCode = false } = reading.kind === "rejected" ? reading : {};
    const { reason } = reading;
    if (this.assignment.job.isRepair && fault === "no-edit" && !hasCode) {
      return await this.#unapplied(exchange, { result: "blocked", reason });
    }
    if (!this.#asksAgain(attempt, reason)) return await this.#unapplied(exchange, { result: "failed", fault, reason });
    attempt.hasCopied = reading.kind === "copy" && this.#handoffs.length === 0;
    // It would copy its own failed code again, if that stayed in the files.
    if (attempt.hasCopied) this.assignment.edits.undo();
  }

  async #tryEdits(exchange: Exchange<"edits">, attempt: Attempt): Promise<AttemptResult | undefined> {
    const { view, reading: { texts } } = exchange;
    const { task, job, edits } = this.assignment;
    // A parser can be behind its language, so its word only asks again. The check has the last.
    const syntaxError = !attempt.slip && await syntaxErrorIn(view, texts);
    if (syntaxError && this.#asksAgain(attempt, syntaxError)) {
      this.#rejected = exchange.reply.text;
      return;
    }
    if (!this.#apply(view, texts)) return;
    const untidy = await tidy(this.context, task, edits);
    if (
      untidy && this.#asksAgain(attempt, `The edits were applied, and this fails:\n${fenced(describeCheck(untidy))}`)
    ) {
      return;
    }

    const { options: { client }, checkSettings } = this.context;
    const commands = [...(untidy ? [untidy.command] : []), job.command];
    const findings = await examineAttempt(client, task, { ...checkSettings, commands, written: this.changed });
    const footer = exchange.reading.footer ??
      (isPassing(findings.result) ? await this.#askForFooter(exchange, attempt) : undefined);
    const result = await this.#record(exchange, findings, footer);
    if (result.passed && !footer) result.warnings.push(NO_FOOTER);
    return result;
  }

  /** Work that has passed is not lost for want of an answer to this. */
  async #askForFooter({ request, reply }: Exchange, { label }: Attempt): Promise<Footer | undefined> {
    const messages = [
      ...request.messages,
      { role: "assistant", content: reply.text },
      { role: "user", content: ASK_FOR_FOOTER },
    ] as const;
    try {
      const asked = { ...request, model: reply.endpoint, messages: [...messages], outputCap: FOOTER_TOKENS };
      return extractFooter((await this.context.ask(`${label}, footer`, asked)).text).footer;
    } catch (error) {
      if (!(error instanceof ProxyError)) throw error;
    }
  }

  /**
   * Writes a reply's edits. False if someone changed one of the files after the model was shown it. Then the model is
   * asked again.
   */
  #apply(view: View, texts: Texts): boolean {
    const overtaken = [...texts.keys()].find((path) =>
      view.files.get(path) === undefined ? view.exists(path) : view.files.get(path) !== textAt(view.root, path)
    );
    if (overtaken === undefined) {
      this.assignment.edits.write(texts);
      return true;
    }
    const message = `${overtaken} changed while the model was writing, so its reply was not applied.`;
    if (++this.#overtaken === MAX_OVERTAKEN) throw new Halt("error", `${message} Run again once it is left alone.`);
    this.context.emit({ type: "notice", message });
    return false;
  }

  #requireContinuable(handoff: Handoff): void {
    const grown = scopeGrowth(handoff, this.assignment.job.scope);
    if (grown.length > 0) throw new Halt("failed-scope", `The handoff asks for more scope: ${grown.join(", ")}.`);
    if (this.#handoffs.length < MAX_CONTINUATIONS) return;
    const left = handoff.remaining.map(({ title }) => title).join("; ");
    throw new Halt("failed-budget", `The task is not done after ${MAX_CONTINUATIONS} continuations. Left: ${left}`);
  }

  #continueFrom(handoff: Handoff): void {
    const continuation = this.#handoffs.push(mergeHandoffs(this.#handoffs.at(-1), handoff));
    this.context.emit({ type: "handoff", continuation, remaining: handoff.remaining.map(({ title }) => title) });
  }

  /** Records a reply that changed no file. */
  #unapplied(
    exchange: Exchange,
    findings: Omit<Findings, "gate">,
    violations: Violation[] = [],
  ): Promise<AttemptResult> {
    const gate = gateOn(violations, writeRules(this.assignment.task, "executor"));
    return this.#record(exchange, { ...findings, gate }, exchange.reading.footer);
  }

  async #record({ reply, reading }: Exchange, findings: Findings, footer: Footer | undefined): Promise<AttemptResult> {
    const hasDeclined = reading.kind === "blocked" || reading.kind === "suggestion";
    const claimed = hasDeclined ? "blocked" : claimOfMessage(reading.footer?.text ?? reply.text);
    const { client } = this.context.options;
    const outcome = { model: reply.endpoint, claimed };
    return attemptResult(await recordAttempt(client, this.assignment.task, findings, outcome), footer);
  }
}

async function syntaxErrorIn({ files }: View, texts: Texts): Promise<string | undefined> {
  for (const [path, text] of texts) {
    const error = text !== undefined && await newSyntaxError(path, files.get(path), text);
    if (error) return error;
  }
}

/** The note for a reply that Anchor's own cap cut, which is not the model's failure. A second ends the task. */
function afterOwnCap(cap: number, { capNote }: Attempt): string {
  const cut = `was cut off at ${formatCount(cap)} tokens, which is all that the budget leaves`;
  if (capNote) throw new Halt("failed-budget", `The reply ${cut}.`);
  return `Your last reply ${cut}. Say less, and write only the parts that change.`;
}

function describeRefusal(violations: Violation[]): string {
  const lines = violations.map(({ path, reason }) => `${path}: ${reason}`);
  return `The reply was not applied, because it writes:\n${listed(lines)}`;
}

// A session under "anchor exec": the agent, its hooks, and what is done for an agent whose hooks cannot hold it.
import type { TaskView } from "../../proxy/api.ts";
import { takeBaseline } from "../../task/baseline.ts";
import type { Task } from "../../task/task.ts";
import type { Verification } from "../../task/verification.ts";
import type { HookAnswer, HookEvent } from "../hooks/protocol.ts";
import { recipeFor } from "../recipes.ts";
import { type AgentOptions, type AgentProxy, type AgentRun, runAgent } from "../run-agent.ts";
import { handleEvent } from "./events.ts";
import { statusOf } from "./messages.ts";
import { newTurn, type Session } from "./session.ts";
import { changesOfTurn, endTurn } from "./turn-end.ts";

export interface SessionOptions extends Omit<AgentOptions, "onHook" | "input"> {
  /** The check. */
  command: string | undefined;
  settings: Session["settings"];
  /** Takes what the person should hear, when there is no screen of the agent's to show it on. */
  onNotice(notice: string): void;
}

export interface SessionEnd {
  agent: AgentRun;
  attempts: Verification[];
  /** What the last turn changed, if it never ended. */
  unchecked: string[];
  /** Whether any of the agent's hooks ran. */
  hadHooks: boolean;
  /** The agent's id for the conversation, if a person was at its screen. */
  conversation: string | undefined;
  view: TaskView;
}

/** Codex sends its last words from a process that it does not wait for. */
const LAST_WORDS_MS = 2000;

/** `task` is a spec's, once started, or else the project's. */
export function runSession(proxy: AgentProxy, task: Task, options: SessionOptions): Promise<SessionEnd> {
  return new SessionRun(proxy, task, options).run();
}

class SessionRun {
  readonly #attempts: Verification[] = [];
  readonly #recipe: ReturnType<typeof recipeFor>;
  readonly #args: string[];
  readonly #isInteractive: boolean;
  /** Ends the first check if the agent is gone before it is needed. */
  readonly #over = new AbortController();
  /** Events are handled one at a time. */
  #queue: Promise<unknown> = Promise.resolve();
  #conversation = "";
  #lastWords = Promise.withResolvers<string>();
  /** A failure that the model is to be given by resuming its conversation. */
  #owedFeedback: string | undefined;
  /** Why the last turn could not be judged. */
  #fault: unknown;

  constructor(readonly proxy: AgentProxy, readonly task: Task, readonly options: SessionOptions) {
    const [program = "", ...args] = options.argv;
    this.#recipe = recipeFor(program);
    this.#args = args;
    this.#isInteractive = this.#recipe.isInteractive(args);
  }

  async run(): Promise<SessionEnd> {
    const session = await this.#begin();
    try {
      let agent = await this.#runAgent(session);
      while (this.#owedFeedback) {
        const again = await this.#runAgent(session, this.#owedFeedback);
        agent = { ...again, calls: agent.calls + again.calls };
      }
      if (this.#fault) throw this.#fault;
      const { turn, tools, id } = session.state;
      const unchecked = turn.isOpen ? (await changesOfTurn(session)).models : [];
      return {
        agent,
        attempts: this.#attempts,
        unchecked,
        hadHooks: Boolean(tools),
        conversation: this.#isInteractive && this.#conversation || undefined,
        view: await this.proxy.client.endWork(id, { unchanged: unchecked.length === 0 }),
      };
    } finally {
      this.#over.abort();
      await session.firstCheck.done();
    }
  }

  async #begin(): Promise<Session> {
    const { task: { id, root, file }, options: { command, settings: loud, signal } } = this;
    const spec = file && this.task;
    // Nothing may be printed over the agent's screen.
    const settings = this.#isInteractive ? { ...loud, onCommand: undefined } : loud;
    const turn = { ...await newTurn(root, spec), isOpen: true };
    const mayOverlap = this.#isInteractive && this.#recipe.runsHooks(this.#args);

    let isDone = false;
    const first = {
      ...mayOverlap ? { ...settings, onNote: undefined } : loud,
      signal: AbortSignal.any([this.#over.signal, ...signal ? [signal] : []]),
    };
    // If this fails, the first attempt takes the baseline again, and reports why it cannot.
    const checking = (command && !spec ? takeBaseline(root, turn.found, { ...first, command }) : Promise.resolve())
      .catch(() => {}).then(() => void (isDone = true));
    if (!mayOverlap) await checking;
    return {
      state: { id, root, command, turn },
      spec,
      client: () => Promise.resolve(this.proxy.client),
      settings,
      firstCheck: { isDone: () => isDone, done: () => checking },
      onAttempt: (verification) => this.#attempts.push(verification),
    };
  }

  /** Runs the agent to its exit, or resumes it with `feedback`. */
  async #runAgent(session: Session, feedback?: string): Promise<AgentRun> {
    const { options } = this;
    const argv = feedback ? [options.argv[0]!, ...this.#recipe.resume!(this.#args, this.#conversation)] : options.argv;
    this.#owedFeedback = undefined;
    this.#lastWords = Promise.withResolvers();
    let text = "";
    const agent = await runAgent(this.proxy, this.task, {
      ...options,
      argv,
      input: feedback,
      onHook: (event) => this.#onHook(session, event),
      beforeHooksEnd: async (exit) => {
        await this.#queue;
        if (exit === 0 && this.#canResume() && !session.state.tools) text = await this.#awaitLastWords();
      },
    });
    await this.#judgeAtExit(session, agent, text);
    return agent;
  }

  /** Ends the turn that no hook has ended. One that an error or the person cut short is not the model's last word. */
  async #judgeAtExit(session: Session, agent: AgentRun, text: string): Promise<void> {
    const { spec, state: { turn, tools } } = session;
    const wasStopped = agent.stopped && agent.exit !== 0;
    if (agent.idle || wasStopped || this.#fault || this.#owedFeedback || (this.#isInteractive && tools)) return;
    // A failure went back through a hook, and the agent left without another stop. That work has been judged.
    if (tools && turn.handedBack > 0) return;
    // A spec gets its verdict, whatever the agent did.
    const isOwed = spec !== undefined && this.#attempts.length === 0;
    if (!isOwed && !(turn.isOpen && agent.exit === 0)) return;
    const canHold = this.#canResume() && this.#conversation !== "";
    const { feedback, notice } = await endTurn(session, { text, model: agent.model ?? "", canHold, isOwed });
    this.#owedFeedback = feedback;
    if (notice && (feedback || !spec)) this.options.onNotice(notice);
  }

  #canResume(): boolean {
    return !this.#isInteractive && this.#recipe.resume !== undefined;
  }

  async #awaitLastWords(): Promise<string> {
    const timer = setTimeout(() => this.#lastWords.resolve(""), LAST_WORDS_MS);
    return await this.#lastWords.promise.finally(() => clearTimeout(timer));
  }

  async #onHook(session: Session, event: HookEvent): Promise<HookAnswer> {
    if (event.kind === "status") return { notice: statusOf(await this.proxy.client.task(session.state.id)) };
    if (event.kind === "stop" || event.kind === "last-words") this.#conversation = event.conversation;
    if (event.kind === "last-words") {
      this.#lastWords.resolve(event.text);
      return {};
    }
    if (event.kind === "prompt") {
      // The proxy stops a model that loops, and no hook hears of that.
      const view = await this.proxy.client.task(session.state.id).catch(() => undefined);
      session.state.isStopped = view?.next.action === "human-report";
    }
    const handled = this.#queue.then(() =>
      handleEvent(session, { ...event, canHold: event.canHold || this.#canResume() })
    );
    this.#queue = handled.then(() => {
      if (event.kind === "stop") this.#fault = undefined;
    }, (error) => this.#fault = error);
    const { notice, feedback, ...answer } = await handled;
    if (notice && !this.#isInteractive) this.options.onNotice(notice);
    if (!event.canHold) this.#owedFeedback = feedback;
    return { ...answer, notice: this.#isInteractive ? notice : undefined, feedback };
  }
}

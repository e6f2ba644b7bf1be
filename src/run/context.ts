// What the planner, the executor and the critic share: the way to a model, the events and the bill.
import { askModel, type ModelReply, type ModelRequest } from "../host/chat.ts";
import { ProxyError } from "../host/client.ts";
import type { TaskDeclaration, TaskView } from "../proxy/api.ts";
import type { WorkRole } from "../rules/roles.ts";
import { sendKeptOutcomes } from "../task/outbox.ts";
import { isSecretFile } from "../rules/secret-files.ts";
import { closedBy } from "../rules/secrets/closed-paths.ts";
import type { Secrets } from "../rules/secrets/secrets.ts";
import { readConventions } from "../system/conventions.ts";
import { secretsOf } from "../task/project-secrets.ts";
import type { CheckSettings } from "../task/tree/guarded-check.ts";
import { archiveReply } from "./archive.ts";
import { Spend } from "./spend.ts";
import type { RunEvent, RunOptions, RunResult } from "./types.ts";

export type RoleOptions = Pick<RunOptions, "client" | "root" | "signal" | "onEvent" | "timeoutSeconds" | "keepEnv">;

export type TaskRequest = ModelRequest & { task: string };

const MASK_NOTE =
  "Each [redacted:N] below stands for a secret. Keep it exactly as it is, and tooling puts the secret back.";

export class RoleContext<Options extends RoleOptions = RoleOptions> {
  readonly events: RunResult["events"] = [];
  readonly spend = new Spend();
  #role: WorkRole | null = null;

  /** The texts that may say which files no model is to see. */
  readonly orders: string[] = [];
  /** Each tells the paths that one text says no model may see. */
  readonly #closers: ((path: string) => boolean)[] = [];
  readonly #withheld = new Set<string>();

  private constructor(readonly options: Options, readonly secrets: Secrets) {}

  static async open<Options extends RoleOptions>(options: Options): Promise<RoleContext<Options>> {
    const context = new RoleContext(options, await secretsOf(options.root));
    context.heed(readConventions(options.root) ?? "");
    return context;
  }

  /** From now on, withholds the files that a goal, a spec or a plan says never to read or send. */
  heed(text: string): void {
    this.orders.push(text);
    this.#closers.push(closedBy(text));
  }

  /** Why no model may see a file, if that is so. The person is told, once for each file. */
  whyWithheld(path: string): string | undefined {
    const isClosed = this.#closers.some((closes) => closes(path));
    const why = isSecretFile(path) ? "it is a secret file" : isClosed ? "the task says not to show it" : undefined;
    if (why && !this.#withheld.has(path)) {
      this.#withheld.add(path);
      this.emit({ type: "notice", message: `${path} is withheld from the models, as ${why}.` });
    }
    return why;
  }

  emit(event: RunEvent): void {
    if (event.type !== "streaming") this.events.push({ at: Date.now() / 1000, ...event });
    this.options.onEvent?.(event);
  }

  /** Declares a task, does a role's work on it, and adds what that cost to the bill. */
  async work<Result>(
    { role, id, ...declaration }: { role: WorkRole; id: string } & TaskDeclaration,
    work: (task: TaskView) => Promise<Result>,
  ): Promise<Result> {
    const { client, root } = this.options;
    if (role !== this.#role) this.emit({ type: "role", from: this.#role, to: role });
    this.#role = role;
    await sendKeptOutcomes(client, root);
    const before = await client.declareTask(id, { ...declaration, title: declaration.title?.slice(0, 500) });
    try {
      return await work(before);
    } finally {
      // If the proxy has gone, the work's own result or error says more than this one would.
      this.spend.add(
        before,
        await client.endWork(id, { unchanged: role !== "executor" }).catch((error) => {
          if (error instanceof ProxyError) return before;
          throw error;
        }),
      );
    }
  }

  /**
   * One call in a fresh context. The prompt's secrets are masked, and `secrets.unmask` puts them back into a reply that
   * is to be written. The reply goes to the task's transcript, under `label`.
   */
  async ask(label: string, request: TaskRequest): Promise<ModelReply> {
    const { client, root, signal } = this.options;
    signal?.throwIfAborted();
    this.emit({ type: "streaming", label, endpoint: request.model, tokens: 0 });
    const reply = await askModel(client, {
      ...this.masked(request),
      signal,
      onText: ({ length }, { endpoint }) =>
        this.emit({ type: "streaming", label, endpoint, tokens: Math.ceil(length / 4) }),
    });
    archiveReply(root, request.task, { label, endpoint: reply.endpoint, text: this.secrets.blank(reply.text) });
    const { endpoint, tier, tokens, verdict } = reply;
    if (verdict === "rerouted") {
      this.emit({ type: "notice", message: `Rerouted to ${endpoint} (${tier}): the first choice could not serve.` });
    }
    this.emit({ type: "reply", endpoint, tier, tokens: tokens.input + tokens.output });
    return reply;
  }

  /** The request as it may leave this machine. */
  masked<Request extends ModelRequest>(request: Request): Request {
    const messages = request.messages.map((message) => {
      const content = this.secrets.mask(message.content);
      return content === message.content ? message : { ...message, content: `${MASK_NOTE}\n\n${content}` };
    });
    return { ...request, messages };
  }

  /** How this run's checks are run, and reported. */
  get checkSettings(): CheckSettings {
    const { signal, timeoutSeconds, keepEnv } = this.options;
    return {
      signal,
      timeoutSeconds,
      keepEnv,
      onCommand: (command, purpose) => this.emit({ type: "check", command, purpose }),
      onNote: (message) => this.emit({ type: "notice", message }),
    };
  }
}

export type RunContext = RoleContext<RunOptions>;

export function isCutOff({ finishReason }: ModelReply): boolean {
  return finishReason === "length" || finishReason === "content_filter";
}

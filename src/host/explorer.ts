// Asks a model about a whole repository, as the planner and the tuner are asked: with the map, and turns to look.
import { type Lookup, Lookups, lookupsIn } from "../code/lookups.ts";
import { RepositoryMap } from "../code/map.ts";
import type { Codebase } from "../code/codebase.ts";
import { MAX_SELECTED_TOKENS, Selection } from "../code/selection.ts";
import { testCommandOf } from "../system/test-command.ts";
import type { ModelReply, ModelRequest } from "./chat.ts";
import { fitToWindow, type Sizing } from "./window.ts";

export interface Question<Request> {
  /** `project` is what the model is told of the repository. */
  requestOf(project: string): Request;
  send(request: Request): Promise<ModelReply>;
  /** An answer is taken as it is, even if a line of it reads like a request. */
  isAnswer(reply: string): boolean;
  onLookups?(lookups: Lookup[]): void;
}

const MAX_MAP_TOKENS = 2500;
const LOOKUP_SHARE = 0.75;

export class Explorer {
  readonly #lookups: Lookups;
  readonly #map: Promise<RepositoryMap>;

  constructor(readonly codebase: Codebase, readonly goal: string, readonly sizing: Sizing) {
    this.#lookups = new Lookups(codebase);
    this.#map = RepositoryMap.of(codebase, goal);
  }

  /** The first reply that does not ask to see more, or that has no turn left for it. */
  async ask<Request extends ModelRequest>(question: Question<Request>): Promise<ModelReply> {
    const { requestOf, send, isAnswer, onLookups } = question;
    for (;;) {
      const { request } = await fitToWindow(this.sizing, async (room) => ({
        request: requestOf(await this.#describe(Math.min(room, MAX_SELECTED_TOKENS))),
      }));
      const reply = await send(request);
      const lookups = this.#lookups.hasTurn && !isAnswer(reply.text) ? lookupsIn(reply.text) : [];
      if (lookups.length === 0) return reply;
      onLookups?.(lookups);
      await this.#lookups.take(lookups);
    }
  }

  async #describe(room: number): Promise<string> {
    const { root, secrets, paths } = this.codebase;
    const selection = new Selection();
    const clues = { goal: this.goal, evidence: "" };
    const answers = await this.#lookups.addTo(selection, { own: [], clues, limit: room * LOOKUP_SHARE });
    const map = (await this.#map).text(Math.min(MAX_MAP_TOKENS, room - selection.tokens));
    const command = testCommandOf(root);
    return [
      map,
      command && `The project's test command is \`${command}\`.`,
      answers && `## What you asked to see\n\n${answers}`,
      ...selection.show(secrets).values().map(({ text }) => text),
      paths.length > 0 && this.#lookups.offer,
    ].filter(Boolean).join("\n\n");
  }
}

// A task spec from a rough request.
import instructions from "../../anchor/system-prompts/tuner.md" with { type: "text" };
import { AnchorError } from "../base/errors.ts";
import { closeTokens } from "../base/tokens.ts";
import { Codebase } from "../code/codebase.ts";
import { askModel, type ModelRequest } from "../host/chat.ts";
import type { ProxyClient } from "../host/client.ts";
import { Explorer } from "../host/explorer.ts";
import type { Budget } from "../rules/spec/spec.ts";
import {
  budgetFor,
  budgetText,
  fillSpec,
  partsOfReply,
  partsOfRequest,
  type SpecParts,
} from "../rules/spec/writing.ts";
import { readConventions } from "../system/conventions.ts";
import { projectText } from "../system/doctrine.ts";
import { targetOf } from "./preflight.ts";
import { secretsOf } from "./project-secrets.ts";

export interface SpecRequest {
  root: string;
  request: string;
  /** The endpoint whose `max_context` sets the budget. */
  target?: string;
  /** Called before the tuner is asked, which can take a local model minutes. */
  onAsk?(): void;
}

export interface DraftSpec {
  text: string;
  budget: Budget;
  /** The endpoint that filled the template. */
  tuner: string | null;
  /** Why the text is only the skeleton. */
  notice: string | null;
}

export async function draftSpec(
  client: ProxyClient,
  { root, request, target, onAsk }: SpecRequest,
): Promise<DraftSpec> {
  if (!request.trim()) throw new AnchorError("The request is empty. Say in a sentence what should be done.");
  const { maxContext, model } = target ? await targetOf(client, target) : {};
  const template = projectText(root, "task-spec");
  const { parts: tuned, tuner, notice } = await tune(client, { root, request, template, onAsk });

  const parts = { ...partsOfRequest(request), ...tuned };
  const withBudget = (budget: Budget): string => fillSpec(template, { ...parts, budget: budgetText(budget) });
  const budget = budgetFor(maxContext, maxContext ? await closeTokens([withBudget({})], { model }) : 0);
  return { text: withBudget(budget), budget, tuner, notice };
}

async function tune(
  client: ProxyClient,
  { root, request, template, onAsk }: SpecRequest & { template: string },
): Promise<Pick<DraftSpec, "tuner" | "notice"> & { parts?: SpecParts }> {
  const { roles, endpoints } = await client.endpoints();
  if (!roles.tuner?.length) {
    return { tuner: null, notice: "No endpoint serves the tuner role, so this is the skeleton." };
  }
  const secrets = await secretsOf(root);
  const codebase = await Codebase.open(root, { secrets, orders: [readConventions(root) ?? "", request] });
  const windows = endpoints.map(({ max_context }) => max_context);
  onAsk?.();
  const { text, endpoint, finishReason } = await new Explorer(codebase, request, { client, windows }).ask({
    requestOf: (project): ModelRequest => ({
      model: "tuner",
      messages: [
        { role: "system", content: `${instructions}\n${template}` },
        { role: "user", content: secrets.mask(`# The project's files\n\n${project}\n\n# The request\n\n${request}`) },
      ],
    }),
    send: (request) => askModel(client, request),
    isAnswer: (reply) => Boolean(partsOfReply(reply).goal),
  });
  const parts = partsOfReply(secrets.unmask(text));
  if (parts.goal && finishReason !== "length") return { parts, tuner: endpoint, notice: null };
  return { tuner: null, notice: `${endpoint} did not reply with a whole spec, so this is the skeleton.` };
}

// Repairs of the tool calls that local models and their servers get wrong, on which an agent would just stop.
import { asObject, type JsonObject } from "../../base/json.ts";
import { chainAdapters, type ReplyAdapter } from "../adapter.ts";
import type { ProtocolName } from "../protocol.ts";
import { chatForm } from "./chat.ts";
import type { Form } from "./form.ts";
import { messagesForm } from "./messages.ts";
import { rescuing } from "./rescue.ts";
import { responsesForm } from "./responses.ts";

/** How many repairs one reply needed: calls that were written as text, and arguments that were encoded twice. */
export interface Repairs {
  written_call: number;
  double_encoding: number;
}

const FORMS: Record<ProtocolName, Form> = { chat: chatForm, messages: messagesForm, responses: responsesForm };

/** Repairs the reply to `request`, which is as the endpoint gets it, and counts in `repairs`. */
export function repairAdapter(protocol: ProtocolName, request: JsonObject, repairs: Repairs): ReplyAdapter | undefined {
  const form = FORMS[protocol];
  // A closure that named `request` would keep the whole conversation for as long as the adapter lives.
  const { tool_choice } = request;
  const offered = form.tools(request).filter(({ name }) => isAllowed(name, tool_choice));
  if (offered.length === 0 || (request.n ?? 1) !== 1) return undefined;
  const tools = new Map(offered.map((tool) => [tool.name, tool]));
  return chainAdapters(
    form.decoding(tools, () => repairs.double_encoding++),
    asksForJson(request) ? undefined : rescuing(form, tools, (calls) => repairs.written_call += calls),
  );
}

/** Whether the tool choice, in any protocol's form, lets the model call this tool. */
function isAllowed(name: string, choice: unknown): boolean {
  const { type = choice, name: named, function: inner, tools, allowed_tools } = asObject(choice);
  const listed = tools ?? asObject(allowed_tools).tools;
  if (Array.isArray(listed)) return listed.some((tool) => isAllowed(name, tool));
  return type !== "none" && (named ?? asObject(inner).name ?? name) === name;
}

/** Then an answer that looks like a call is still the answer. */
function asksForJson({ response_format, text, output_config, output_format }: JsonObject): boolean {
  const format = response_format ?? asObject(text).format ?? asObject(output_config).format ?? output_format;
  return (asObject(format).type ?? "text") !== "text";
}

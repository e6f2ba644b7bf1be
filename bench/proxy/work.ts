// The requests of the benchmark.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { translate } from "../../src/wire/translate/index.ts";
import { CHECKOUT } from "../../test/support/project.ts";

export type Protocol = "chat" | "messages" | "responses";

export interface Work {
  name: string;
  /** Picks the upstream's reply. */
  model: "whole" | "burst" | "paced" | "long";
  /** In Chat's form. */
  messages: unknown[];
  /** With a tool on offer, a reply is watched for calls that are written as text. */
  hasTools?: boolean;
  calls: number;
  concurrency: number;
}

export const PATHS = { chat: "/v1/chat/completions", messages: "/v1/messages", responses: "/v1/responses" };

/**
 * An agent's reads, edits and test runs in turn. What it reads is this project's own source, which has real code's
 * quotes, escapes and few non-ASCII characters.
 */
export function agentWork(bytes: number): unknown[] {
  const source = join(CHECKOUT, "src");
  const names = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"))
    .sort();
  const messages: unknown[] = [{ role: "user", content: "Make the tests pass." }];
  for (let turn = 0; JSON.stringify(messages).length < bytes; turn++) {
    const path = names[turn % names.length]!;
    const file = readFileSync(join(source, path), "utf8");
    const steps = [
      ["read", { path }, file],
      ["edit", { path, old: file.slice(0, 300), new: file.slice(-300) }, "Edit applied."],
      ["bash", { command: "npm test" }, `${`✔ a test that passes (${turn}.4ms)\n`.repeat(20)}# fail ${1000 - turn}`],
    ] as const;
    for (const [name, input, content] of steps) {
      const id = `call_${messages.length}`;
      const tool_calls = [{ id, type: "function", function: { name, arguments: JSON.stringify(input) } }];
      messages.push({ role: "assistant", content: null, tool_calls }, { role: "tool", tool_call_id: id, content });
    }
  }
  return messages;
}

const TOOLS = Object.entries({ read: ["path"], edit: ["path", "old", "new"], bash: ["command"] }).map(
  ([name, fields]) => {
    const properties = Object.fromEntries(fields.map((field) => [field, { type: "string" }]));
    return { type: "function", function: { name, parameters: { type: "object", properties } } };
  },
);

const short = [{ role: "user", content: "Make the parser accept empty input." }];

export const WORK = {
  small: { name: "small call", model: "whole", messages: short, calls: 10_000, concurrency: 32 },
  conversation: {
    name: "200 KB conversation",
    model: "whole",
    messages: agentWork(200_000),
    hasTools: true,
    calls: 600,
    concurrency: 16,
  },
  burst: { name: "burst stream", model: "burst", messages: short, calls: 600, concurrency: 16 },
  paced: { name: "paced streams", model: "paced", messages: short, calls: 200, concurrency: 200 },
} satisfies Record<string, Work>;

export function bodyOf(
  { model, messages, hasTools }: Work,
  { protocol = "chat", name = model }: { protocol?: Protocol; name?: string } = {},
): Uint8Array {
  const chat = {
    model: name,
    stream: model !== "whole",
    max_tokens: 4096,
    messages,
    tools: hasTools ? TOOLS : undefined,
  };
  const body = protocol === "chat" ? chat : translate(chat, { from: "chat", to: protocol, model: name }).body;
  return new TextEncoder().encode(JSON.stringify({ model: name, ...body }));
}

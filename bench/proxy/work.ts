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
  /** The messages of each call that one caller makes, in Chat's form. After the last it starts again. */
  turns: unknown[][];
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
export function agentWork(bytes: number, request = "Make the tests pass."): unknown[] {
  const source = join(CHECKOUT, "src");
  const names = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"))
    .sort();
  const messages: unknown[] = [{ role: "user", content: request }];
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

const short = [[{ role: "user", content: "Make the parser accept empty input." }]];
const REQUESTS = ["Make the tests pass.", "Fix the build."];
const TURNS = 20;

/** Conversations of about this size. Each grows by a step a call, and then gives way to one that shares nothing with it. */
export function growingWork(bytes: number): unknown[][] {
  return REQUESTS.map((request) => agentWork(bytes + 15_000, request)).flatMap((messages) =>
    Array.from({ length: TURNS }, (_, turn) => messages.slice(0, messages.length - 2 * (TURNS - 1 - turn)))
  );
}

export const WORK = {
  small: { name: "small call", model: "whole", turns: short, calls: 10_000, concurrency: 32 },
  conversation: {
    name: "200 KB conversation",
    model: "whole",
    turns: growingWork(200_000),
    hasTools: true,
    calls: 600,
    concurrency: 16,
  },
  unseen: {
    name: "200 KB, all of it new",
    model: "whole",
    turns: REQUESTS.map((request) => agentWork(200_000, request)),
    hasTools: true,
    calls: 600,
    concurrency: 16,
  },
  burst: { name: "burst stream", model: "burst", turns: short, calls: 600, concurrency: 16 },
  paced: { name: "paced streams", model: "paced", turns: short, calls: 200, concurrency: 200 },
} satisfies Record<string, Work>;

/** Gives each caller the body of its next call. Callers start at different turns. */
export function bodiesOf(
  { model, turns, hasTools }: Pick<Work, "model" | "turns" | "hasTools">,
  { protocol = "chat", name = model }: { protocol?: Protocol; name?: string } = {},
): (caller: number) => Uint8Array {
  const bodies = turns.map((messages) => {
    const tools = hasTools ? TOOLS : undefined;
    const chat = { model: name, stream: model !== "whole", max_tokens: 4096, messages, tools };
    const body = protocol === "chat" ? chat : translate(chat, { from: "chat", to: protocol, model: name }).body;
    return new TextEncoder().encode(JSON.stringify({ model: name, ...body }));
  });
  const turnOf: number[] = [];
  return (caller) => {
    const turn = turnOf[caller] ?? caller;
    turnOf[caller] = turn + 1;
    return bodies[turn % bodies.length]!;
  };
}

// Finds what a model reads in a request. One walk serves all three protocols, and parts that they add later.
import { asObjects, asString, isObject } from "../base/json.ts";
import type { Prompt } from "../rules/budget.ts";

const TOKENS_PER_TURN = 4;
/** Providers charge from under 100 to about 1,600 tokens for an image. Its base64 text says nothing of that. */
const TOKENS_PER_MEDIUM = 1000;

const MEDIA_TYPES = new Set([
  "image",
  "image_url",
  "input_image",
  "image_generation_call",
  "input_audio",
  "audio_url",
  "input_video",
  "video_url",
  "file",
  "input_file",
  "base64",
  "computer_screenshot",
]);
const UNREAD_FIELDS = new Set([
  "type",
  "role",
  "id",
  "call_id",
  "tool_call_id",
  "tool_use_id",
  "status",
  "cache_control",
  "signature",
  "encrypted_content",
  "encrypted_index",
  "extra_content",
  "reasoning_details",
]);
/** The model sees these as JSON, field names and punctuation included. */
const JSON_FIELDS = new Set(["tools", "input"]);

export function readPrompt(
  { turns, system, schemas }: { turns: unknown; system?: unknown; schemas: unknown[] },
): Prompt {
  const prompt: Prompt = { texts: [], overhead: TOKENS_PER_TURN * (Array.isArray(turns) ? turns.length + 1 : 2) };
  for (const schema of schemas) if (schema) prompt.texts.push(JSON.stringify(schema));
  collect(system, prompt);
  collect(turns, prompt);
  return prompt;
}

function collect(value: unknown, prompt: Prompt): void {
  if (typeof value === "string") prompt.texts.push(value);
  else if (Array.isArray(value)) { for (const item of value) collect(item, prompt); }
  else if (!isObject(value) || value.type === "redacted_thinking") return;
  else if (MEDIA_TYPES.has(value.type as string)) prompt.overhead += TOKENS_PER_MEDIUM;
  else {
    for (const field in value) {
      const part = value[field];
      if (typeof part === "object" && JSON_FIELDS.has(field)) prompt.texts.push(JSON.stringify(part));
      else if (!UNREAD_FIELDS.has(field)) collect(part, prompt);
    }
  }
}

/** What the user last asked for, passing over tool results. */
export function lastRequest(turns: unknown): string {
  if (typeof turns === "string") return turns;
  for (const { role, content } of asObjects(turns).reverse()) {
    // Agents put their own reminders in the parts before the user's words.
    const text = typeof content === "string"
      ? content
      : asObjects(content).map((part) => asString(part.text)).findLast(Boolean);
    if (role === "user" && text) return text;
  }
  return "";
}

/** A system prompt, given as text or as parts, with a paragraph added. */
export function appendText(content: unknown, text: string): unknown {
  if (Array.isArray(content)) return [...content, { type: "text", text }];
  return content ? `${content}\n\n${text}` : text;
}

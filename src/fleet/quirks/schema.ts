import * as z from "zod";
import { EFFORTS } from "../../wire/effort.ts";
import { FAMILY_NAMES } from "./families.ts";

const tokens = z.int().positive();
/** A timer holds about 24 days at most, and fires at once when given more. */
const seconds = z.number().positive().max(86_400);
const temperature = z.number().nonnegative();
const bodyFields = z.record(z.string(), z.unknown());

export const quirksSchema = z.strictObject({
  family: z.enum(FAMILY_NAMES),
  prompt_cache: z.boolean(),
  images: z.boolean(),
  repair_tool_calls: z.boolean(),

  system_suffix: z.string(),
  system_role: z.enum(["fold_into_user"]),

  think_toggle: z.enum(["qwen3", "nemotron"]),
  openai_think: z.boolean(),
  reasoning_effort: z.enum(EFFORTS),
  strip_think: z.boolean(),
  /** The chat template writes `<think>` itself, so a reply has only the closing tag. */
  starts_in_think: z.boolean(),

  temperature,
  temperature_thinking: temperature,
  sampling: bodyFields,
  sampling_thinking: bodyFields,

  max_context: tokens,
  max_output: tokens,
  min_completion_tokens: tokens,
  output_cap_field: z.enum(["max_tokens", "max_completion_tokens"]),
  stream_usage: z.boolean(),
  timeout: seconds,
  first_token_timeout: seconds,
  /** `anchor run` stops for a person in place of escalating from this endpoint. The proxy does not read it. */
  hold_on_fail: z.boolean(),
}).partial();

export type Quirks = z.output<typeof quirksSchema>;

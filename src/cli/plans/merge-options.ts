import type { MergeOptions } from "../../plans/merge/integrate.ts";
import type { Invocation } from "../command.ts";
import { interruption } from "../interruption.ts";
import { checkOptions, checkSettingsOf } from "../tasks/attempt.ts";

export const mergeOptions = {
  "despite-checks": { help: "Merge although a check fails on the merged tree, and ask that check no more" },
  timeout: checkOptions.timeout,
  "keep-env": checkOptions["keep-env"],
} as const;
export type MergeFlags = Invocation<typeof mergeOptions>["options"];

export function mergeOptionsOf(options: MergeFlags): MergeOptions {
  return { ...checkSettingsOf(options), signal: interruption(), despiteChecks: options["despite-checks"] };
}

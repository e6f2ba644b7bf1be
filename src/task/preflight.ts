import { AnchorError, Exit } from "../base/errors.ts";
import { closeTokens, roughTokens } from "../base/tokens.ts";
import { filesInScope, textAt } from "../code/files.ts";
import { classify } from "../fleet/classify.ts";
import type { ProxyClient } from "../host/client.ts";
import { isSecretFile } from "../rules/secret-files.ts";
import { type Preflight, preflight, readableScope } from "../rules/spec/preflight.ts";
import { budgetOf, declaredBudget, type Spec, statementsOf } from "../rules/spec/spec.ts";
import type { Tier } from "../rules/tiers.ts";
import { findRepository } from "../system/root.ts";

/** The endpoint that a spec is meant for. */
export interface SpecTarget {
  tier?: Tier;
  maxContext?: number;
  model?: string;
}

export async function targetOf(client: ProxyClient, endpoint: string): Promise<SpecTarget> {
  const { tier, model, quirks: { max_context } } = await client.endpoint(endpoint);
  return { tier, model, maxContext: typeof max_context === "number" ? max_context : undefined };
}

/** With a `root`, the files in scope there count towards the budget. */
export async function preflightSpec(spec: Spec, target: SpecTarget = {}, root?: string): Promise<Preflight> {
  const texts = root ? await textsInScope(root, spec) : undefined;
  const window = Math.min(declaredWindow(spec), target.maxContext ?? Infinity);
  // The tokenizer takes longer to load than all the rest, and matters only near a limit.
  const sizeOf = async (texts: string[]): Promise<number> => {
    const rough = roughTokens(texts);
    return rough * 2 > window ? await closeTokens(texts, { model: target.model, enough: window * 2 }) : rough;
  };
  const files = texts && { count: texts.length, tokens: await sizeOf(texts) };
  const isPlanning = classify(statementsOf(spec, "goal").join("\n")).role === "planner";
  return preflight(spec, { ...target, tokens: await sizeOf([spec.text]), files, isPlanning });
}

async function textsInScope(root: string, spec: Spec): Promise<string[]> {
  const scope = readableScope(spec);
  const paths = scope && findRepository(root) ? await filesInScope(root, scope) : [];
  return paths.flatMap((path) => isSecretFile(path) ? [] : textAt(root, path) ?? []);
}

/** Throws if a spec fails the pre-flight. Its size is left to the proxy, which holds each prompt to its window. */
export async function requirePreflight(spec: Spec): Promise<void> {
  declaredBudget(spec);
  const { items } = await preflightSpec(spec);
  const faults = items.filter(({ item, status }) => status === "FAIL" && item !== "budget");
  if (faults.length === 0) return;
  const lines = faults.map(({ detail, response }) => `  FAIL: ${detail}. ${response}`);
  throw new AnchorError(`${spec.name} fails the pre-flight.\n${lines.join("\n")}`, Exit.failed);
}

/** The spec's context window. A budget that cannot be read is the pre-flight's to report. */
function declaredWindow(spec: Spec): number {
  try {
    return budgetOf(spec).contextWindow ?? Infinity;
  } catch {
    return Infinity;
  }
}

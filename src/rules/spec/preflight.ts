// The six checks of mythos-core's rule 13, decided by tooling wherever they can be.
import { AnchorError } from "../../base/errors.ts";
import { counted, formatCount } from "../../base/format.ts";
import { MIN_EXCERPT_TOKENS, PROMPT_SHARE } from "../budget.ts";
import { rankOf, type Tier } from "../tiers.ts";
import { uncheckedOfSpec, verifyCommandOf } from "./checks.ts";
import type { Scope } from "./scope.ts";
import { scopeOf } from "./scope-section.ts";
import { budgetOf, sectionsOf, type Spec, type SpecPart, statementsOf } from "./spec.ts";
import type { Unchecked } from "./unchecked.ts";

export interface PreflightFacts {
  /** The spec's size, provided context included. */
  tokens: number;
  /** The text files that its scope holds, where that is known. */
  files?: { count: number; tokens: number };
  /** Of the endpoint that would do the work, if one is known. */
  tier?: Tier;
  maxContext?: number;
  /** The goal asks for a plan or a design, and not for a change. */
  isPlanning: boolean;
}

interface ItemResult {
  /** `OPEN` is a matter of judgement, left to the model. It does not fail. */
  status: "PASS" | "FAIL" | "OPEN";
  detail: string;
  /** What to do about a FAIL. */
  response?: string;
}

export interface PreflightItem extends ItemResult {
  item: "goal" | "criteria" | "scope" | "budget" | "tier" | "size";
  question: string;
}

export interface Preflight {
  passed: boolean;
  items: PreflightItem[];
  unchecked: Unchecked[];
}

interface Check extends Pick<PreflightItem, "item" | "question"> {
  /** The parts of the spec in which a TODO fails this item. */
  parts: SpecPart[];
  response: string;
  decide(spec: Spec, facts: PreflightFacts): ItemResult;
}

const CHECKS: Check[] = [
  {
    item: "goal",
    question: "Goal stated",
    parts: ["goal", "context", "constraints", "outOfScope"],
    response: "Ask one question and stop: what exactly is true when this task is done?",
    decide: (spec) => statementsOf(spec, "goal").length > 0 ? pass("") : fail("the spec has no goal"),
  },
  {
    item: "criteria",
    question: "Acceptance criteria present",
    parts: ["criteria", "done"],
    response: "Ask one question and stop: what can be observed, or run, to show that the task is done?",
    decide: criteria,
  },
  {
    item: "scope",
    question: "Files in scope listed",
    parts: ["scope"],
    response: "Send the task back to the planner, to list the files that it may change.",
    decide(spec) {
      const scope = scopeOf(spec);
      return scope ? pass(scope.entries.join(", ").slice(0, 200)) : fail('the spec has no "Files in scope" section');
    },
  },
  {
    item: "budget",
    question: "Budget declared and fits",
    parts: [],
    response: "Send the task back to the planner, to split it or correct its budget. Nothing is cut to make it fit.",
    decide: budget,
  },
  { item: "tier", question: "Tier fit", parts: [], response: "", decide: tierFit },
  { item: "size", question: "Task size right for this tier", parts: [], response: "", decide: size },
];

export function preflight(spec: Spec, facts: PreflightFacts): Preflight {
  const items = CHECKS.map((check) => {
    const { item, question, response } = check;
    const result = resultOf(check, spec, facts);
    return { item, question, ...(result.status === "FAIL" && { response }), ...result };
  });
  return { passed: items.every(({ status }) => status !== "FAIL"), items, unchecked: uncheckedOfSpec(spec) };
}

function resultOf({ parts, decide }: Check, spec: Spec, facts: PreflightFacts): ItemResult {
  const todo = parts.flatMap((part) => sectionsOf(spec, part)).flatMap(({ blocks }) => blocks)
    .find(({ kind, text }) => kind !== "fence" && hasTodo(text));
  if (todo) return fail(`${spec.name}:${todo.line} still has a TODO`);
  try {
    return decide(spec, facts);
  } catch (error) {
    if (error instanceof AnchorError) return fail(error.message);
    throw error;
  }
}

/** Whether a line is still to be filled in: "TODO: the goal", "Verify by: TODO(command)". */
export function hasTodo(text: string): boolean {
  return /^\W*TODO\b(?![./])|\bTODO\(/.test(text.replace(/`(?!TODO\()[^`]*`/g, ""));
}

function criteria(spec: Spec): ItemResult {
  if (statementsOf(spec, "criteria").length === 0) return fail("the spec has no acceptance criteria");
  const command = verifyCommandOf(spec);
  return pass(command ? `verified by: ${command}` : "but no verify command, so one has to be given");
}

/** Anchor's own instructions. */
const FRAMING_TOKENS = 500;

function budget(spec: Spec, { tokens, files, maxContext = Infinity }: PreflightFacts): ItemResult {
  const { contextWindow = Infinity, outputCeiling } = budgetOf(spec);
  const window = Math.min(contextWindow, maxContext);
  if (outputCeiling === 0) return fail("the output ceiling is 0");
  const whole = tokens + (files?.tokens ?? 0);
  const subject = files?.count ? `the spec and its ${counted(files.count, "file")} take` : "the spec takes";
  if (window === Infinity) return pass(`unspecified; ${subject} about ${formatCount(whole)} tokens`);

  const detail = `${subject} about ${formatCount(whole)} of ${formatCount(window)} tokens`;
  const room = window * PROMPT_SHARE - tokens - FRAMING_TOKENS;
  if (files && files.tokens > room && room >= MIN_EXCERPT_TOKENS) return pass(`${detail}, so a model gets excerpts`);
  return whole < window ? pass(detail) : fail(detail);
}

function tierFit(_: Spec, { tier, isPlanning }: PreflightFacts): ItemResult {
  if (!tier) return { status: "OPEN", detail: "no target was named" };
  if (rankOf(tier) >= rankOf("reasoner")) return pass(tier);
  if (!isPlanning) return { status: "OPEN", detail: `nothing rules out ${tier}; the model judges` };
  return {
    ...fail(`${tier} is too low for design work`),
    response: "SUGGEST-ESCALATE: reasoner — the goal asks for a plan or a design",
  };
}

const FEW_FILES = 5;
const CHORE = /^(?:rename|reformat|format|bump|fix (?:a |the )?typos?)\b/i;

function size(spec: Spec, { tier }: PreflightFacts): ItemResult {
  const [goal = "", ...more] = statementsOf(spec, "goal");
  if (tier === "frontier" && more.length === 0 && CHORE.test(goal) && !/\band\b/.test(goal)) {
    return {
      ...fail("a chore, on the frontier tier"),
      response: "SUGGEST-DOWNGRADE: small — the goal is a mechanical change",
    };
  }
  const entries = readableScope(spec)?.entries ?? [];
  const isFew = entries.length > 0 && entries.length <= FEW_FILES &&
    entries.every((entry) => /^[^*?{]*\.\w+$/.test(entry));
  return isFew ? pass(counted(entries.length, "file")) : { status: "OPEN", detail: "the model judges" };
}

/** A scope that cannot be read has already failed its own item. */
export function readableScope(spec: Spec): Scope | undefined {
  try {
    return scopeOf(spec);
  } catch {
    return undefined;
  }
}

const pass = (detail: string): ItemResult => ({ status: "PASS", detail });
const fail = (detail: string): ItemResult => ({ status: "FAIL", detail });

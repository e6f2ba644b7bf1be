// What an executor writes in place of the footer when its window runs low, and what the next context is told.
import { AnchorError } from "../../base/errors.ts";
import { type Block, readReply } from "../../base/markdown.ts";
import { readLabel, readSections } from "../../base/sections.ts";
import { commandsInText } from "../../rules/spec/command.ts";
import { expandEntry, type Scope, scopeMatcher } from "../../rules/spec/scope.ts";
import { allowedBy, readScopeLine } from "../../rules/spec/scope-line.ts";
import { isPlaceholder } from "../../rules/spec/spec.ts";

export const MAX_CONTINUATIONS = 2;

const TITLES = {
  done: ["Done"],
  remaining: ["Remaining", "Remaining work"],
  decisions: ["Decisions made", "Decisions"],
  touched: ["Files touched"],
  concerns: ["Open concerns", "Concerns"],
} as const;
const HISTORY = ["done", "decisions", "touched", "concerns"] as const;
const MAX_ITEMS = 40;
const MAX_ITEM_CHARACTERS = 400;

export interface RemainingWork {
  title: string;
  files: string[];
  /** Shown to the next context, and never run: a model wrote it. */
  verify: string;
  notes: string[];
}

export type Handoff = Record<(typeof HISTORY)[number], string[]> & { remaining: RemainingWork[] };

/** Reads a handoff, or says what is wrong with it. Undefined when the reply is no handoff at all. */
export function readHandoff(reply: string): { handoff: Handoff; fault?: never } | { fault: string } | undefined {
  const markdown = readReply(reply);
  const found = readSections(markdown, TITLES);
  const sections = new Map(found.map(({ name, blocks }) => [name, blocks]));
  if (!sections.has("remaining") || sections.size < 2) return undefined;
  const missing = HISTORY.filter((name) => !sections.has(name)).map((name) => `"## ${TITLES[name][0]}"`);
  if (missing.length > 0) return { fault: `The handoff lacks ${missing.join(", ")}.` };

  try {
    // A piece's heading may outrank a bold title, so this section runs to the next of the five.
    const at = found.findLastIndex(({ name }) => name === "remaining");
    const [start, end] = [found[at]!.line, found[at + 1]?.line ?? Infinity];
    const remaining = remainingWorkIn(markdown.blocks.filter(({ line }) => line > start && line < end));
    const unchecked = remaining.find(({ verify }) => !verify);
    if (unchecked) return { fault: `The remaining work "${unchecked.title}" has no "Verify by:" command.` };
    if (remaining.length === 0) {
      return { fault: "The handoff lists no remaining work. Finished work ends in the footer." };
    }
    if (remaining.length > MAX_ITEMS) {
      return { fault: `The handoff lists over ${MAX_ITEMS} pieces of remaining work.` };
    }
    return { handoff: { ...historyBy((name) => itemsOf(sections.get(name)!)), remaining } };
  } catch (error) {
    if (!(error instanceof AnchorError)) throw error;
    return { fault: `The handoff's "Files in scope" cannot be read. ${error.message}` };
  }
}

/** The entries of the remaining work that the task's own scope does not cover. */
export function scopeGrowth({ remaining }: Handoff, scope: Scope): string[] {
  const allows = scopeMatcher(scope);
  const granted = new Set(scope.entries.flatMap(expandEntry));
  // `*` would match the two stars of `**` as a name, so what those can reach is spelled out.
  const isCovered = (pattern: string): boolean => granted.has(pattern) || allows(pattern.replaceAll("**", "*/*/*"));
  return remaining.flatMap(({ files }) => files)
    .filter((entry) => !entry.startsWith("!") && !expandEntry(entry).every(isCovered));
}

/** Joins two handoffs: history accumulates, and only the newest remaining work counts. */
export function mergeHandoffs(earlier: Handoff | undefined, newest: Handoff): Handoff {
  return { ...newest, ...historyBy((name) => [...new Set([...earlier?.[name] ?? [], ...newest[name]])]) };
}

export function formatHandoff(handoff: Handoff): string {
  const list = (items: string[]): string => items.map((item) => `- ${item}`).join("\n") || "none";
  return [
    ...HISTORY.map((name) => `${TITLES[name][0]}:\n${list(handoff[name])}`),
    ...handoff.remaining.map(({ title, notes }) => `Remaining: ${title}\n${list(notes)}`),
  ].join("\n\n");
}

function historyBy(itemsAt: (name: (typeof HISTORY)[number]) => string[]): Omit<Handoff, "remaining"> {
  return Object.fromEntries(HISTORY.map((name) => [name, itemsAt(name)])) as Omit<Handoff, "remaining">;
}

function itemsOf(blocks: Block[]): string[] {
  return blocks.filter(({ kind, text }) => kind !== "fence" && !isNothing(text)).slice(0, MAX_ITEMS)
    .map(({ text }) => clipped(text));
}

function remainingWorkIn(blocks: Block[]): RemainingWork[] {
  const remaining: RemainingWork[] = [];
  let field = "";
  for (const block of blocks.filter(({ text }) => !isNothing(text))) {
    const { key, value } = readLabel(block.kind === "fence" ? "" : block.text);
    const isField = /^(?:goal|files(?:inscope)?|scope|verify(?:by|with)?|notes?)$/.test(key);
    // Where pieces are list items and not headings, each outermost item that is no field starts one.
    const opens = !isField && (block.kind === "heading" || (block.kind === "item" && block.depth === 0));
    if (opens || remaining.length === 0 || (key === "goal" && remaining.at(-1)!.verify)) {
      remaining.push({ title: clipped(isField ? value : block.text), files: [], verify: "", notes: [] });
    }
    field = isField ? key : opens ? "" : field;
    const work = remaining.at(-1)!;
    const text = (isField ? value : block.text).trim();
    if (opens || isNothing(text)) continue;
    if (/^(?:files|scope)/.test(field)) work.files.push(...readScopeLine(text, false).paths.map(allowedBy));
    if (field.startsWith("verify")) work.verify ||= commandsInText(`Verify by: ${clipped(text)}`)[0] ?? "";
    if (work.notes.length < MAX_ITEMS) work.notes.push(clipped(block.text));
  }
  return remaining;
}

function isNothing(text: string): boolean {
  return /^\W*(?:none|n\/a|nothing)\W*$/i.test(clipped(text)) || isPlaceholder(clipped(text));
}

function clipped(text: string): string {
  return text.slice(0, MAX_ITEM_CHARACTERS).replace(/\s+/g, " ").trim().toWellFormed();
}

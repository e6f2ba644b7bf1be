// The sections that tooling adds to the end of a plan, and what they mean to its next worker.
import type { Block, Markdown } from "../../base/markdown.ts";
import { readSections, type Section } from "../../base/sections.ts";

/** All that is needed of a plan, which reads its own sections with the help of this file. */
type Noted = { markdown: Markdown };

/** The first title of each is the one that is written. */
export const NOTE_TITLES = {
  parked: ["Parked"],
  released: ["Released", "Answer"],
  review: ["Review notes"],
  /** A check that the merged tree failed, which the plan must pass from now on. */
  mergeCheck: ["Must pass when merged"],
  returned: ["Returned"],
  startedOver: ["Started over"],
  handoff: ["Handoff"],
  /** In a plan that was converted: the items of its source that it does not do, and then all of them. */
  leftOut: ["Left out"],
  source: ["Source items"],
} as const;
export type NoteName = keyof typeof NOTE_TITLES;

export interface Note {
  name: NoteName;
  text: string;
}

const TITLES = new Set<string>(Object.values(NOTE_TITLES).flat());

export function opensNote({ kind, text }: Block): boolean {
  return kind === "heading" && TITLES.has(text);
}

/** The notes of these kinds, oldest first. */
export function notesOf(plan: Noted, ...names: NoteName[]): Section<NoteName>[] {
  return readSections<NoteName>(plan.markdown, NOTE_TITLES).filter(({ name }) => names.includes(name));
}

/** The latest review's notes, while they are a task of their own. Once the branch starts over, each step has them. */
export function openReview(plan: Noted): { text: string; round: number } | undefined {
  const notes = notesOf(plan, "review", "startedOver");
  const last = notes.at(-1);
  if (last?.name !== "review" || !last.text) return undefined;
  return { text: last.text, round: notes.filter(({ name }) => name === "review").length };
}

/** What people have said since the plan was written, for its executors: answers, each after its question. */
export function saidSince(plan: Noted): string {
  const notes = notesOf(plan, "parked", "released", "review", "startedOver");
  const restart = notes.findLastIndex(({ name }) => name === "startedOver");
  return notes.flatMap(({ name, text, blocks }, index) => {
    if (name === "released") return `A note on the plan:\n${text}`;
    if (name === "review" && index < restart) return `A reviewer said of an earlier try, which is gone:\n${text}`;
    // The answer may be typed right under the question.
    const isAnswered = blocks.length > 1 || notes[index + 1]?.name === "released";
    return name === "parked" && isAnswered ? `The work stopped earlier:\n${text}` : [];
  }).join("\n\n");
}

/** Why a parked plan is parked, in its note's words. */
export function whyParked(plan: Noted): string | undefined {
  const last = notesOf(plan, "parked", "released").at(-1);
  return last?.name === "parked" ? last.blocks[0]?.text : undefined;
}

// A converted plan keeps its source's items, and cites each as "[item 3]". So a lost task is found from the plan
// alone, also after a person has edited it, and a step's executor reads the source's own words.
import { fenced } from "../../base/fenced.ts";
import type { Block } from "../../base/markdown.ts";
import { NOTE_TITLES, notesOf } from "./notes.ts";
import { partsOf, type Plan } from "./plan.ts";
import type { SourceItem } from "./source-items.ts";
import { type Step, stepsOf } from "./steps.ts";

export interface Coverage {
  /** The items that the plan says it leaves out, each with the line that says so. */
  leftOut: (SourceItem & { reason: string })[];
  /** The items that it says nothing of. */
  lost: SourceItem[];
}

/** "[item 3]", "(Items 3, 5-7 and 9)" */
const CITATION = /[[(]items? ((?:[\d ,&–-]|and|items?){1,1000})[\])]/gi;
const LABEL = /^Item (\d+), line (\d+)/;

/** The section that ends a converted plan. */
export function sourceSection(path: string, items: SourceItem[]): string {
  const entries = items.map(({ number, line, text }) => `Item ${number}, line ${line}:\n${fenced(text, "text")}`);
  return [`## ${NOTE_TITLES.source[0]}`, `From ${JSON.stringify(path)}.`, ...entries].join("\n\n") + "\n";
}

export function coverageOf(plan: Plan): Coverage {
  const items = itemsIn(plan);
  if (items.length === 0) return { leftOut: [], lost: [] };
  const done = partsOf(plan, "doneWhen").flatMap(({ blocks }) => blocks);
  const inWork = citedIn([...stepsOf(plan).flatMap(({ blocks }) => blocks), ...done]);
  const excuses = notesOf(plan, "leftOut").flatMap(({ blocks }) => blocks)
    .map((block) => ({ cites: citedIn([block]), reason: block.text.replace(CITATION, "").replace(/^\W+/, "") }));

  const coverage: Coverage = { leftOut: [], lost: [] };
  for (const item of items.filter((item) => !inWork(item))) {
    const excuse = excuses.find(({ cites }) => cites(item));
    if (excuse) coverage.leftOut.push({ ...item, reason: excuse.reason });
    else coverage.lost.push(item);
  }
  return coverage;
}

/** The source's words for the items that a step cites, or "". */
export function sourceOfStep(plan: Plan, step: Step): string {
  return itemsIn(plan).filter(citedIn(step.blocks)).map(({ text }) => text).join("\n\n");
}

/** An item's number, and its start on one line. */
export function briefly({ number, text }: SourceItem): string {
  return `[item ${number}] ${text.replace(/\s+/g, " ").trim().replace(/(?<=^.{70}).+/u, "…")}`;
}

/** Each plan is read once, however many steps it has. */
const known = new WeakMap<Plan, SourceItem[]>();

function itemsIn(plan: Plan): SourceItem[] {
  const items = known.get(plan) ??
    notesOf(plan, "source").flatMap(({ blocks }) =>
      blocks.flatMap(({ kind, text }, index) => {
        const [, number, line] = kind === "fence" && LABEL.exec(blocks[index - 1]?.text ?? "") || [];
        return number ? [{ number: Number(number), line: Number(line), text: text.trimEnd() }] : [];
      })
    );
  known.set(plan, items);
  return items;
}

function citedIn(blocks: Block[]): (item: SourceItem) => boolean {
  const lists = blocks.flatMap(({ text }) => [...text.matchAll(CITATION)].map(([, list]) => list!));
  const ranges = [...lists.join(",").matchAll(/(\d+)(?: *[-–] *(\d+))?/g)]
    .map(([, from, to = from]) => ({ from: Number(from), to: Number(to) }));
  return ({ number }) => ranges.some(({ from, to }) => from <= number && number <= to);
}

// A plan. As with a spec, its parts are read on demand (see headers.ts and steps.ts).
import { AnchorError } from "../../base/errors.ts";
import { type Markdown, readMarkdown } from "../../base/markdown.ts";
import { readSections, type Section } from "../../base/sections.ts";
import { normalizeText } from "../../base/text.ts";
import { isPlaceholder } from "../../rules/spec/spec.ts";
import { opensNote } from "./notes.ts";

const TITLES = {
  goal: ["Goal", "Goals", "Objective"],
  context: ["Context", "Background"],
  steps: ["Steps", "Tasks", "Implementation steps"],
  doneWhen: ["Done when", "Definition of done"],
} as const;
type PlanPart = keyof typeof TITLES;

export interface Plan {
  /** What messages call it, such as its path. */
  name: string;
  /** With `\n` line endings and no byte order mark. */
  text: string;
  title: string | undefined;
  markdown: Markdown;
  sections: Section<PlanPart>[];
}

export const MAX_PLAN_BYTES = 1_000_000;

export function readPlan(source: string, name = "the plan"): Plan {
  if (source.length > MAX_PLAN_BYTES) throw new AnchorError(`${name} is over 1 MB. Split it into smaller plans.`);
  if (source.includes("\0")) throw new AnchorError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  const text = normalizeText(source);
  const markdown = readMarkdown(text);
  const sections = readSections(markdown, TITLES).map((section) => beforeNotes(withinItsStep(section, markdown)));
  const heading = markdown.blocks.find(({ kind }) => kind === "heading");
  const isTitle = heading && heading.line < (sections[0]?.line ?? Infinity);
  const title = isTitle ? heading.text.replace(/^plan\s*:\s*/i, "") : undefined;
  return { name, text, title: title && isFilledIn(title) ? title : undefined, markdown, sections };
}

/** An indented "Done when:" belongs to a step of a list, and so ends where the next step starts. */
function withinItsStep(section: Section<PlanPart>, { lines }: Markdown): Section<PlanPart> {
  const indentOf = (line: number): number => lines[line - 1]?.search(/\S/) ?? 0;
  const indent = indentOf(section.line);
  if (indent < 2 || lines[section.line - 1]?.[indent] === "#") return section;
  // After an item, its siblings are outside it. After a plain line, a list at the same indent is its own.
  const inside = /[-+]|\* /.test(lines[section.line - 1]!.slice(indent, indent + 2)) ? indent + 1 : indent;
  const end = section.blocks.findIndex(({ kind, line }) => kind === "item" && indentOf(line) < inside);
  return end < 0 ? section : { ...section, blocks: section.blocks.slice(0, end) };
}

/** Under "# Done when", a note would be a subsection, and its fence a command. */
function beforeNotes(section: Section<PlanPart>): Section<PlanPart> {
  const end = section.blocks.findIndex(opensNote);
  return end < 0 ? section : { ...section, blocks: section.blocks.slice(0, end) };
}

export function partsOf(plan: Plan, part: PlanPart): Section<PlanPart>[] {
  return plan.sections.filter(({ name }) => name === part);
}

export function partOf(plan: Plan, part: PlanPart): Section<PlanPart> | undefined {
  return plan.sections.find(({ name }) => name === part);
}

/** A part's source without its comments, or "" when nobody has filled it in. */
export function textOf(plan: Plan, part: PlanPart): string {
  const section = partOf(plan, part);
  return section?.blocks.some(({ text }) => isFilledIn(text)) ? section.text : "";
}

/**
 * Whether the text is more than a placeholder. In a plan, text that is all punctuation, such as the glob `**`, is no
 * placeholder.
 */
export function isFilledIn(text: string): boolean {
  return /[<a-z]/i.test(text) ? !isPlaceholder(text) : text.trim() !== "";
}

/** "human", "a person (Ada)", "manual", "@ada", "me" */
const PERSON = /\b(?:humans?|person|operator|manual(?:ly)?|by hand)\b|^\W*(?:@\w+|me|you|user|owner|maintainer)\W*$/i;

/** Whether a text that should name a tier or a model names a person. */
export function namesPerson(text: string): boolean {
  return PERSON.test(text);
}

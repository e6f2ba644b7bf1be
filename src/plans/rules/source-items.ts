// Cuts someone else's plan into numbered items, so that a conversion can be held to all of it. No guess is made at
// which parts are tasks: every line is in one item, in a ticked task, or a heading above others.
import { type Block, BOLD_LEVEL, isTableHeader, type Markdown } from "../../base/markdown.ts";

export interface SourceItem {
  /** From 1, in the order of the source. */
  number: number;
  line: number;
  /** Its lines, as they were written. */
  text: string;
}

export interface SourceItems {
  items: SourceItem[];
  /** How many boxes are ticked, and how many are not. */
  boxes: { ticked: number; open: number };
}

interface Part {
  blocks: Block[];
  isTicked: boolean;
}

/** "[ ] Add the model", "2. [x] Add the model" */
const HEADING_BOX = /^(?:[\d.]+ +)?\[([ xX])\]/;

export function sourceItemsOf(markdown: Markdown): SourceItems {
  const { blocks, lines } = markdown;
  const ticks = blocks.map(tickOf).filter((tick) => tick !== undefined);
  const sections = sectionsIn(blocks);
  const parts = sections.flatMap((section, index) => {
    const [first] = section;
    const next = sections[index + 1]?.[0];
    const isOnlyTitle = section.length === 1 && levelOf(first) < levelOf(next) && tickOf(first!) === undefined;
    return isOnlyTitle ? [] : partsOf(markdown, section, ticks.length > 0);
  });

  const ends = new Map(blocks.map((block, index) => [block, (blocks[index + 1]?.line ?? lines.length + 1) - 1]));
  const textOf = (block: Block): string => lines.slice(block.line - 1, ends.get(block)).join("\n");
  const items = parts.filter(({ isTicked }) => !isTicked).map(({ blocks }, index) => ({
    number: index + 1,
    line: blocks[0]!.line,
    text: blocks.map(textOf).join("\n").trimEnd(),
  }));
  const ticked = ticks.filter(Boolean).length;
  return { items, boxes: { ticked, open: ticks.length - ticked } };
}

/** Each is a heading and what follows it. A bold line is a heading only if it is numbered, as "**Step 2**" is. */
function sectionsIn(blocks: Block[]): Block[][] {
  const sections: Block[][] = [];
  for (const block of blocks) {
    const opens = block.kind === "heading" && (block.level < BOLD_LEVEL || /\d/.test(block.text));
    if (opens || sections.length === 0) sections.push([block]);
    else sections.at(-1)!.push(block);
  }
  return sections;
}

/** A section's tasks, each with what is indented under it, after one part for all the rest. */
function partsOf(markdown: Markdown, section: Block[], sourceHasBoxes: boolean): Part[] {
  const { lines } = markdown;
  const indentOf = ({ line }: Block): number => lines[line - 1]!.search(/\S/);
  // Where nothing has a box, a plain list or a table is how tasks are written.
  const isPlainList = !sourceHasBoxes &&
    section.every((block) => block.kind !== "text" || indentOf(block) > 0 || block.text.endsWith(":"));
  const isTask = (block: Block): boolean => {
    if (block.kind === "row") return isPlainList && !isTableHeader(markdown, block);
    return block.kind === "item" && (isPlainList || /^\s*\d/.test(lines[block.line - 1]!));
  };

  const title = section[0]!.kind === "heading" ? section[0] : undefined;
  const rest: Part = { blocks: [], isTicked: title !== undefined && tickOf(title) === true };
  const tasks: Part[] = [];
  let parents: Part[] = [];
  for (const block of section) {
    parents = parents.filter(({ blocks: [first] }) => indentOf(first!) < indentOf(block));
    const tick = block.kind === "item" ? block.checked : undefined;
    if (tick !== undefined || (parents.length === 0 && isTask(block))) {
      const task = { blocks: [block], isTicked: tick ?? rest.isTicked };
      tasks.push(task);
      parents.push(task);
    } else (parents.at(-1) ?? rest).blocks.push(block);
  }
  const isOnlyTitle = rest.blocks.every((block) => block === title && tickOf(block) === undefined);
  return tasks.length > 0 && isOnlyTitle ? tasks : [rest, ...tasks];
}

/** Whether a block's box is ticked. Undefined if it has none. */
function tickOf(block: Block): boolean | undefined {
  if (block.kind === "item") return block.checked;
  const mark = block.kind === "heading" ? HEADING_BOX.exec(block.text)?.[1] : undefined;
  return mark === undefined ? undefined : mark !== " ";
}

/** How deep a heading is. NaN for anything else, which is neither above nor below one. */
function levelOf(block: Block | undefined): number {
  return block?.kind === "heading" ? block.level : NaN;
}

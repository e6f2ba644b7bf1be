// A critic's verdict. In doubt there is none, and that is never an acceptance.
import { type Block, readReply } from "../base/markdown.ts";
import { readSections } from "../base/sections.ts";

export type CriticVerdict = "ACCEPT" | "REVISE" | "ESCALATE";

const TITLES = { verdict: ["Verdict", "Final verdict", "Overall verdict", "My verdict"] };
/** "**ACCEPT**", "Verdict: revise", "Accepted." */
const LEADING = /^[^\p{L}~]*(?:verdict\P{L}+)?(accept|revise|escalate)(?:e?d)?(?![\p{L}?]|-\p{L})/iu;
/** What takes an acceptance back: "if the test is added", "with changes", "but it needs a test first". */
const CONDITION =
  /^\W*(?:if|only|once|after|unless|provided|when|is not|cannot|would|or|pending|subject to|assuming|conditional\w*|contingent|no\W*$|with (?:\w+ )?(?:changes|conditions|fixes|revisions)|but\b.*\b(?:must|first|before|needs?))\b/i;

export function readVerdict(reply: string): CriticVerdict | undefined {
  const markdown = readReply(reply);
  const section = readSections(markdown, TITLES).at(-1);
  const blocks = markdown.blocks.filter((block) =>
    (block.kind !== "fence" || (section && isLoneVerdict(block))) && !(block.kind === "item" && block.checked === false)
  );
  // `**ACCEPT**` or `## ACCEPT` under the title reads as a heading, which may end the section.
  const [first, ...others] = section
    ? [
      ...section.blocks.filter(({ line }) => line === section.line),
      ...blocks.filter(({ line }) => line > section.line),
    ]
    : [blocks[0], blocks.at(-1)].filter(isShouted);
  const verdict = first && verdictIn(first.text);
  return others.filter(isShouted).every(({ text }) => verdictIn(text) === verdict) ? verdict : undefined;
}

/** A fence around nothing but the word is a small model's emphasis, and no quotation. */
function isLoneVerdict({ text }: Block): boolean {
  return /^\s*(?:ACCEPT|REVISE|ESCALATE)\s*$/.test(text);
}

/** Whether a line gives a verdict in capitals: "**ACCEPT**", "Overall: REVISE". */
function isShouted(block: Block | undefined): block is Block {
  return /^\P{L}{0,20}(?:ACCEPT|REVISE|ESCALATE|REJECT)|: \**(?:REVISE|ESCALATE)[*.]*$/u.test(block?.text ?? "");
}

function verdictIn(line: string): CriticVerdict | undefined {
  const [lead = "", word] = LEADING.exec(line.slice(0, 500)) ?? [];
  const rest = line.slice(lead.length, 500);
  const verdict = word?.toUpperCase() as CriticVerdict | undefined;
  // "Accepted inputs are not checked" is a finding.
  const opensSentence = word !== verdict && /^ \p{L}/u.test(rest);
  const isHedged = opensSentence || CONDITION.test(rest) || /\b(?:REVISE|ESCALATE)\b/.test(rest);
  return verdict === "ACCEPT" && isHedged ? undefined : verdict;
}

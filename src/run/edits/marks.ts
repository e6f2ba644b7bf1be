// The lines that give a reply its structure.

export const SEARCH_MARK = /^\s*(?:<{4,9}|-{5,9}) ?(?:SEARCH|ORIGINAL|FIND)\b/i;
export const DIVIDER = /^\s*={5,9}\s*$/;
export const REPLACE_MARK = /^\s*(?:>{4,9}|\+{5,9}) ?(?:REPLACE|UPDATED)\b/i;
/** Its groups are the indentation, the fence itself, and what follows it. */
export const FENCE = /^([ \t]*)(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;
/** The first two of the footer's three headings. */
export const RESULT_HEADING = /^[#*\s]{1,9}result[*:\s]{0,9}$/i;
export const VERIFY_HEADING = /^[#*\s]{0,9}how to verify\b/i;

/** Whether the first and the last of these lines are fences. */
export function isFenced(lines: string[]): boolean {
  return lines.length > 1 && FENCE.test(lines[0]!) && FENCE.test(lines.at(-1)!);
}

// Code that a model left out. Written to a file, it would delete the part that it stands for.
import { EditFault } from "./hunks.ts";
import { isDocument } from "./labels.ts";
import { filled } from "./lines.ts";

const COMMENT = /^(?:\/\/+|#+|--|;+|\{?\/\*+|<!--|\*|[[(](?!\.{3}\w))\s*/;
const DOTS = /^(?:\.{3}|…)|(?:\.{3}|…)\W*$/;
const CODE = "code|file|functions?|methods?|class(?:es)?|implementation|imports?|tests?|contents?|logic|lines|module";
/** "rest of the code here", "existing imports unchanged", "omitted for brevity" */
const STANDS_FOR_CODE = new RegExp(
  `^\\W*(?:the |your |all |keep )*(?:(?:rest|remainder) of (?:\\w+ ){0,2}(?:${CODE})` +
    `|(?:existing|previous|original|remaining|other|unchanged) (?:\\w+ )?(?:${CODE}))` +
    "(?:\\W*$|.{0,30}\\b(?:here|unchanged|same|as before|as is|omitted))" +
    "|\\b(?:omitted|truncated|skipped) for brevity|^\\W*(?:same as (?:before|above)|(?:rest |everything else )?(?:remains? |is )?unchanged)\\W*$",
  "i",
);
/** "... other methods", "... and so on" */
const HINTS_AT_CODE = /\b(?:rest|existing|previous|remaining|unchanged|same|other|more|omitted|etc|so on)\b/i;
const FOREIGN_HINT = /不变|省略|其余|其他|现有|原有|без изменений|остальн/i;
/** Too common in real comments to count anywhere but in the place of lines that are gone. */
const SAYS_UNCHANGED = new RegExp(
  `\\b(?:unchanged|the same|as is|as before|no changes?|snip|omitted|truncated|the rest)\\b|${FOREIGN_HINT.source}`,
  "i",
);
/** What tools and models put where they cut a text: "...[truncated]", "<snip>", "[120 more lines]" */
const CUT_MARK = new RegExp(
  "(?:(?:^|\\.{3} ?|… ?)[[(<]|^(?:\\.{3}|…) )(?:\\.{3}|…)? ?(?:[\\w,-]+ ){0,3}" +
    "(?:truncated|omitted|elided|snipped|not shown|more lines)(?: [\\w,-]+){0,4} ?(?:\\.{3}|…)?[\\])>]? ?(?:\\.{3}|…)?$",
  "i",
);
/** "...", but not "...rest" */
const ONLY_DOTS = /^(?:\.{3}|…)[^\p{L}\d_[({]*$/u;
const MAX_REMARK = 200;
/** Below this, a rewrite that halves a file is as likely as a fragment of it. */
const SMALL_FILE_LINES = 10;

/** The places in `after` of the new lines that stand in for code. */
export function findElisions(before: string[], after: string[], path: string): number[] {
  const [oldLines, newLines] = [filled(before), filled(after)];
  const [old, now] = [new Set(oldLines), new Set(newLines)];
  const hasShrunk = now.size <= old.size;
  const gapEnds = linesAfterGaps(oldLines, now);
  const isElision = (line: string, index: number): boolean => {
    if (old.has(line)) return false;
    const fillsGap = gapEnds.has(newLines[index + 1]);
    // It may end a line that was cut short.
    if (CUT_MARK.test(line.slice(-MAX_REMARK)) && (fillsGap || /\.{3}|…/.test(line.slice(-MAX_REMARK)))) return true;
    if (line.length > MAX_REMARK) return false;
    const text = line.replace(COMMENT, "");
    if (ONLY_DOTS.test(text)) {
      // A document may be getting an example that has such a comment.
      if (text !== line && !isDocument(path)) return old.size > 0;
      // A bare `...` is also Python, for the body of something new.
      const previous = newLines[index - 1] ?? "";
      return !(previous.endsWith(":") && !old.has(previous) && !fillsGap) && (hasShrunk || fillsGap);
    }
    const isRemark = text !== line || /^(?:\.{3} |…|<[^>]*>$)/.test(line);
    if (!isRemark) return false;
    return (fillsGap && (DOTS.test(text) || SAYS_UNCHANGED.test(text))) || standsForCode(text);
  };
  const places = [...after.keys()].filter((place) => after[place]!.trim());
  return places.filter((_, index) => isElision(newLines[index]!, index));
}

/** Whether a line of a search only says that lines are skipped. */
export function isGap(line: string): boolean {
  const trimmed = line.trim();
  const text = trimmed.replace(COMMENT, "");
  const isRemark = text !== trimmed || /^(?:\.{3} |…)/.test(trimmed);
  return line.length <= MAX_REMARK &&
    (ONLY_DOTS.test(text) || CUT_MARK.test(text) || (isRemark && standsForCode(text)));
}

export function elisionFault(path: string, line: string): EditFault {
  const words = line.trim().slice(-MAX_REMARK).toWellFormed();
  return new EditFault(`The code for ${path} leaves something out, at "${words}". Write every line.`);
}

function standsForCode(remark: string): boolean {
  return STANDS_FOR_CODE.test(remark) ||
    (DOTS.test(remark) && (HINTS_AT_CODE.test(remark) || FOREIGN_HINT.test(remark)));
}

/** The lines just above which several others are gone. Undefined stands for the end of the file. */
function linesAfterGaps(lines: string[], kept: ReadonlySet<string>): Set<string | undefined> {
  const followsGap = (index: number): boolean =>
    lines.slice(Math.max(0, index - 4), index).filter((line) => !kept.has(line)).length >= 2;
  return new Set([...lines, undefined].filter((_, index) => followsGap(index)));
}

/** Whether `after` is just the part of a file that changed. Lines that moved to another file, `elsewhere`, are not lost. */
export function isFragment(before: string[], after: string[], elsewhere: ReadonlySet<string>): boolean {
  const old = filled(before);
  const lost = old.filter((line) => !elsewhere.has(line));
  return old.length >= SMALL_FILE_LINES && filled(after).length < old.length / 2 && lost.length > old.length / 3;
}

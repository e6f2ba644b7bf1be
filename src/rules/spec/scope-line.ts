// Reads one line under "Files in scope". A line that could mean two things is an error, never the wider reading.
import { AnchorError } from "../../base/errors.ts";
import { expandEntry } from "./scope.ts";
import { forbidsItsPath, limitsPaths, type Permission, permissionOf, singlesOut } from "./scope-words.ts";

export interface ScopeLine {
  paths: string[];
  /** Undefined where the line leaves that to the label above it. A line with a permission and no path is a label. */
  permission?: Permission;
}

const MAX_LINE = 4000;
/** Chinese and Japanese punctuation brings its own spacing. */
const ASCII_MARKS: Record<string, string> = {
  "\u00A0": " ",
  "：": ": ",
  "，": ", ",
  "、": ", ",
  "；": "; ",
  "（": " (",
  "）": ")",
  "。": ".",
};
/** Most lines are just this, and compiling the patterns below takes longer than the rest of the gate's reading. */
const PLAIN_PATH = /^(?!n\/a$)(?:\w[\w.-]*\/[\w./*-]*|[\w*][\w-]*\.\w+)(?<![^./]\.)$/i;
/** A path that is set apart: `a.ts`, "a.ts", [a.ts](link), **a.ts** or !`a.ts`. */
const PATH =
  /^(?:\*\*(?=`))?(!?)(?:`([^`]+)`|"([^"]+)"|“([^”]+)”|'([^']+)'|\[`?([^[\]`]+)`?\]\([^()\s]+\)|\*\*([^*/\s][^*]*)\*\*(?=[\s,:;]|$))(?:\*\*)?/;
const BARE_PATH = /^(?:\{[^{}]*\}|[^\s,;`—])+/;
/** What follows the file in "a.py#Stack.pop", "a.py#L10-L90" or "a.py::pop". */
const SYMBOL = /(?<=^[^!].*\.\w+)(?:#|::)[^/\s]+$/;
const JOINER = /^(?:\s*[,;]\s*(?:and\s+)?|\s+(?:and|or|&|\+|->|→|=>)\s+|\s+)/;
const NOTE_MARK = /^(?:\s*[:—]|\s+(?:[-–#(←[]|\/\/|<-)|\s\s|\t|\.?$)/;
const LABEL = /^[*_]*([\p{L}' ’-]+?)[*_]*(?::[*_]*\s+|\s+(?=`))/u;
/** A line that names no path: "<path>", "TODO", "none", "(to be decided)". */
const PLACEHOLDER =
  /^(?:`?<[^>]*>(?!.*(?:\w\/|\w\.[a-z]))|TODO\b(?![./])|TBD\b|(?:none|n\/a|nothing|unspecified|\.\.\.|…|-)\.?$|#|\([^/]*\)\.?$|\([^()]*\s.*\)\.?$)/i;

/**
 * Reads a line's paths, and what it says of them. `isProse` is true for a paragraph's line, where a sentence that
 * names no path is only a remark.
 */
export function readScopeLine(source: string, isProse: boolean): ScopeLine {
  const text = plainLine(source);
  if (text.length > MAX_LINE) throw new AnchorError(`The line is over ${MAX_LINE} characters. Put one path on a line.`);
  if (PLAIN_PATH.test(text)) return { paths: [entryOf(text)] };
  if (!text || PLACEHOLDER.test(text)) return { paths: [] };
  if (isLabel(text, isProse)) return { paths: [], permission: permissionOf(text) };

  const [lead = "", label] = LABEL.exec(text) ?? [];
  const labelled = label && startsWithPath(text.slice(lead.length)) && !/^\w+file$/i.test(label);
  const permission = labelled ? permissionOf(label) : undefined;
  const { paths, note, quoted } = leadingPaths(labelled ? text.slice(lead.length) : text);
  const isMarked = NOTE_MARK.test(note);

  if (permission === "mentions" || (!quoted && /^(?:note|nb|important|warning)$/i.test(paths[0] ?? ""))) {
    return { paths: [] };
  }
  if (!quoted && !isMarked && isProse && !namesPath(text)) {
    const introduces = /\b(?:these|following|below)\b|[^.!]$/i.test(text) && permissionOf(text) === "forbids";
    return { paths: [], permission: introduces ? "forbids" : undefined };
  }
  if (forbidsItsPath(note) && (quoted || looksLikePath(paths[0] ?? ""))) {
    return { paths: paths.map(entryOf), permission: "forbids" };
  }
  const isLimited = limitsPaths(note, isMarked) || singlesOut(paths, note, isMarked);
  if (permission === "unclear" || paths.length === 0 || (!quoted && !isMarked) || isLimited) {
    throw new AnchorError(
      `Cannot tell which files "${text}" allows. Put one path on the line, in backticks, with any note after " - ". ` +
        'Give each exception a line that starts with "!".',
    );
  }
  return { paths: paths.map(entryOf), permission };
}

/** Allowing `FILE#SYMBOL` allows its file. Forbidding one is a remark on the work, and closes no file. */
export function allowedBy(entry: string): string {
  return entry.replace(SYMBOL, "");
}

/** The paths that open a line of prose, if all that follows them is a note that is set apart. */
export function pathsOpening(source: string): { paths: string[]; hasNote: boolean } {
  const { paths, note } = leadingPaths(plainLine(source).slice(0, MAX_LINE));
  return { paths: NOTE_MARK.test(note) ? paths.filter(looksLikePath) : [], hasNote: /\p{L}/u.test(note) };
}

function plainLine(source: string): string {
  return source.split("\n").map((line) => line.trim()).join("  ")
    .replace(/`[^`]*`|[\u00A0：，、；（）。]/g, (mark) => ASCII_MARKS[mark] ?? mark).trim();
}

/**
 * Whether a line only introduces the paths under it. With no colon, a few words are a label and so is "Read-only", but
 * not "Makefile" or a wrapped sentence's first line.
 */
function isLabel(text: string, isProse: boolean): boolean {
  if (/:[*_]*$/.test(text)) return !namesPath(text);
  if (!isProse) return false;
  if (/^[A-Z][a-z-]+$/.test(text)) return ["forbids", "mentions"].includes(permissionOf(text));
  return /^[\p{L}'’-]+(?: \p{L}[\p{L}'’-]*){1,4}$|^\p{Lo}+$/u.test(text);
}

export function startsWithPath(text: string): boolean {
  return PATH.test(text) || looksLikePath(BARE_PATH.exec(text)?.[0] ?? "");
}

function namesPath(text: string): boolean {
  return text.split(/\s+/).some((word) => looksLikePath(word.replace(/^[*_]+(?=\p{L})|[*_:]+$/gu, "")));
}

function looksLikePath(word: string): boolean {
  return /[/\\*]|\.[\p{L}\d{]/u.test(word) && !/^(?:e\.g|i\.e|and\/or)/i.test(word);
}

function leadingPaths(text: string): { paths: string[]; note: string; quoted: boolean } {
  const quoted = PATH.test(text);
  // "docs/User Guide.md" is one path; "src/a.ts the parser" and "Update src/a.ts" are not.
  const spaced = quoted
    ? undefined
    : /^[^\s,;:]*\/[^\s.,;:/*]+(?: [^\s.,;:(–—-][^\s.,;:]*)+(?:\.\w+|\/)(?=$|[\s:])/.exec(text)?.[0];
  if (spaced) return { paths: [spaced], note: text.slice(spaced.length), quoted };

  const paths: string[] = [];
  let note = text;
  for (let rest = text;;) {
    const marked = PATH.exec(rest);
    const bare = BARE_PATH.exec(rest)?.[0].replace(/(?<=[^./])[.:]$|(?<=\/):$/, "") ?? "";
    if (!marked && !bare) break;
    const path = marked ? marked[1] + marked.slice(2).join("") : bare;
    const after = rest.slice(marked?.[0].length ?? bare.length);
    const isListed = /^\s*,/.test(note) && /^(?:,|$)/.test(after);
    if (paths.length > 0 && !marked && !looksLikePath(path) && !isListed) break;
    paths.push(path);
    note = after;
    const joiner = JOINER.exec(note)?.[0];
    if (
      !joiner || (NOTE_MARK.test(note) && !/[>→]/.test(joiner)) ||
      !(marked || looksLikePath(path) || joiner.includes(","))
    ) break;
    rest = note.slice(joiner.length);
  }
  return { paths, note, quoted };
}

/** Undoes markdown's escapes and Windows' separators, drops a line number, and checks that the entry can be matched. */
function entryOf(path: string): string {
  const isEscaped = path.includes("/") || /^\\|\\_\\_/.test(path);
  const unescaped = isEscaped ? path.replace(/\\([_*[\]()!])/g, "$1") : path;
  const entry = unescaped.replaceAll("\\", "/").trim().replace(/:\d+(?:[-–]\d+)?$/, "");
  if (/^!?(?:[a-z]:\/|~\/|\/$|$)/i.test(entry)) {
    throw new AnchorError(`"${path}" is not a path from the project's root.`);
  }
  expandEntry(entry.replace(/^!/, ""));
  return entry;
}

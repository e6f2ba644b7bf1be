// Applies one search and replacement. The search is read ever more loosely, but must always mean one place.
import { distance } from "fastest-levenshtein";
import { fenced } from "../../base/fenced.ts";
import { elisionFault, findElisions, isGap } from "./elision.ts";
import { type Edit, EditFault, isShown } from "./hunks.ts";
import { blockEnd, indentOf, inStyleOf } from "./indentation.ts";
import { filled, type Line, occurrences, pairUp, textsOf, withoutBlankEnds } from "./lines.ts";

type Search = Extract<Edit, { kind: "replace" }>;

/** The lines from `start` up to `end`. */
interface Place {
  start: number;
  end: number;
}

/** A number that a model copied or made up in front of a line: "12 | ", "12: " */
const LINE_NUMBER = /^ *\d+ ?(?:[|:→] ?|\t)/;
/** A string, a word, or any one character. */
const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\w+|[^]/g;
const MAX_QUOTED_LINES = 12;
const MAX_QUOTED_WIDTH = 200;

export function replace(lines: Line[], edit: Search): Line[] {
  const { path, search, replacement } = edit;
  if (filled(search).length === 0) {
    throw new EditFault(`A SEARCH for ${path} is empty. Copy the lines next to the change.`);
  }
  const texts = textsOf(lines);
  const place = only(placesOf(texts, search), lines, edit);
  if (place) return replaceAt(lines, place, edit);

  if (search.every((line) => LINE_NUMBER.test(line) || !line.trim())) {
    const unnumbered = (code: string[]): string[] => code.map((line) => line.replace(LINE_NUMBER, ""));
    const bare = { ...edit, search: unnumbered(search), replacement: unnumbered(replacement) };
    if (placesOf(texts, bare.search).length > 0) return replace(lines, bare);
  }
  const result = search.some(isGap) ? replaceAroundGaps(lines, edit) : replaceInLine(lines, edit);
  if (result) return result;
  if (isApplied(texts, edit)) return lines;
  throw new EditFault(`This SEARCH is not in ${path}:\n${quoted(search)}\n${nearest(texts, search)}`);
}

/** Where a search matches: as written, else whatever its indentation and blank lines, else whatever its quotes too. */
function placesOf(texts: string[], search: string[]): Place[] {
  const trimmed = (lines: string[]): string[] => lines.map((line) => line.trimEnd());
  const exact = occurrences(trimmed(texts), trimmed(search));
  if (exact.length > 0) return exact.map((start) => ({ start, end: start + search.length }));

  const indexes = [...texts.keys()].filter((index) => texts[index]!.trim());
  const [there, sought] = [filled(texts), filled(search)];
  const loose = occurrences(there, sought);
  return (loose.length > 0 ? loose : occurrences(there.map(folded), sought.map(folded)))
    .map((first) => ({ start: indexes[first]!, end: indexes[first + sought.length - 1]! + 1 }));
}

/** A line without what models retype wrongly: the kind of quote or dash, spacing, and how an accent is composed. */
function folded(line: string): string {
  return line.normalize().replace(/['`‘’“”]/g, '"').replace(/[–—]/g, "-").replace(/[\s\u200B]+/g, "");
}

/**
 * The one place that is meant: of several, the only one that the model was shown, or the one at the line that it gave.
 * A line that is merely near does not count, as models miscount.
 */
function only(places: Place[], lines: Line[], { path, search, startLine, shown }: Search): Place | undefined {
  if (places.length < 2) return places[0];
  const numbers = places.map(({ start }) => lines[start]!.number);
  if (startLine !== undefined && numbers.includes(startLine)) return places[numbers.indexOf(startLine)];
  const [seen, another] = places.filter((_, index) => isShown(shown, numbers[index], numbers[index]));
  if (seen && !another) return seen;
  const some = [...new Set(places.map(({ start }) => start + 1))].slice(0, 5).join(", ");
  throw new EditFault(
    `This SEARCH matches ${path} in several places (lines ${some}). Add lines around it:\n${quoted(search)}`,
  );
}

/** A line that the replacement repeats from the search stays as the file has it, however the model retyped it. */
function replaceAt(lines: Line[], { start, end }: Place, edit: Search): Line[] {
  const [elision] = findElisions(edit.search, edit.replacement, edit.path);
  if (elision !== undefined) throw elisionFault(edit.path, edit.replacement[elision]!);
  const found = lines.slice(start, end);
  const hasSameEnds = [0, -1].every((side) => !edit.search.at(side)!.trim() === !found.at(side)!.text.trim());
  const [search, replacement] = [edit.search, edit.replacement].map((code) =>
    hasSameEnds ? code : withoutBlankEnds(code)
  ) as [string[], string[]];

  const copied = copiedLines(search, found);
  const fitted = reindented(textsOf(lines), { ...edit, search, replacement }, textsOf(found));
  const revised = pairUp(search, replacement).flatMap(({ index, isSame }, place): Line[] => {
    const old = index === undefined ? [] : copied[index]!;
    if (isSame) return old;
    const { text = "", end } = old.at(-1) ?? {};
    return [...old.slice(0, -1), { text: respelled(fitted[place]!, search[index ?? -1] ?? "", text), end }];
  });
  return [...lines.slice(0, start), ...revised, ...lines.slice(end)];
}

/** The lines of the file that each line of the search stands for: itself, after any blank ones that the search lacks. */
function copiedLines(search: string[], found: Line[]): Line[][] {
  let next = 0;
  return search.map((line) => {
    const first = next;
    if (!line.trim()) return found[next]?.text.trim() === "" ? [found[next++]!] : [];
    while (!found[next]!.text.trim()) next++;
    return found.slice(first, ++next);
  });
}

/** Gives each line the indentation that the file has where the search had that line's. */
function reindented(file: string[], { path, search, replacement }: Search, found: string[]): string[] {
  const indents = (lines: string[]): string[] => lines.filter((line) => line.trim()).map(indentOf);
  const isOnlyIndented = filled(search).join("\n") === filled(replacement).join("\n");
  if (isOnlyIndented && indents(search).join() === indents(found).join()) return replacement;

  const styled = inStyleOf(file, [...search, ...replacement], path);
  const code = styled.slice(search.length);
  const [theirs, ours] = [indents(styled.slice(0, search.length)), indents(found)];
  // Only the search lost its indentation.
  if (theirs[0] !== ours[0] && indents(code)[0] === ours[0]) return code;
  const actual = new Map(theirs.map((indent, index) => [indent, ours[index]!] as const).reverse());
  const deepestFirst = [...actual.keys()].sort((a, b) => b.length - a.length);
  const outermost = deepestFirst.at(-1)!;
  return code.map((line) => {
    if (!line.trim()) return line;
    const known = deepestFirst.find((indent) => line.startsWith(indent));
    if (known !== undefined) return actual.get(known) + line.slice(known.length);
    const isShallower = outermost.startsWith(indentOf(line)) && actual.get(outermost) !== outermost;
    return isShallower ? actual.get(outermost)!.slice(0, indentOf(line).length - outermost.length) + line.trim() : line;
  });
}

/** Puts the file's own quotes and dashes back into the parts of a changed line that the model only retyped. */
function respelled(line: string, searched: string, actual: string): string {
  const [retyped, own] = [searched.trim(), actual.trim()];
  if (retyped === own || retyped.length !== own.length) return line;
  const before = [...retyped.matchAll(TOKEN)];
  const after = line.trimStart().match(TOKEN) ?? [];
  const tokens = pairUp(before.map(([token]) => token), after).map(({ index, isSame }, place) => {
    const { index: offset = 0 } = before[index ?? -1] ?? {};
    return isSame ? own.slice(offset, offset + after[place]!.length) : after[place];
  });
  return indentOf(line) + tokens.join("");
}

/** A search for part of one line. It does not match in the middle of a word, as `x = 1` would in `max = 10`. */
function replaceInLine(lines: Line[], edit: Search): Line[] | undefined {
  const [part = "", another] = filled(edit.search);
  if (another || !lines.some(({ text }) => text.includes(part))) return undefined;
  const isCut = (text: string, at: number): boolean => /^\w\w$/.test(text.slice(Math.max(at - 1, 0), at + 1));
  const places: (Place & { at: number })[] = [];
  for (const [start, { text }] of lines.entries()) {
    for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) {
      if (!isCut(text, at) && !isCut(text, at + part.length)) places.push({ start, end: start + 1, at });
    }
  }
  const place = only(places, lines, edit);
  const [hit, second] = places.filter(({ start }) => start === place?.start);
  if (!hit || second) return undefined;
  const { text } = lines[hit.start]!;
  const changed = text.slice(0, hit.at) + edit.replacement.join("\n").trim() + text.slice(hit.at + part.length);
  return replaceAt(lines, hit, { ...edit, search: [text], replacement: changed.split("\n") });
}

/**
 * A search with `...` for lines that it skips. Where the replacement has the same gaps, those lines stay. Where it has
 * none, it stands for everything from the search's first line to its last.
 */
function replaceAroundGaps(lines: Line[], edit: Search): Line[] | undefined {
  const [searches, replacements] = [piecesOf(edit.search), piecesOf(edit.replacement)];
  const isSpan = replacements.length === 1 && searches.every((piece) => piece.length > 0);
  const isPaired = searches.length === replacements.length &&
    searches.every((piece, index) => piece.length > 0 || replacements[index]!.length === 0);
  if (!isSpan && !isPaired) {
    throw new EditFault(`A SEARCH for ${edit.path} leaves lines out with "...". Copy every line that is to change.`);
  }

  const texts = textsOf(lines);
  const edits: (Search & Place)[] = [];
  for (const [index, search] of searches.entries()) {
    if (search.length === 0) continue;
    const later = placesOf(texts, search).filter(({ start }) => start >= (edits.at(-1)?.end ?? 0));
    // A line such as "}" is everywhere, and means the one in the block that the search began with.
    const limit = edits[0] ? blockEnd(texts, edits[0].start) : Infinity;
    const inBlock = later.filter(({ start }) => start <= limit);
    const place = only(inBlock.length > 0 ? inBlock : later, lines, { ...edit, search });
    if (!place) return undefined;
    edits.push({ ...edit, ...place, search, replacement: replacements[index] ?? [] });
  }
  if (isPaired) return edits.reduceRight((result, piece) => replaceAt(result, piece, piece), lines);

  const search = edits.flatMap((
    { search, end },
    index,
  ) => [...search, ...texts.slice(end, edits[index + 1]?.start ?? 0)]);
  return replaceAt(lines, { start: edits[0]!.start, end: edits.at(-1)!.end }, { ...edit, search });
}

function piecesOf(code: string[]): string[][] {
  const pieces: string[][] = [[]];
  for (const line of code) {
    if (isGap(line)) pieces.push([]);
    else pieces.at(-1)!.push(line);
  }
  return pieces.map(withoutBlankEnds);
}

/** Whether the file has this very change already, from an earlier attempt or from the same reply in another form. */
function isApplied(texts: string[], { search, replacement }: Search): boolean {
  const old = new Set(filled(search));
  const added = filled(replacement).filter((line) => !old.has(line));
  const isAlike = (line: string): boolean => [...old].some((other) => likeness(line, other) > 0.6);
  return added.slice(0, MAX_QUOTED_LINES).some(isAlike) && occurrences(filled(texts), filled(replacement)).length === 1;
}

/** The lines of the file that are most like the search, for the model to copy. */
function nearest(texts: string[], search: string[]): string {
  const sought = filled(search).slice(0, MAX_QUOTED_LINES);
  const indexes = [...texts.keys()].filter((index) => texts[index]!.trim());
  const there = filled(texts);
  const scores = there.map((_, first) =>
    sought.reduce((sum, line, offset) => sum + likeness(line, there[first + offset] ?? ""), 0)
  );
  const best = scores.reduce((leader, score, index) => score > scores[leader]! ? index : leader, 0);
  if (!(scores[best]! > sought.length * 0.4)) return "No lines are like it. Copy them exactly as they are now.";
  const [start, last] = [indexes[best]!, indexes[best + sought.length - 1] ?? indexes.at(-1)!];
  return `The nearest lines start at line ${start + 1}. Copy them exactly:\n${quoted(texts.slice(start, last + 1))}`;
}

/** From 0 for nothing in common to 1 for the same. */
function likeness(first: string, second: string): number {
  const [a, b] = [first.slice(0, MAX_QUOTED_WIDTH), second.slice(0, MAX_QUOTED_WIDTH)];
  return 1 - distance(a, b) / Math.max(a.length, b.length, 1);
}

function quoted(lines: string[]): string {
  const shown = lines.slice(0, MAX_QUOTED_LINES).map((line) => line.slice(0, MAX_QUOTED_WIDTH));
  return fenced(shown.join("\n").toWellFormed());
}

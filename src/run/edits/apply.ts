// What the files would hold after a reply's edits. Nothing is written here, so one bad edit costs nothing.
import { parserFor } from "../../code/syntax.ts";
import { type Edit, EditFault } from "./hunks.ts";
import { isCopied } from "./indentation.ts";
import { filled, joinLines, type Line, linesOf, splitLines, textsOf } from "./lines.ts";
import { replace } from "./search.ts";
import { type Surroundings, write } from "./whole.ts";

/** By path. Undefined is a file that does not exist. */
export type Texts = ReadonlyMap<string, string | undefined>;

/** The files that change. Throws an `EditFault` if any edit cannot be trusted. */
export async function applyEdits(files: Texts, edits: Edit[]): Promise<Texts> {
  const changed = new Map<string, string | undefined>();
  for (const [path, own] of Map.groupBy(edits, (edit) => edit.path)) {
    const original = files.get(path);
    const written = new Set(edits.flatMap((edit) => edit.path === path ? [] : filled(newLines(edit))));
    const parse = original && own.some(({ kind }) => kind === "write") ? await parserFor(path) : undefined;
    const lines = edited(original, withoutRepeats(own, original), { parse, written });
    const text = lines && joinLines(lines, original ?? "");
    if (text !== original) changed.set(path, text);
  }
  return changed;
}

/** Whether a "whole file" only repeats some of the file's lines. */
export function isQuotation(edit: Edit, text: string | undefined): boolean {
  return edit.kind === "write" && isCopied(edit.lines, linesOf(text));
}

/** Models quote a file before they change it, and write one block twice. */
function withoutRepeats(edits: Edit[], original: string | undefined): Edit[] {
  const meant = edits.filter((edit) => !isQuotation(edit, original));
  if (meant.every(({ kind }) => kind === "delete")) return edits;
  const seen = new Set<string>();
  return meant.filter((edit) => {
    if (edit.kind !== "replace") return true;
    const key = JSON.stringify([filled(edit.search), edit.replacement.map((line) => line.trimEnd()), edit.startLine]);
    return !seen.has(key) && seen.add(key);
  });
}

/** A file's lines after its edits, or undefined if it is deleted. A whole file corrects all that came before it. */
function edited(original: string | undefined, edits: Edit[], surroundings: Surroundings): Line[] | undefined {
  let base = splitLines(original ?? "");
  let lines: Line[] | undefined = base;
  let fault: EditFault | undefined;
  for (const edit of edits) {
    try {
      if (edit.kind === "delete") [base, lines] = [[], undefined];
      else if (edit.kind === "replace") lines = replaced(lines ?? [], edit, surroundings);
      else {
        if (!lines && edit.shown) {
          throw new EditFault(`You have seen only parts of ${edit.path}, so you cannot rewrite it.`);
        }
        const result = write(base, edit, surroundings);
        if (result.isWhole) fault = undefined;
        lines = result.isWhole || lines === base ? result.lines : write(lines ?? [], edit, surroundings).lines;
      }
    } catch (error) {
      if (!(error instanceof EditFault)) throw error;
      fault ??= error;
    }
  }
  if (fault) throw fault;
  return lines;
}

/** An empty search is how a block makes a new file. */
function replaced(lines: Line[], edit: Extract<Edit, { kind: "replace" }>, surroundings: Surroundings): Line[] {
  if (filled([...textsOf(lines), ...edit.search]).length > 0) return replace(lines, edit);
  return write(lines, { kind: "write", path: edit.path, lines: edit.replacement }, surroundings).lines;
}

function newLines(edit: Edit): string[] {
  return edit.kind === "write" ? edit.lines : edit.kind === "replace" ? edit.replacement : [];
}

// The diffs that models write when they were asked for search/replace blocks.
import { pathNamed, requireFew } from "./blocks.ts";
import { type Change, type Edit, EditFault } from "./hunks.ts";
import type { KnownFiles } from "./labels.ts";

/** `name` is what the diff says of its file, if anything. */
type NamedChange = Change & { name?: string };

export function isDiff(info: string, lines: string[]): boolean {
  return /^(?:u?diff|patch)\b/i.test(info) ||
    /^(?:diff --git |--- \S+\.\w|--- [ab/]|@@ |\*{3} Begin Patch)/.test(lines[0] ?? "");
}

/** Each hunk becomes a search and a replacement, for the file that the diff names or else for `path`. */
export function readDiff(lines: string[], path: string | undefined, known: KnownFiles): Edit[] {
  const changes = changesIn(lines);
  requireFew(changes.length);
  return changes.map(({ name, ...change }) => ({ ...change, path: path = pathNamed(name, path, known) }));
}

function changesIn(lines: string[]): NamedChange[] {
  const changes: NamedChange[] = [];
  let startLine: number | undefined;
  let name: string | undefined;
  let hunk: Extract<NamedChange, { kind: "replace" }> | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const header = fileHeader(line, lines[index + 1] ?? "");
    if (header) {
      name = header.name;
      index += header.length - 1;
      if (header.deletes) changes.push({ kind: "delete", name });
    }
    if (/^(?:rename to|\*{3} Move to:) /.test(line)) {
      throw new EditFault("To rename a file, delete it and write the new one whole.");
    }
    if (line.startsWith("@@")) startLine = Number(/^@@ -(\d+)/.exec(line)?.[1]) || undefined;
    if (header || /^(?:@@|diff --git |index \w+\.\.|(?:new|deleted) file mode|\*{3} )/.test(line)) hunk = undefined;
    else if (!line.startsWith("\\ ") && !(changes.at(-1)?.kind === "delete" && changes.at(-1)?.name === name)) {
      if (!hunk) {
        hunk = { kind: "replace", name, search: [], replacement: [], startLine };
        changes.push(hunk);
      }
      const text = line.replace(/^[-+ ]/, "");
      if (!line.startsWith("+")) hunk.search.push(text);
      if (!line.startsWith("-")) hunk.replacement.push(text);
    }
  }
  return changes.filter((change) =>
    change.kind !== "replace" || change.search.join("\n") !== change.replacement.join("\n")
  );
}

function fileHeader(line: string, next: string): { name: string; deletes: boolean; length: number } | undefined {
  const [, verb, name] = /^\*{3} (Add|Update|Delete) File: (.+)/.exec(line) ?? [];
  if (name) return { name, deletes: verb === "Delete", length: 1 };
  if (!line.startsWith("--- ") || !next.startsWith("+++ ")) return undefined;
  const [from = "", to = ""] = [line, next].map((side) => side.slice(4).replace(/^[ab]\/|\t.*/g, "").trim());
  const deletes = to === "/dev/null";
  return { name: deletes ? from : to, deletes, length: 2 };
}

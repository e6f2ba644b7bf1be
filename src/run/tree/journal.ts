// The built-in executor's writes during one step. Each is on record before it is made, so that it can be undone even
// after a crash, back to what the user had and not to HEAD.
import { dirname, join } from "node:path";
import { applyPatch, formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import { entryAt, textAt } from "../../code/files.ts";
import { readIfPresent, replaceFile, statOf } from "../../system/files.ts";
import type { Texts } from "../edits/apply.ts";

/** An undefined text is a file that does not exist. */
interface Entry {
  path: string;
  before?: string;
  after?: string;
  /** What was on disk as `after` was about to be written. */
  replaced?: string;
  mode?: number;
  /** Someone else changed the same lines, so `before` still holds some of the executor's work. */
  isMixed?: boolean;
  /** The outermost folder that had to be made for it. */
  newFolder?: string;
}

export class Journal {
  readonly #entries: Map<string, Entry>;

  /** Takes up the entries that a crashed run left in `file`. */
  constructor(readonly root: string, readonly file: string) {
    const entries: Entry[] = JSON.parse(readIfPresent(file) ?? "[]");
    this.#entries = new Map(entries.map((entry) => [entry.path, entry]));
  }

  get paths(): string[] {
    return [...this.#entries.values()].filter(({ before, after }) => before !== after).map(({ path }) => path);
  }

  /** Records the edits, then makes them. If a write fails, the entries are there for `undo`. */
  write(texts: Texts): void {
    for (const [path, after] of texts) {
      const replaced = textAt(this.root, path);
      const known = this.#entries.get(path);
      const entry = known ? { ...known, ...withoutOurs(known, replaced) } : this.#firstEntry(path, replaced);
      this.#entries.set(path, { ...entry, replaced, after });
    }
    this.#save();
    for (const [path, text] of texts) this.#put(path, text);
  }

  /** Takes the edited files, as a formatter has left them, for the executor's own work. */
  adopt(): void {
    for (const entry of this.#entries.values()) {
      if (entry.after !== undefined) entry.after = textAt(this.root, entry.path) ?? entry.after;
    }
    this.#save();
  }

  /** All the edits, as `git apply` reads them. */
  patch(): string {
    return this.paths.map((path) => {
      const { before, after } = this.#entries.get(path)!;
      const side = (prefix: string, text?: string): string => text === undefined ? "/dev/null" : `${prefix}/${path}\t`;
      const hunks = formatPatch(structuredPatch("", "", before ?? "", after ?? ""), OMIT_HEADERS);
      return hunks.trim() && `--- ${side("a", before)}\n+++ ${side("b", after)}\n${hunks}`;
    }).join("");
  }

  /** Returns the files that still hold some of the edits, because someone else's are on the same lines. */
  undo(): string[] {
    const mixed: string[] = [];
    for (const entry of this.#entries.values()) {
      const now = textAt(this.root, entry.path);
      const isNoLongerText = now === undefined && entryAt(this.root, entry.path);
      const { before, isMixed } = isNoLongerText ? { before: now, isMixed: true } : withoutOurs(entry, now);
      if (isMixed) mixed.push(entry.path);
      if (before !== now) this.#put(entry.path, before);
    }
    for (const entry of this.#entries.values()) this.#removeEmptyFolders(entry);
    this.close();
    return mixed;
  }

  /** Lets the edits stand. */
  close(): void {
    this.#entries.clear();
    if (statOf(this.file)) Deno.removeSync(this.file);
  }

  #save(): void {
    replaceFile(this.file, JSON.stringify([...this.#entries.values()]));
  }

  #firstEntry(path: string, before: string | undefined): Entry {
    let newFolder: string | undefined;
    for (let folder = dirname(path); !entryAt(this.root, folder); folder = dirname(folder)) newFolder = folder;
    return { path, before, newFolder, mode: entryAt(this.root, path)?.mode ?? undefined };
  }

  #put(path: string, text: string | undefined): void {
    const target = join(this.root, path);
    if (text === undefined) return Deno.removeSync(target);
    const { mode } = this.#entries.get(path)!;
    const wasDeleted = mode && !statOf(target);
    replaceFile(target, text);
    if (wasDeleted) Deno.chmodSync(target, mode);
  }

  #removeEmptyFolders({ path, newFolder }: Entry): void {
    for (let folder = dirname(path); newFolder && folder.startsWith(newFolder); folder = dirname(folder)) {
      const target = join(this.root, folder);
      if (statOf(target)?.isDirectory && [...Deno.readDirSync(target)].length === 0) Deno.removeSync(target);
    }
  }
}

/** What the file would hold now had the executor never touched it. Where that cannot be told, it stays as it is. */
function withoutOurs(entry: Entry, now: string | undefined): Pick<Entry, "before" | "isMixed"> {
  const { before, after, replaced, isMixed } = entry;
  if ([before, after, replaced].includes(now)) return { before, isMixed };
  const canMerge = now !== undefined && before !== undefined && after !== undefined;
  const merged = canMerge && applyPatch(now, structuredPatch("", "", after, before, "", "", { context: 1 }));
  return merged === false ? { before: now, isMixed: true } : { before: merged, isMixed };
}

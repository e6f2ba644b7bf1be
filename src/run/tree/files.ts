// The files that the built-in executor may see.
import { dirname, join } from "node:path";
import { entryAt, filesInScope, textAt } from "../../code/files.ts";
import { expandEntry, type Scope, scopeMatcher } from "../../rules/spec/scope.ts";
import type { KnownFiles } from "../edits/labels.ts";
import { Halt } from "../halt.ts";

/** Past this, choosing excerpts would take minutes. */
const MAX_BYTES = 8_000_000;

export interface View extends KnownFiles {
  /** The files in scope that cannot be shown or changed, each with the reason. */
  withheld: ReadonlyMap<string, string>;
}

export interface ViewOptions {
  root: string;
  /** Why no model may see a file, if that is so. */
  whyWithheld(path: string): string | undefined;
}

/** The files in `scope`, or just those that `focus` also covers. */
export async function viewFiles(
  { root, whyWithheld }: ViewOptions,
  scope: Scope,
  focus = scope.entries,
): Promise<View> {
  const inScope = scopeMatcher(scope);
  const exists = (path: string): boolean => Boolean(entryAt(root, path));
  const patterns = focus.filter((entry) => !entry.startsWith("!") && !entry.endsWith("/")).flatMap(expandEntry);
  const listed = await filesInScope(root, scope, focus);

  const withheld = new Map<string, string>();
  for (const path of listed) {
    const why = whyWithheld(path);
    if (why) withheld.set(path, why);
  }
  const shown = listed.filter((path) => !withheld.has(path));
  const bytes = shown.reduce((sum, path) => sum + (entryAt(root, path)?.size ?? 0), 0);
  if (bytes > MAX_BYTES) throw new Halt("failed-budget", "The files in scope are over 8 MB. Name fewer.");
  const files = new Map<string, string | undefined>();
  for (const path of shown) {
    const text = textAt(root, path);
    if (text === undefined) withheld.set(path, whyUnshown(root, path));
    else files.set(path, text);
  }
  const composed = new Set(listed.map((path) => path.normalize()));
  for (const path of patterns.filter((path) => !/[*?]/.test(path) && inScope(path) && !composed.has(path))) {
    const obstacle = whyUnwritable(root, path) ?? (entryAt(root, path)?.isFile ? "git ignores it" : undefined);
    if (obstacle) withheld.set(path, obstacle);
    else if (!exists(path)) files.set(path, undefined);
  }
  return { root, files, withheld, inScope, exists };
}

function whyUnshown(root: string, path: string): string {
  return whyUnwritable(root, path) ?? "it is not UTF-8 text";
}

/** Why a write to this path would land outside the project's own history. */
export function whyUnwritable(root: string, path: string): string | undefined {
  for (let part = path; part !== "."; part = dirname(part)) {
    if (entryAt(root, part)?.isSymlink) return `${part} is a link`;
    if (entryAt(root, join(part, ".git"))) return `${part} is another repository`;
  }
}

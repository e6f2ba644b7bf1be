// A project's files, as far as they are plain text that git does not ignore.
import { join } from "node:path";
import { expandEntry, type Scope, scopeMatcher } from "../rules/spec/scope.ts";
import { isAnchorsOwn } from "../rules/writable.ts";
import { statOf } from "../system/files.ts";
import { gitRecords } from "../system/git.ts";
import { openInside, type ProjectFile, Untouchable } from "../system/inside.ts";

/** The files under these paths, and whether git tracks each. Ignored ones are where secrets are kept, so none is listed. */
export async function listFiles(root: string, under: string[] = []): Promise<Map<string, { isTracked: boolean }>> {
  const pathspecs = under.map((path) => `:(literal)${path}`);
  const records = await gitRecords(root, ["ls-files", "-z", "-t", "-co", "--exclude-standard", "--", ...pathspecs]);
  return new Map(
    records.map((record) => [record.slice(2), { isTracked: record[0] !== "?" }] as const)
      .filter(([path]) => !isAnchorsOwn(path) && !/^\.plans\//i.test(path)),
  );
}

/** The files that exist in `scope`, or just those that `focus` also covers, in order. */
export async function filesInScope(root: string, scope: Scope, focus = scope.entries): Promise<string[]> {
  const inScope = scopeMatcher(scope);
  const inFocus = scopeMatcher({ entries: focus, generated: [] });
  const folders = focus.filter((entry) => !entry.startsWith("!")).flatMap(expandEntry)
    .map((pattern) => pattern.replace(/(?:^|\/)[^/]*[*?][^]*/, "") || ".")
    // The scope's accents are composed, and a file's may not be.
    .flatMap((folder) => [folder, folder.normalize("NFD")]);
  const listed = [...(await listFiles(root, folders)).keys()];
  return listed.filter((path) => inScope(path) && inFocus(path) && entryAt(root, path)).sort();
}

/** A plain text file's content. Anything else has none. */
export function textAt(root: string, path: string): string | undefined {
  const file = entryAt(root, path)?.isFile ? tryOpen(root, path) : undefined;
  return file && !(file instanceof Untouchable) && file.target === path && !file.content?.includes("\0")
    ? file.content
    : undefined;
}

function tryOpen(root: string, path: string): ProjectFile | Untouchable {
  try {
    return openInside(root, path);
  } catch (error) {
    if (error instanceof Untouchable) return error;
    throw error;
  }
}

/** What is at a path. The path comes from a model and may be invalid (too long, a NUL), which counts as missing. */
export function entryAt(root: string, path: string): Deno.FileInfo | undefined {
  try {
    return statOf(join(root, path), Deno.lstatSync);
  } catch {
    return undefined;
  }
}

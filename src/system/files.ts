// Reading and writing files.
import { basename, dirname, join, resolve } from "node:path";

/** What is at `path`, if anything. Links are followed unless `stat` is `Deno.lstatSync`. */
export function statOf(path: string, stat = Deno.statSync): Deno.FileInfo | undefined {
  try {
    return stat(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
    throw error;
  }
}

/** A file's text, or undefined when there is no such file. */
export function readIfPresent(path: string): string | undefined {
  try {
    return Deno.readTextFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

/** Where a write to this path would land, even if its end, or the end of a link on the way, does not exist yet. */
export function realPath(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  const folder = realPath(dirname(path));
  const place = join(folder, basename(path));
  return statOf(place, Deno.lstatSync)?.isSymlink ? realPath(resolve(folder, Deno.readLinkSync(place))) : place;
}

/** Swaps in the new content in one step, keeping the file's permissions and any link to it. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const target = realPath(resolve(path));
  const draft = `${target}.${crypto.randomUUID()}.tmp`;
  Deno.mkdirSync(dirname(target), { recursive: true });
  try {
    const { mode, mtime } = statOf(target) ?? {};
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(draft, bytes, { createNew: true });
    if (mode) Deno.chmodSync(draft, mode);
    // Python knows a compiled file's source by its size and its time in whole seconds, and would run the old code.
    const nextSecond = Math.floor((mtime?.getTime() ?? 0) / 1000) + 1;
    if (target.endsWith(".py") && nextSecond > Date.now() / 1000) Deno.utimeSync(draft, nextSecond, nextSecond);
    Deno.renameSync(draft, target);
  } finally {
    if (statOf(draft)) Deno.removeSync(draft);
  }
}

/** Creates a folder that git ignores, whatever the project's own rules say. */
export function ignoredFolder(path: string): string {
  const rules = join(path, ".gitignore");
  if (!statOf(rules)?.size) {
    Deno.mkdirSync(path, { recursive: true });
    Deno.writeTextFileSync(rules, "*\n");
  }
  return path;
}

export function isOnPath(program: string, path = Deno.env.get("PATH") ?? ""): boolean {
  return path.split(":").some((folder) => {
    try {
      return Deno.statSync(join(folder, program)).isFile;
    } catch {
      // A folder on the PATH may be missing, or another user's.
      return false;
    }
  });
}

// What a run leaves under var/ for a person to read. It is in the main checkout, which outlives a worktree.
// It holds the project's code and the models' words, so only its owner may read it.
import { join } from "node:path";
import { marked } from "../base/text.ts";
import { ignoredFolder, statOf } from "../system/files.ts";
import { mainCheckout } from "../system/root.ts";
import { dayOf, dropSnapshots } from "../system/snapshot.ts";

const KEPT_DAYS = 30;
const OWNER_ONLY = 0o600;

/** The path for a file, in a folder that exists and that git ignores even where `anchor init` was never run. */
export function archivePath(root: string, folder: "runs" | "task-transcripts" | "human-reports", name: string): string {
  return join(ignoredFolder(join(mainCheckout(root), "var", folder)), name);
}

/** Writes a file of the archive. The text must have its secrets blanked. */
export function writeArchive(path: string, text: string, { append = false } = {}): void {
  Deno.writeTextFileSync(path, text, { append, mode: OWNER_ONLY });
}

/** Drops the records, patches and snapshots that have had their time, and closes what version 0.1.0 left open to all. */
export async function pruneArchive(root: string): Promise<void> {
  const oldest = dayOf(new Date(Date.now() - KEPT_DAYS * 86_400_000));
  // Only names that a run gave are matched, since var/runs may also hold the project's own files.
  for (const { name } of Deno.readDirSync(archivePath(root, "runs", ""))) {
    const day = /-[\da-f]{6}-(\d{8})T\d{9}Z(?:\.json|-.*\.patch)$/.exec(name)?.[1];
    if (day && day < oldest) Deno.removeSync(archivePath(root, "runs", name));
    else if (day) Deno.chmodSync(archivePath(root, "runs", name), OWNER_ONLY);
  }
  for (const folder of ["task-transcripts", "human-reports"]) {
    const path = join(mainCheckout(root), "var", folder);
    if (statOf(path)) Deno.chmodSync(path, 0o700);
  }
  await dropSnapshots(root, oldest);
}

export function transcriptPath(root: string, task: string): string {
  return archivePath(root, "task-transcripts", `${task.slice(task.lastIndexOf(":") + 1)}.log`);
}

export function archiveReply(root: string, task: string, reply: Record<"label" | "endpoint" | "text", string>): void {
  const title = `--- ${reply.label} | endpoint=${reply.endpoint} | ${new Date().toISOString()} ---`;
  writeArchive(transcriptPath(root, task), marked(`${title}\n${reply.text}\n\n`), { append: true });
}

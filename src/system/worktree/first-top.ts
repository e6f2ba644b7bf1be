// A run's progress is filed under its folder's path. So that it is found after a move, the first path stays in use.
import { join } from "node:path";
import { readIfPresent, replaceFile, statOf } from "../files.ts";
import type { Repository } from "../root.ts";

/** Where the work tree's top was when this was first asked. */
export function firstTopOf({ top, gitDir }: Pick<Repository, "top" | "gitDir">): string {
  const record = recordIn(gitDir);
  const first = readIfPresent(record);
  if (!first) replaceFile(record, top);
  return first || top;
}

/** Whether a file in the git folder is from before the first path was noted, as those of version 0.1.0 are. */
export function predatesFirstTop(gitDir: string, file: string): boolean {
  const timeOf = (path: string): number => statOf(path)?.mtime?.getTime() ?? Infinity;
  return timeOf(file) < timeOf(recordIn(gitDir));
}

function recordIn(gitDir: string): string {
  return join(gitDir, "anchor/runs/first-top");
}

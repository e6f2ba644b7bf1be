// A run's progress is filed under its folder's path. So that it is found after a move, the first path stays in use.
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../files.ts";
import type { Repository } from "../root.ts";

/** Where the work tree's top was when this was first asked. */
export function firstTopOf({ top, gitDir }: Pick<Repository, "top" | "gitDir">): string {
  const record = join(gitDir, "anchor/runs/first-top");
  const first = readIfPresent(record);
  if (!first) replaceFile(record, top);
  return first || top;
}

// The user's uncommitted lines that a run has taken out. No commit has them, so the run says where they still are.
import { join } from "node:path";
import { statOf } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import type { Snapshot } from "../../system/snapshot.ts";

export interface LostLine {
  path: string;
  /** Its number in the snapshot's file. */
  line: number;
  text: string;
}

/** The lines of `changed` files that the snapshot has, and that neither HEAD nor the file now has as often. */
export async function lostLines(root: string, snapshot: Snapshot, changed: string[]): Promise<LostLine[]> {
  const lost: LostLine[] = [];
  for (const path of new Set(changed).intersection(new Set(snapshot.kept))) {
    const read = async (tree: string | undefined): Promise<string> =>
      tree ? (await tryGit(root, ["cat-file", "blob", `${tree}:./${path}`])).stdout : "";
    const [before, committed] = await Promise.all([read(snapshot.tree), read(snapshot.head)]);
    if (before.includes("\0")) continue;
    const now = statOf(join(root, path))?.isFile ? Deno.readTextFileSync(join(root, path)) : "";
    const [inHead, inFile] = [tally(committed), tally(now)];
    const seen = new Map<string, number>();
    for (const [index, line] of before.split("\n").entries()) {
      const text = line.trim();
      const count = (seen.get(text) ?? 0) + 1;
      seen.set(text, count);
      const isElsewhere = count <= Math.max(inHead.get(text) ?? 0, inFile.get(text) ?? 0);
      if (!isElsewhere && /[\p{L}\p{N}]/u.test(text)) lost.push({ path, line: index + 1, text });
    }
  }
  return lost;
}

/** How often each line occurs. One that was only moved or indented is not lost. */
function tally(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split("\n")) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  return counts;
}

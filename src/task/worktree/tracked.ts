// What git's index holds.
import { gitRecords } from "../../system/git.ts";

export const LINK = "120000";
export const SUBMODULE = "160000";

export interface Tracked {
  mode: string;
  /** For a submodule, the commit that it should be at. */
  id: string;
  /** From `folder`. */
  path: string;
}

export async function trackedIn(folder: string, pathspecs = ["."]): Promise<Tracked[]> {
  if (pathspecs.length === 0) return [];
  // 100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0⇥src/a.ts
  return (await gitRecords(folder, ["ls-files", "-z", "--stage", "--", ...pathspecs])).map((record) => {
    const [mode = "", id = ""] = record.split(" ", 2);
    return { mode, id, path: record.slice(record.indexOf("\t") + 1) };
  });
}

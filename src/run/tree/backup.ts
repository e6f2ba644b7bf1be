// The copy of the user's uncommitted work that a run takes before its first step.
import { AnchorError } from "../../base/errors.ts";
import { scopeMatcher } from "../../rules/spec/scope.ts";
import { cleanOldSnapshots, keepSnapshot, type Snapshot, writeTree } from "../../system/snapshot.ts";
import type { RunContext } from "../context.ts";
import type { Work } from "../jobs.ts";

export interface Backup extends Snapshot {
  /** Null if there was nothing to keep. */
  ref: string | null;
}

const MAX_NAMED = 10;

/** Takes the snapshot, and tells the person what it leaves out. */
export async function backUp(context: RunContext, { jobs }: Work): Promise<Backup> {
  const { root } = context.options;
  const tell = (what: string, paths: string[]): void => {
    const more = paths.length > MAX_NAMED ? `, and ${paths.length - MAX_NAMED} more` : "";
    if (paths.length > 0) {
      context.emit({ type: "notice", message: `${what}: ${paths.slice(0, MAX_NAMED).join(", ")}${more}` });
    }
  };
  tell("Secret files were taken out of earlier snapshots", await cleanOldSnapshots(root));
  const scopes = jobs.map(({ scope }) => scopeMatcher(scope));
  const snapshot = await writeTree(root, (path) => scopes.some((inScope) => inScope(path))).catch((error) => {
    throw error instanceof AnchorError
      ? new AnchorError(`Cannot take a snapshot of your work. ${error.message}`)
      : error;
  });
  tell("Withheld from the snapshot as secret", snapshot.secret);
  tell("Left out of the snapshot, as over 1 MB and out of scope", snapshot.large);
  return { ...snapshot, ref: await keepSnapshot(root, snapshot.tree) };
}

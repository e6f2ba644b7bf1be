import { AnchorError, Exit, type ExitCode } from "../../../base/errors.ts";
import { apply } from "../../../scaffold/apply.ts";
import { HOOK_FOLDERS, hookChanges } from "../../../scaffold/hooks.ts";
import { ignoredNotes } from "../../../scaffold/ignored.ts";
import { isOnPath } from "../../../system/files.ts";
import { findRepository } from "../../../system/root.ts";
import { NO_TEST_COMMAND, testCommandOf } from "../../../system/test-command.ts";
import { type OutputOptions, reportOutcome } from "./outcome.ts";

/** Installs the hooks, or takes them out. The rest of the scaffold is left as it is. */
export async function runHooks(
  root: string,
  { remove, ...options }: OutputOptions & { remove: boolean },
): Promise<ExitCode> {
  if (!remove && !findRepository(root)) {
    throw new AnchorError(
      `${root} is not in a git repository, so hooks could not see what changes. Run "git init" there.`,
    );
  }
  const { changes, skipped } = hookChanges(root, { isWanted: !remove });
  if (!options.dryRun) apply(root, changes, HOOK_FOLDERS);
  const notes = remove ? [] : [...notesOn(root), ...await ignoredNotes(root, changes)];
  reportOutcome(root, { changes, skipped, notes }, options);
  return skipped.length > 0 ? Exit.failed : Exit.done;
}

function notesOn(root: string): string[] {
  const command = testCommandOf(root);
  return [
    command
      ? `Each turn of Claude Code, Codex or OpenCode that changes files is now checked with: ${command}`
      : NO_TEST_COMMAND,
    "Codex runs the hooks only once you have trusted them, which it asks when you next start it here.",
    ...isOnPath("anchor")
      ? []
      : ['The hooks run "anchor", which is not on your PATH. Install it with "npm install -g".'],
  ];
}

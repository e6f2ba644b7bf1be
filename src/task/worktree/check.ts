// A check in one of Anchor's worktrees. It gives a result only if nothing shows that it tested other code.
import type { OwnWorktree } from "../../system/worktree/own.ts";
import { CannotCheck } from "../cannot-check.ts";
import { type CheckOptions, type CheckResult, runCommand } from "../run-command.ts";
import { environmentWithoutKeys } from "../secrets.ts";
import { worktreeEnvironment } from "./environment.ts";
import { whatIsLacking } from "./lacking.ts";
import { setUp } from "./set-up.ts";
import { strayImport, strayPath } from "./strays.ts";

export async function checkInWorktree(worktree: OwnWorktree, options: CheckOptions): Promise<CheckResult> {
  const { command, cwd, keepEnv } = options;
  const refuseFor = (reason: string | undefined): void => {
    if (reason) throw new CannotCheck(`Cannot check in ${worktree.top}, as ${reason}`);
  };
  const failedBuild = await setUp(worktree, options);
  if (failedBuild) return failedBuild;
  refuseFor(await strayPath(worktree, command));

  // The hooks in Node and Python add a line to this for each file that a process has loaded.
  const log = Deno.makeTempFileSync({ prefix: "anchor-loaded-" });
  using _log = { [Symbol.dispose]: () => Deno.removeSync(log) };
  const env = worktreeEnvironment(worktree, cwd, environmentWithoutKeys(keepEnv));
  const check = await runCommand(options, { ...env, ANCHOR_LOADED_FILES: log });
  refuseFor(strayImport(worktree, cwd, new Set(Deno.readTextFileSync(log).split("\n"))));
  if (check.exit !== 0) refuseFor(await whatIsLacking(worktree, cwd, check, env));
  return check;
}

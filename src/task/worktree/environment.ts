// The environment of what runs in one of Anchor's worktrees: the user's own, with nothing that leads to the main checkout.
import { join } from "node:path";
import { statOf } from "../../system/files.ts";
import { type OwnWorktree, ownWorktreeAt } from "../../system/worktree/own.ts";
import { mentionsOf } from "../../system/paths.ts";

/** Each would have two checkouts share one set of installed or compiled files, or names the checkout that git acts on. */
const SHARING =
  /^(?:VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|CARGO_(?:BUILD_)?TARGET_DIR|GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE))$/;

export const VENV_NAMES = ["venv", ".venv"];

/** The Python environment in a folder. */
export function venvIn(folder: string): string | undefined {
  return VENV_NAMES.map((name) => join(folder, name)).find((venv) => statOf(join(venv, "pyvenv.cfg")));
}

/** An agent's own runs of the tests should be of its worktree too. The agent itself may be installed in the project. */
export function agentEnvironment(root: string): Record<string, string> {
  const given = Deno.env.toObject();
  const worktree = ownWorktreeAt(root);
  if (!worktree) return given;
  const env = worktreeEnvironment(worktree, root, given);
  return { ...env, PATH: `${env.PATH}:${given.PATH}` };
}

/** `root` is the folder that the command runs in. */
export function worktreeEnvironment(
  { top, mainTop }: OwnWorktree,
  root: string,
  given: Record<string, string>,
): Record<string, string> {
  const mentions = mentionsOf(mainTop);
  const env = Object.fromEntries(
    Object.entries(given).filter(([name]) => !SHARING.test(name)).map((
      [name, value],
    ) => [name, name.startsWith("ANCHOR_") ? value : value.replace(mentions, () => top)]),
  );
  const venv = venvIn(root) ?? venvIn(top);
  const crate = [top, root].find((folder) => statOf(join(folder, "Cargo.toml")));
  const programs = [venv && join(venv, "bin"), env.PATH];
  return {
    ...env,
    PWD: root,
    PATH: programs.filter(Boolean).join(":"),
    ...venv && { VIRTUAL_ENV: venv },
    // The user's Cargo settings may name one folder for all builds, where a newer build of other code counts as fresh.
    ...crate && { CARGO_TARGET_DIR: join(crate, "target") },
  };
}

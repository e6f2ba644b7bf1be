// The environment variables of docs/reference.md. The names are checked against src/, so none is missed or left over.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const READ = {
  ANCHOR_URL: "A shared proxy for commands to use, in place of the project's own registry and ledger",
  ANCHOR_KEY: "The key that commands present, and that pays for their model calls",
  ANCHOR_ADMIN_KEY: "Where the proxy runs: its admin key. Every route but `/healthz` then needs a key",
  ANCHOR_API_KEY: "The provider key of an endpoint with no `api_key_env`",
  ANCHOR_CONFIG_DIR: "The folder of your defaults and approvals (default `~/.config/anchor`)",
  ANCHOR_WORKTREES_DIR: "Where worktrees go (default `~/anchor-worktrees`)",
};

export const SET = {
  ANCHOR_MODEL: "For an agent: the model to ask for",
  ANCHOR_TASK: "For an agent: the task's id",
  ANCHOR_SPEC: "For an agent: the spec's path",
  ANCHOR_MAIN_CHECKOUT: "For a `Setup command`: your checkout's path",
  ANCHOR_UNATTENDED: "For all that a worker starts. Anchor then refuses what only a person may answer",
};

/** Only Anchor's own processes read these. */
const INTERNAL = ["ANCHOR_HOOKS", "ANCHOR_TEST_HOOKS", "ANCHOR_LOADED_FILES"];

/** Throws unless the lists above hold exactly the variables that the source names. */
export function assertVariablesListed(): void {
  const source = readdirSync(join(import.meta.dirname!, "../src"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  const named = new Set(source.join("\n").match(/\bANCHOR_[A-Z_]+/g));
  const differing = named.symmetricDifference(new Set([...Object.keys(READ), ...Object.keys(SET), ...INTERNAL]));
  if (differing.size > 0) throw new Error(`src/ and scripts/variables.ts disagree on ${[...differing].join(", ")}.`);
}

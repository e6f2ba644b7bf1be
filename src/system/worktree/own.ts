// Tells a worktree that Anchor made from any other checkout.
import { dirname, join } from "node:path";
import { statOf } from "../files.ts";
import { findRepository, mainCheckout, type Repository } from "../root.ts";

/** Lies beside a project's worktrees, and says which project they belong to. */
export const OWNER_FILE = ".anchor-owner";

export interface OwnWorktree extends Repository {
  /** The top of the main checkout. */
  mainTop: string;
}

/** The worktree that holds `folder`, if it is one of Anchor's. */
export function ownWorktreeAt(folder: string): OwnWorktree | undefined {
  const repository = findRepository(folder);
  if (!repository || repository.gitDir === repository.commonDir) return undefined;
  if (!statOf(join(dirname(repository.top), OWNER_FILE))) return undefined;
  return { ...repository, mainTop: mainCheckout(repository.top) };
}

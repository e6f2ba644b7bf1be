// Where a project's ledger is, and how one that is still in the work tree gets there.
import { dirname, join, relative, resolve, sep } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { AnchorError } from "../base/errors.ts";
import { statOf } from "../system/files.ts";
import { findRepository, mainCheckout, projectRoot, sharedFolderOf } from "../system/root.ts";
import { LEDGER_FILE, LEDGER_SUFFIXES } from "./sqlite.ts";

/** Where the ledger is with no repository, and where version 0.1 always kept it. */
export const WORK_TREE_FOLDER = "var/fleet-metrics";

export function ledgerFolder({ root, data }: { root: string; data?: string }): string {
  if (data) return resolve(data);
  const project = projectRoot(root);
  const repository = findRepository(project);
  return repository ? sharedFolderOf(project, repository) : join(project, WORK_TREE_FOLDER);
}

/** Moves the work tree's ledger to the project's folder for it, if there is none there yet. */
export function adoptWorkTreeLedger(root: string): void {
  const checkout = mainCheckout(root);
  const from = join(checkout, WORK_TREE_FOLDER, LEDGER_FILE);
  const to = join(ledgerFolder({ root }), LEDGER_FILE);
  const isDue = (): boolean => Boolean(!statOf(to) && statOf(from));
  if (!isDue()) return;
  refuseIfTracked(checkout);

  Deno.mkdirSync(dirname(to), { recursive: true });
  using lock = Deno.openSync(dirname(to));
  lock.lockSync(true);
  if (!isDue()) return;
  const real = Deno.realPathSync(from);
  // The user has linked it out of the work tree, where it is safe and may be shared.
  if (!real.startsWith(checkout + sep)) return Deno.symlinkSync(real, to);

  try {
    rename(real, to);
  } catch (error) {
    if ((error as { code?: string }).code !== "EXDEV") throw error;
    copyAndRetire(real, to);
  }
  // An older Anchor follows the link, where it would otherwise start a second ledger.
  Deno.symlinkSync(relative(dirname(real), to), real);
}

/** A clone could otherwise bring its own keys, or a link to another project's ledger. */
function refuseIfTracked(checkout: string): void {
  const ledger = `${WORK_TREE_FOLDER}/${LEDGER_FILE}`;
  const { stdout } = new Deno.Command("git", { args: ["-C", checkout, "ls-files", "-z", "--", ":(icase)var"] })
    .outputSync();
  const tracked = new TextDecoder().decode(stdout).split("\0")
    .find((path) => `${ledger}/`.startsWith(`${path.toLowerCase()}/`));
  if (!tracked) return;
  throw new AnchorError(
    `Git tracks ${tracked}, so that ledger may be someone else's. If it is yours, run "git rm --cached ${tracked}" and Anchor will move it to a safe place. If not, delete it.`,
  );
}

/**
 * SQLite's locks are on the files and not on their names, so a proxy that has them open goes on sharing them. The
 * database moves last, so that a move that was cut short is taken up again.
 */
function rename(from: string, to: string): void {
  for (const suffix of LEDGER_SUFFIXES) if (statOf(from + suffix)) Deno.renameSync(from + suffix, to + suffix);
}

/** Between file systems. The old ledger is left with no tables, so a proxy that has it open refuses further calls. */
function copyAndRetire(from: string, to: string): void {
  const draft = `${to}.partial`;
  Deno.writeFileSync(draft, new Uint8Array(), { mode: 0o600 });
  using writer = new DatabaseSync(from, { timeout: 5000 });
  using reader = new DatabaseSync(from, { timeout: 5000 });
  writer.exec("BEGIN IMMEDIATE");
  reader.prepare("VACUUM INTO ?").run(draft);
  using copy = Deno.openSync(draft);
  copy.syncSync();
  Deno.renameSync(draft, to);

  for (const { name } of writer.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all()) {
    writer.exec(`DROP TABLE ${name}`);
  }
  writer.exec("COMMIT");
  for (const suffix of LEDGER_SUFFIXES) if (statOf(from + suffix)) Deno.removeSync(from + suffix);
}

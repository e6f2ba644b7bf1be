// Git has no copy of a private plan or a claim, and `git clean -x` deletes them. So each has a spare in the git folder.
// A spare is a hard link, which also has the edits that were made in place since the last command.
import { basename, dirname, join } from "node:path";
import { listed } from "../base/format.ts";
import { ignoredFolder, statOf } from "../system/files.ts";
import { findRepository, sharedFolderOf } from "../system/root.ts";
import { LANES, placeIn } from "./rules/lanes.ts";

interface Folders {
  plans: string;
  spares: string;
}

const RECORDS = ".leases";
/** It has a spare too, or private plans could come back for git to track. */
const RULES = ".gitignore";
/** Git ignores this too, so it goes with a clean, and stays when a person deletes a plan. */
const WITNESS = `${RECORDS}/spares-kept`;

/** Runs `change` on a board that has back what a clean deleted, and then renews the spares. Call it under the plans' lock. */
export async function withSpares<Result>(
  root: string,
  change: () => Result | Promise<Result>,
  tell: (note: string) => void,
): Promise<Result> {
  const spares = sparesOf(root);
  if (!spares) return await change();
  const folders = { plans: join(root, ".plans"), spares };
  restore(folders, tell);
  try {
    return await change();
  } finally {
    // A clean meanwhile must not cost the spares too.
    restore(folders, tell);
    renew(folders);
  }
}

function restore({ plans, spares }: Folders, tell: (note: string) => void): void {
  const kept = statOf(join(plans, WITNESS)) ? [] : unsharedFilesIn(spares);
  if (kept.length === 0) return;
  const present = new Set(unsharedFilesIn(plans).map((path) => basename(path)));
  const lost = kept.filter((path) => !present.has(basename(path)));
  const rules = statOf(join(spares, RULES)) && !statOf(join(plans, RULES)) ? [RULES] : [];
  for (const path of [...rules, ...lost]) link(join(spares, path), join(plans, path));
  leaveWitness(plans);
  const named = lost.filter((path) => dirname(path) !== RECORDS).map((path) => `.plans/${path}`);
  if (named.length > 0) tell(`These private plans were deleted, as by "git clean", and are back:\n${listed(named)}`);
}

function renew({ plans, spares }: Folders): void {
  const files = new Set(unsharedFilesIn(plans));
  try {
    for (const path of unsharedFilesIn(spares)) if (!files.has(path)) Deno.removeSync(join(spares, path));
    if (files.size === 0) return;
    if (statOf(join(plans, RULES))) files.add(RULES);
    for (const path of files) link(join(plans, path), join(spares, path));
    if (!statOf(join(plans, WITNESS))) leaveWitness(plans);
  } catch {
    // An agent's sandbox may keep the git folder read-only, and its command must still work.
  }
}

function leaveWitness(plans: string): void {
  ignoredFolder(join(plans, RECORDS));
  Deno.writeTextFileSync(join(plans, WITNESS), "");
}

export function hasSpares(root: string): boolean {
  const spares = sparesOf(root);
  return Boolean(spares && unsharedFilesIn(spares).length > 0);
}

function sparesOf(root: string): string | undefined {
  const repository = findRepository(root);
  return repository && join(sharedFolderOf(root, repository), "spare-plans");
}

/** The private plans and the records in a `.plans/` folder or in its spares, as `lane/file`. */
function unsharedFilesIn(folder: string): string[] {
  const namesIn = (inner: string): string[] =>
    statOf(join(folder, inner))?.isDirectory
      ? [...Deno.readDirSync(join(folder, inner))].filter(({ isFile }) => isFile).map(({ name }) => name)
      : [];
  return [
    ...LANES.flatMap((lane) =>
      namesIn(lane).filter((name) => placeIn(lane, name)?.isPrivate).map((name) => `${lane}/${name}`)
    ),
    ...namesIn(RECORDS).filter((name) => name.endsWith(".json")).map((name) => `${RECORDS}/${name}`),
  ];
}

/** Makes `to` the same file as `from`, or a copy of it where the disk has no hard links. */
function link(from: string, to: string): void {
  const present = statOf(to);
  if (present?.ino === Deno.statSync(from).ino) return;
  if (present) Deno.removeSync(to);
  Deno.mkdirSync(dirname(to), { recursive: true });
  try {
    Deno.linkSync(from, to);
  } catch {
    Deno.copyFileSync(from, to);
  }
}

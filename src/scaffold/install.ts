import { CONVENTIONS_FILE } from "../system/conventions.ts";
import { openInside } from "../system/inside.ts";
import { apply, foldersToMake } from "./apply.ts";
import { installChanges, type ScaffoldChange } from "./changes.ts";
import { ignoredNotes } from "./ignored.ts";
import { formatManifest, type Manifest, MANIFEST_FILE, MANIFEST_VERSION, readManifest } from "./manifest.ts";
import { piecesFor } from "./pieces.ts";
import { inheritedEntries, readPythonProject, withCopies } from "./python.ts";
import { chooseSettings, type GivenSettings } from "./settings.ts";
import { type Survey, survey } from "./survey.ts";
import type { ImportOptions } from "./takeover.ts";

export interface InstallOptions extends GivenSettings, ImportOptions {
  /** Present when the user named one. Its `name` is undefined for "unset". */
  orchestrator?: { name: string | undefined };
  upgrade: boolean;
}

export interface Installed extends Survey {
  changes: ScaffoldChange[];
  notes: string[];
}

/** Scaffolds the project at `root`, a real path, or brings its scaffold up to date. */
export async function install(root: string, options: InstallOptions): Promise<Installed> {
  const manifest = readManifest(root);
  const python = manifest ? undefined : readPythonProject(root);
  const choice = await chooseSettings(root, options, { recorded: manifest?.settings, python });
  const { settings } = choice;
  const ours = piecesFor(root, settings, options.orchestrator ? options.orchestrator.name : choice.orchestrator);
  const found = python
    ? survey(root, withCopies(ours, python), inheritedEntries(root, ours, python))
    : survey(root, ours, manifest?.files ?? {});

  const { changes, entries } = installChanges(found.files, options);
  const folders = [...new Set([...manifest?.folders ?? [], ...foldersToMake(root, changes)])].sort();
  // The manifest goes last: after an interrupted run, the next one recognises the texts that were written.
  changes.push(...manifestChange(root, { version: MANIFEST_VERSION, settings, files: entries, folders }, manifest));
  if (!options.dryRun) apply(root, changes, folders);

  const conventions = found.files.find(({ piece }) => piece.path === CONVENTIONS_FILE);
  const isGenerated = conventions?.piece.kind === "generated" && !["adapted", "yours"].includes(conventions.state);
  const notes: string[] = [];
  if (isGenerated && conventions.state !== "current") {
    if (choice.languageNote) notes.push(choice.languageNote);
    if (settings.test_command) notes.push(`Test command: ${settings.test_command} (change it in ${CONVENTIONS_FILE})`);
  }
  if (!isGenerated && options.language) {
    notes.push(`${CONVENTIONS_FILE} holds your own text, so --language left it alone. Delete it to get a new one.`);
  }
  if (python) {
    const { finishTakeover } = await import("./takeover.ts");
    notes.push(...await finishTakeover(root, python, { ...options, ours, changes }));
  }
  return { ...found, changes, notes: [...notes, ...await ignoredNotes(root, changes)] };
}

function manifestChange(root: string, next: Manifest, previous: Manifest | undefined): ScaffoldChange[] {
  const content = formatManifest(next);
  if (previous && formatManifest(previous) === content) return [];
  const { target } = openInside(root, MANIFEST_FILE);
  return [{ path: MANIFEST_FILE, target, action: previous ? "update" : "create", content }];
}

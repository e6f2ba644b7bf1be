// One step's edits. They are saved as a patch before they are kept or undone.
import { archivePath, writeArchive } from "../archive.ts";
import type { RoleContext } from "../context.ts";
import type { Texts } from "../edits/apply.ts";
import { Journal } from "./journal.ts";

export class StepEdits {
  readonly patches: string[] = [];
  readonly #journal: Journal;

  /** `name` starts the names of the patches. */
  constructor(readonly context: RoleContext, journalFile: string, readonly name: string) {
    this.#journal = new Journal(context.options.root, journalFile);
  }

  get changed(): string[] {
    return this.#journal.paths;
  }

  write(texts: Texts): void {
    this.#journal.write(texts);
  }

  adopt(): void {
    this.#journal.adopt();
  }

  keep(): void {
    this.#savePatch("kept");
    this.#journal.close();
  }

  undo(): void {
    this.#savePatch("undone");
    for (const path of this.#journal.undo()) {
      const message = `${path} was not restored, because something else changed the same lines. Check it by hand.`;
      this.context.emit({ type: "notice", message });
    }
  }

  #savePatch(fate: string): void {
    if (this.changed.length === 0) return;
    const path = archivePath(
      this.context.options.root,
      "runs",
      `${this.name}-${this.patches.length + 1}-${fate}.patch`,
    );
    writeArchive(path, this.context.secrets.blank(this.#journal.patch()));
    this.patches.push(path);
  }
}

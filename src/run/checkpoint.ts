// How far a run has got. It is in the work tree's git folder, out of the reach of edits and of `git clean`.
import { join } from "node:path";
import { AnchorError, Exit } from "../base/errors.ts";
import { asObject, parseJson } from "../base/json.ts";
import { highestTier, type Tier } from "../rules/tiers.ts";
import { readIfPresent, replaceFile, statOf } from "../system/files.ts";
import { findRepository } from "../system/root.ts";
import { predatesFirstTop } from "../system/worktree/first-top.ts";
import { type Baseline, fingerprints, type TreeState } from "../task/changes.ts";
import type { Review } from "./types.ts";

export interface Passed {
  title: string;
  command: string;
  changed: string[];
  remarks?: string[];
  unproven?: boolean;
  /** The tier of the model whose attempt passed. */
  tier?: string;
}

interface Progress {
  /** The git tree from before the first step that passed. */
  base?: string;
  /** The commit that was checked out when the run last started. */
  head?: string;
  /** The plan that the planner wrote for this run's goal. */
  draft?: string;
  /** Why a step went back to the planner, and the draft as it read then. */
  setback?: { message: string; draftText: string };
  /** The planner's commands that the operator has seen and approved. */
  approved: string[];
  /** The tree from before the first step that passed, whose tests the last checks are compared with. */
  origin?: Baseline;
  /** In the first format, a task's state. The task's own record has it now. */
  baseline?: TreeState;
  rewritten?: string;
  /** The task ids of a person's steps whose checks were red when a run stopped for them. */
  awaited?: string[];
  /** The critic's last review, and a hash of what it was shown. */
  reviewed?: { subject: string; review: Review };
  /** The task id of the run's one repair, once that has been tried. */
  repair?: string;
  /** By task id. */
  passed: Record<string, Passed>;
  /** A fingerprint of each changed file, as the passed steps left it. */
  files: Record<string, string>;
}

export class Checkpoint implements Disposable {
  readonly progress: Progress = { approved: [], passed: {}, files: {} };
  readonly #folder: string;
  readonly #lock: Deno.FsFile;

  /** Holds the work tree until it is disposed of. The system frees the lock of a run that is killed. */
  constructor(readonly root: string, readonly name: string, { fresh = false }) {
    this.#folder = join(findRepository(root)!.gitDir, "anchor/runs");
    Deno.mkdirSync(this.#folder, { recursive: true });
    this.#lock = Deno.openSync(join(this.#folder, "lock"), { create: true, write: true });
    if (!this.#lock.tryLockSync(true)) {
      this.#lock.close();
      throw new AnchorError(`Another run is at work in ${root}. Wait for it, or use another worktree.`, Exit.failed);
    }
    if (!statOf(this.#file)) this.#adoptCrashed();
    const saved: Partial<Progress> = asObject(parseJson(readIfPresent(this.#file) ?? ""));
    Object.assign(this.progress, fresh ? { head: saved.head, reviewed: saved.reviewed } : saved);
  }

  /** Version 0.1.0 noted no first path, so a run that crashed before a rename has this name but for the hash at its end. */
  #adoptCrashed(): void {
    const { gitDir } = findRepository(this.root)!;
    const unhashed = (name: string): string => name.replace(/-[\da-f]+(?=\.|$)/, "");
    const journals = Array.from(Deno.readDirSync(this.#folder), ({ name }) => name)
      .filter((name) => unhashed(name) === `${unhashed(this.name)}.journal`).map((name) => join(this.#folder, name));
    const journal = journals.find((file) => predatesFirstTop(gitDir, file));
    if (!journal) return;
    Deno.renameSync(journal, this.journalFile);
    const progress = journal.replace(/journal$/, "json");
    if (statOf(progress)) Deno.renameSync(progress, this.#file);
  }

  get #file(): string {
    return join(this.#folder, `${this.name}.json`);
  }

  get journalFile(): string {
    return join(this.#folder, `${this.name}.journal`);
  }

  /** The highest tier that did any of the work. */
  get topTier(): Tier | undefined {
    return highestTier(Object.values(this.progress.passed).map(({ tier }) => tier));
  }

  update(changes: Partial<Progress>): void {
    Object.assign(this.progress, changes);
    replaceFile(this.#file, JSON.stringify(this.progress));
  }

  /**
   * Sets the tree that the run's diff starts from. A file that now holds other tasks starts from `tree`. A goal's new
   * plan adds to what its last one did.
   */
  startFrom(tree: string, tasks: { id: string }[]): { goesOn: boolean } {
    const { passed, draft } = this.progress;
    const goesOn = draft ? Object.keys(passed).length > 0 : tasks.some(({ id }) => id in passed);
    if (!goesOn) this.update({ base: tree, origin: undefined, repair: undefined, passed: {}, files: {} });
    return { goesOn };
  }

  async pass(task: string, step: Passed): Promise<void> {
    const { files, passed } = this.progress;
    this.update({
      files: { ...files, ...await fingerprints(this.root, step.changed) },
      passed: { ...passed, [task]: step },
    });
  }

  /** Whether a passed step's files are still as the run left them. */
  async isIntact({ changed }: Passed): Promise<boolean> {
    const now = await fingerprints(this.root, changed);
    return changed.length > 0 && changed.every((path) => now[path] === this.progress.files[path]);
  }

  [Symbol.dispose](): void {
    this.#lock.close();
  }
}

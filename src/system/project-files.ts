import { parse } from "jsonc-parser";
import { dirname, extname, join } from "node:path";
import { readIfPresent, statOf } from "./files.ts";

/** Hidden files, dependencies and build output. */
const NOT_SOURCE = /^(?:\..*|node_modules|venv|env|site-packages|__pycache__|vendor|target|build|dist)$/;
/** Enough for a guess, in a tree of any size. */
const MAX_LISTED_FOLDERS = 500;

/** A look at a project's files, for guessing what it is made with. */
export class ProjectFiles {
  #listing: string[] | undefined;

  constructor(private readonly root: string, private readonly parent?: ProjectFiles) {}

  /** The first of these paths that is there. A path may end in `*.ext`. */
  find(...patterns: string[]): string | undefined {
    return patterns.map((pattern) => this.#match(pattern)).find(Boolean);
  }

  /** The same, or else in the project that this one is a part of, where a workspace keeps its lock file. */
  findNearest(...patterns: string[]): string | undefined {
    return this.find(...patterns) ?? this.parent?.findNearest(...patterns);
  }

  text(name: string): string {
    return readIfPresent(join(this.root, name)) ?? "";
  }

  /** As much of a JSON file's tables as can be read: a mistake in it should not stop a guess. */
  json(name: string): Record<string, Record<string, unknown> | undefined> {
    return parse(this.text(name)) ?? {};
  }

  /** The source folders at the top. */
  folders(): string[] {
    return this.#sourceIn(".").filter(({ isDirectory }) => isDirectory).map(({ name }) => name);
  }

  within(folder: string): ProjectFiles {
    return new ProjectFiles(join(this.root, folder), this);
  }

  /** The source files, from the top down. */
  list(): string[] {
    if (this.#listing) return this.#listing;
    const [folders, files] = [["."], [] as string[]];
    for (const folder of folders) {
      for (const { name, isFile, isDirectory } of this.#sourceIn(folder)) {
        if (isFile) files.push(join(folder, name));
        if (isDirectory && folders.length < MAX_LISTED_FOLDERS) folders.push(join(folder, name));
      }
    }
    return this.#listing = files;
  }

  #match(pattern: string): string | undefined {
    if (!pattern.includes("*")) return statOf(join(this.root, pattern)) && pattern;
    const name = this.#sourceIn(dirname(pattern)).find(({ name }) => extname(name) === extname(pattern))?.name;
    return name && join(dirname(pattern), name);
  }

  #sourceIn(folder: string): Deno.DirEntry[] {
    try {
      return [...Deno.readDirSync(join(this.root, folder))].filter(({ name }) => !NOT_SOURCE.test(name))
        .sort((a, b) => a.name < b.name ? -1 : 1);
    } catch {
      // It is not there, or only root may read it, as with a database's folder that a container made.
      return [];
    }
  }
}

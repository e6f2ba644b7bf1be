// The files that a model may be shown beyond its scope.
import { isSecretFile } from "../rules/secret-files.ts";
import { closedBy, warnedAgainst } from "../rules/secrets/closed-paths.ts";
import type { Secrets } from "../rules/secrets/secrets.ts";
import { findRepository } from "../system/root.ts";
import { entryAt, listFiles, textAt } from "./files.ts";
import { Source } from "./source.ts";

/** A larger file is data or a build's output. */
const MAX_BYTES = 2_000_000;
const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|kts?|scala|swift|rb|php|cs|c|cc|cpp|h|hpp|exs?|dart|lua|zig|vue|svelte|sh)$/i;

export function isCode(path: string): boolean {
  return CODE_FILE.test(path);
}

interface Access {
  secrets: Secrets;
  /** The texts that may say which files no model is to see: the conventions, a goal, a plan. */
  orders: string[];
  /** Files that belong to the task, such as its check's script. They count as tracked. */
  own?: string[];
}

/** When a file's text is shown: if the model asks, or only if the task or its failing check points to it. */
type ShownWhen = "asked" | "pointed" | "never";

export class Codebase {
  /** Every file whose name may be shown. */
  readonly paths: string[];
  readonly #files: Map<string, ShownWhen>;
  readonly #sources = new Map<string, Source>();

  private constructor(readonly root: string, readonly secrets: Secrets, files: Map<string, ShownWhen>) {
    this.#files = files;
    this.paths = [...files.keys()];
  }

  static async open(root: string, { secrets, orders, own = [] }: Access): Promise<Codebase> {
    const listed = findRepository(root) ? [...await listFiles(root)] : [];
    const closers = [isSecretFile, ...orders.map(closedBy)];
    const owned = new Set(own);
    const isWarnedAgainst = warnedAgainst(orders.join("\n\n"));
    const accessTo = (path: string, isTracked: boolean): ShownWhen =>
      owned.has(path) ? "asked" : isWarnedAgainst(path) ? "never" : isTracked ? "asked" : "pointed";
    const open = listed.filter(([path]) => !closers.some((closes) => closes(path)));
    return new Codebase(
      root,
      secrets,
      new Map(open.map(([path, { isTracked }]) => [path, accessTo(path, isTracked)])),
    );
  }

  mayAskFor(path: string): boolean {
    return this.#files.get(path) === "asked";
  }

  /** The file that a name stands for: its path, or the end of only one path, as test runners print it. */
  find(name: string): string | undefined {
    const path = name.replace(`${this.root}/`, "").replaceAll("\\", "/").replace(/^\.\//, "");
    if (this.#files.has(path)) return path;
    const [only, another] = /\.\w+$/.test(path) ? this.paths.filter((each) => each.endsWith(`/${path}`)) : [];
    return another ? undefined : only;
  }

  /** A file's text as it is now, if it may be shown. */
  text(path: string): string | undefined {
    const mayShow = (this.#files.get(path) ?? "never") !== "never";
    return mayShow && (entryAt(this.root, path)?.size ?? 0) <= MAX_BYTES ? textAt(this.root, path) : undefined;
  }

  read(path: string): Source | undefined {
    const text = this.text(path);
    return text === undefined ? undefined : this.sourceOf(path, text);
  }

  /** The same text gives the same `Source`, so that it is parsed once. */
  sourceOf(path: string, text: string): Source {
    if (this.#sources.get(path)?.text !== text) this.#sources.set(path, new Source(path, text));
    return this.#sources.get(path)!;
  }
}

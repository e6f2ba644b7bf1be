// Whether a reply's code stands for a whole file or class, or only for the definitions in it. To take a part for the
// whole would erase the rest, so what a reply leaves out goes only where the reply shows that this is meant.
import { indentOf } from "../indentation.ts";
import { filled } from "../lines.ts";
import { namesBoundBy } from "./imports.ts";
import { allOf, codeOf, docstringOf, isFunction, type Outline, type Unit } from "./outline.ts";

export interface PartClues {
  /** Its size, its indentation or the excerpt that it answers says that it is a part. */
  isPart: boolean;
  isUnnamed?: boolean;
  /** The names that the reply says it removes. */
  removed?: string[];
  /** The filled lines that the reply writes to other files. */
  written: ReadonlySet<string>;
  /** The reply's lines that stand for code, such as "// ... other methods". */
  gaps: { index: number; indent: string }[];
}

/** A line that binds names in a way that the outline does not show, such as an import inside a function. */
const BINDING = /\b\w+(?= :?= )|^[ \t]*(?:async )?(?:from \S+ import|import|def|function|class) .*/gm;

export class Extent {
  constructor(readonly file: Outline, readonly reply: Outline, readonly clues: PartClues) {}

  get isWholeFile(): boolean {
    const { file, reply, clues } = this;
    if (clues.isPart || this.#needsRest) return false;
    if (this.#hasHeader && this.#repeats(reply.units, file.units)) return true;

    // A type's methods may be spread over several blocks.
    const blocks = ({ units }: Outline): Map<string, Unit[]> => Map.groupBy(units, ({ key }) => key);
    const [olds, members] = [blocks(file), (units: Unit[] = []): Unit[] => units.flatMap((unit) => unit.members)];
    const hasPartOfClass = blocks(reply).entries().some(([key, units]) =>
      members(units).length > 0 && !this.#hasAll(units[0]!, members(units), members(olds.get(key)))
    );
    if (hasPartOfClass) return false;
    if (this.#repeats(allOf(reply.units), allOf(file.units))) return true;
    if (this.#losesDocstring) return false;

    // A statement has no name, so one that was rewritten seems to be lost while another seems new.
    const lost = this.#lost(reply.units, file.units);
    const added = reply.units.filter((unit) => this.#isValue(unit, reply) && !olds.has(unit.key));
    const isRewritten = this.#hasHeader && lost.length <= added.length && lost.every((old) => this.#isValue(old, file));
    return isRewritten || (lost.length === 0 && !clues.isUnnamed);
  }

  isWholeClass(now: Unit, old: Unit): boolean {
    return this.#hasAll(now, now.members, old.members);
  }

  /** For a reply whose names are all new: whether it adds to the file, rather than saying that it is the file. */
  get isAddition(): boolean {
    const { isPart, isUnnamed, gaps } = this.clues;
    const [had, has] = [this.file, this.reply].map((code) =>
      code.units.filter((unit) => isFunction(unit, code)).length
    );
    return has! > 0 && (gaps.length > 0 || Boolean(isUnnamed) || (!isPart && has! < had! && !this.#hasHeader));
  }

  get #hasHeader(): boolean {
    return this.reply.units.some(({ kind }) => kind === "import" || kind === "preamble");
  }

  get #losesDocstring(): boolean {
    const documented = (code: Outline, isWanted: boolean): Set<string> =>
      new Set(
        allOf(code.units).filter((unit) => {
          const place = docstringOf(unit, code);
          return place && (place.end > place.start) === isWanted;
        }).map(({ key }) => key),
      );
    return !documented(this.file, true).isDisjointFrom(documented(this.reply, false));
  }

  /** Whether the reply uses an import or a definition that only the file has. */
  get #needsRest(): boolean {
    const bound = (code: Outline): Set<string> =>
      new Set(code.units.flatMap((unit) => unit.kind === "import" ? namesBoundBy(unit, code) : unit.name || []));
    const text = this.reply.lines.join("\n");
    const rebound = new Set(text.match(BINDING)?.flatMap((line) => line.split("(")[0]!.match(/\w+/g) ?? []));
    return bound(this.file).difference(bound(this.reply)).difference(rebound).intersection(this.reply.names).size > 0;
  }

  #hasAll(owner: Unit, members: Unit[], olds: Unit[]): boolean {
    const { reply, clues: { gaps, isPart } } = this;
    const depth = indentOf(reply.lines[owner.head]!).length;
    if (gaps.some(({ index, indent }) => index > owner.head && indent.length > depth)) return false;
    const lost = this.#lost(members, olds);
    const called = new Set(codeOf(owner, reply).match(/(?<=\b(?:this|self)\.)\w+(?=\()/g));
    return lost.length === 0 || (!isPart && this.#repeats(members, olds) && !lost.some(({ name }) => called.has(name)));
  }

  /** A model that copies out a function which it does not change is writing everything. */
  #repeats(units: Unit[], olds: Unit[]): boolean {
    const codes = new Set(olds.filter((old) => isFunction(old, this.file)).map((old) => codeOf(old, this.file)));
    return units.some((unit) => codes.has(codeOf(unit, this.reply)));
  }

  /** The units that the reply lacks, and neither says that it removes nor moves to another file. */
  #lost(units: Unit[], olds: Unit[]): Unit[] {
    const keys = new Set(units.map(({ key }) => key));
    const hasMoved = ({ codeStart, end }: Unit): boolean =>
      filled(this.file.lines.slice(codeStart, end)).every((line) => this.clues.written.has(line));
    return olds.filter((old) =>
      old.kind !== "import" && !keys.has(old.key) && !this.clues.removed?.includes(old.name) &&
      !(old.name && hasMoved(old))
    );
  }

  #isValue(unit: Unit, code: Outline): boolean {
    return unit.kind !== "import" && !isFunction(unit, code);
  }
}

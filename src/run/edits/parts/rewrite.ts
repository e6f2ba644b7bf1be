// A definition as a reply rewrote it. Models forget what stands around the code: its comment, decorators, `export` and
// docstring. Those stay, unless they are all that differs, which shows that the model meant it.
import { indentOf, levelled, shifted } from "../indentation.ts";
import { codeOf, docstringOf, type Outline, ownStart, type Unit } from "./outline.ts";

interface Version {
  unit: Unit;
  code: Outline;
}

/** "export ", "export default ", "pub(crate) " */
const VISIBILITY = /^\s*((?:export (?:default )?|pub(?:\(\w+\))? )?)/;

/** "class Stack:", "export class Stack {" */
const BARE_CLASS = /\bclass \w+ ?[:{]\s*$/;

export class Rewrite {
  readonly #hasSameBody: boolean;
  readonly #comment: string[];

  constructor(readonly old: Version, readonly now: Version) {
    this.#hasSameBody = bodyOf(old) === bodyOf(now);
    // A remark such as "// Fixed version" does not take the place of a doc comment.
    const start = ownStart(old.unit, old.code);
    const isRemark = start < old.unit.codeStart &&
      openerOf(old.code.lines[start]!) !== openerOf(now.code.lines[now.unit.start]!);
    this.#comment = isRemark ? [] : this.#fitted(now.unit.start, now.unit.codeStart);
  }

  /** The first line of the file that is replaced. */
  get start(): number {
    const { unit, code } = this.old;
    return this.#comment.length > 0 ? ownStart(unit, code) : unit.codeStart;
  }

  get changesNothing(): boolean {
    const { old, now } = this;
    return this.#comment.length === 0 && codeOf(old.unit, old.code) === codeOf(now.unit, now.code);
  }

  get lines(): string[] {
    const { old, now } = this;
    const lines = [...this.#above, this.#head, ...this.#body];
    const isListed = old.code.lines[old.unit.end - 1]!.trimEnd().endsWith("},");
    return isListed && now.code.lines[now.unit.end - 1]!.endsWith("}") ? lines.with(-1, `${lines.at(-1)},`) : lines;
  }

  /** For a class of which only some members are given. Its name alone says where they go, and drops no base class. */
  get classHeading(): string[] {
    return [...this.#above, BARE_CLASS.test(this.#head) ? this.#oldHead : this.#head];
  }

  get #above(): string[] {
    const { old: { unit: old, code }, now: { unit } } = this;
    const isOwn = unit.codeStart < unit.head || this.#hasSameBody;
    return [
      ...this.#comment,
      ...isOwn ? this.#fitted(unit.codeStart, unit.head) : code.lines.slice(old.codeStart, old.head),
    ];
  }

  get #oldHead(): string {
    return this.old.code.lines[this.old.unit.head]!;
  }

  get #head(): string {
    const [head = ""] = this.#fitted(this.now.unit.head, this.now.unit.head + 1);
    if (this.#hasSameBody || VISIBILITY.exec(head)![1]) return head;
    return indentOf(head) + VISIBILITY.exec(this.#oldHead)![1] + head.trimStart();
  }

  get #body(): string[] {
    const { old, now: { unit, code } } = this;
    const [had, has] = [docstringOf(old.unit, old.code), docstringOf(unit, code)];
    const body = this.#fitted(unit.head + 1, unit.end);
    if (!had || !has || has.end > has.start || had.end === had.start || this.#hasSameBody) return body;
    const docstring = old.code.lines.slice(had.start, had.end);
    const depth = indentOf(body.slice(has.start - unit.head - 1).find((line) => line.trim()) ?? "");
    return body.toSpliced(has.start - unit.head - 1, 0, ...shifted(docstring, indentOf(docstring[0]!), depth));
  }

  /** Lines of the reply, at the depth that the definition has in the file. */
  #fitted(start: number, end: number): string[] {
    const { unit, code: { lines } } = this.now;
    return shifted(lines.slice(start, end), indentOf(lines[unit.head]!), indentOf(this.#oldHead));
  }
}

function bodyOf({ unit, code }: Version): string {
  const { start, end } = docstringOf(unit, code) ?? { start: unit.end, end: unit.end };
  return levelled([...code.lines.slice(unit.head, start), ...code.lines.slice(end, unit.end)]).join("\n")
    .replace(VISIBILITY, "");
}

/** What a comment starts with, such as "//" or "/**". */
function openerOf(line: string): string {
  return /^\s*([^\w\s]*)/.exec(line)![1]!;
}

// Parses the events of one stream. From most servers they differ only in their piece of text, and then only that is parsed.
import { parseJson } from "../base/json.ts";

const TEXT_FIELD =
  /"(?:content|reasoning_content|reasoning|arguments|text|thinking|partial_json)": ?("(?:[^"\\]|\\.)*")/;
/** A JSON string that holds no escape, and so is its own text. */
const PLAIN_STRING = /^"[ !#-[\]-\uffff]*"$/;
/** Stands for the text while its place in the event is looked for. */
const MARK = "\0";
/** Learning costs a second parse, so it is tried for only one in this many of the events that do not fit. */
const LEARN_EVERY = 16;
const MAX_CHARACTERS = 2000;

type Node = Record<string, unknown>;
type Path = (string | number)[];

/** An event's JSON around its text, and that event with the fields that lead to the text. */
interface Mould {
  before: string;
  after: string;
  event: Node;
  path: Path;
}

export class EventParser {
  #mould: Mould | undefined;
  /** The opening event is unlike the rest. */
  #misfits = -1;

  /** As `parseJson`, but events may share the parts in which they are alike. */
  parse(data: string): unknown {
    const cast = this.#mould && castIn(this.#mould, data);
    if (cast) return cast;
    if (this.#misfits++ % LEARN_EVERY === 0) this.#mould = mouldOf(data) ?? this.#mould;
    return parseJson(data);
  }
}

function castIn({ before, after, event, path }: Mould, data: string): Node | undefined {
  if (data.slice(0, before.length) !== before || data.slice(-after.length) !== after) return undefined;
  const json = data.slice(before.length, -after.length);
  const text = PLAIN_STRING.test(json) ? json.slice(1, -1) : parseJson(json);
  return typeof text === "string" ? withText(event, path, text) : undefined;
}

function withText(node: Node, path: Path, text: string, depth = 0): Node {
  const copy = (Array.isArray(node) ? node.slice() : { ...node }) as Node;
  const field = path[depth]!;
  copy[field] = depth === path.length - 1 ? text : withText(node[field] as Node, path, text, depth + 1);
  return copy;
}

function mouldOf(data: string): Mould | undefined {
  const found = data.length <= MAX_CHARACTERS && !data.includes("\\u0000") && TEXT_FIELD.exec(data);
  if (!found) return undefined;
  const end = found.index + found[0].length;
  const [before, after] = [data.slice(0, end - found[1]!.length), data.slice(end)];
  const event = parseJson(before + JSON.stringify(MARK) + after);
  const path = pathToMark(event);
  return path && { before, after, event: event as Node, path };
}

function pathToMark(value: unknown): Path | undefined {
  if (typeof value !== "object" || value === null) return value === MARK ? [] : undefined;
  for (const [field, part] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const rest = pathToMark(part);
    if (rest) return [field, ...rest];
  }
}

// A request body that can be sent on with a few fields changed. Everything else keeps the caller's own bytes, which
// saves serialising a large conversation again, and keeps numbers that JavaScript would round.
import { free } from "../base/bytes.ts";
import { messageOf } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { badRequest } from "./refusal.ts";

const MAX_NESTING = 200;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const decoder = new TextDecoder();
const encoder = new TextEncoder();

/** One `"name": value` of the top-level object, as byte offsets. */
interface Member {
  start: number;
  nameEnd: number;
  end: number;
}

export class RequestBody {
  #fields: JsonObject | undefined;
  readonly #bytes: Uint8Array<ArrayBuffer>;
  readonly #members: Member[];
  readonly #replaced = new Map<string, unknown>();

  constructor(bytes: Uint8Array<ArrayBuffer>) {
    this.#bytes = bytes;
    this.#members = findMembers(bytes);
    this.#fields = parseObject(bytes);
  }

  get fields(): JsonObject {
    return this.#fields ??= Object.assign(parseObject(this.#bytes), Object.fromEntries(this.#replaced));
  }

  /**
   * For the wait on an endpoint. A parsed conversation that is kept meanwhile is copied by each collection, and then
   * stays as garbage. The few calls that need it again parse it again.
   */
  forgetFields(): void {
    this.#fields = undefined;
  }

  /** Changes a field for every endpoint that the call may go to. */
  replace(name: string, value: unknown): void {
    this.fields[name] = value;
    this.#replaced.set(name, value);
  }

  /** The bytes of `changed`, a shallow copy of `fields` in which an untouched field is the same value. */
  encode(changed: JsonObject): Uint8Array<ArrayBuffer> {
    const members = new Map<string, Uint8Array>();
    for (const { start, nameEnd, end } of this.#members) {
      // Of two members with one name the last wins, as in `fields`. Sending both would let a server read the other.
      members.set(JSON.parse(decoder.decode(this.#bytes.subarray(start, nameEnd))), this.#bytes.subarray(start, end));
    }
    const parts = Object.entries(changed).filter(([, value]) => value !== undefined).map(([name, value]) =>
      value === this.fields[name] && !this.#replaced.has(name) ? members.get(name)! : encodeMember(name, value)
    );
    return enclose("{", parts, "}");
  }

  /** For when nothing more will be encoded. */
  free(): void {
    free(this.#bytes);
  }
}

function parseObject(bytes: Uint8Array): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(decoder.decode(bytes));
  } catch (error) {
    // V8 quotes the text around the fault, and a prompt must not reach a log.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw badRequest("invalid_json", `The request body is not valid JSON${place ? ` (${place})` : ""}.`);
  }
  if (!isObject(value)) throw badRequest("invalid_json", "The request body must be a JSON object.");
  return value;
}

/** Runs before the parser, so that a body nested past the limit is refused before it can fill the heap. */
function findMembers(bytes: Uint8Array): Member[] {
  const members: Member[] = [];
  let open: Member | undefined;
  let depth = 0;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === QUOTE) {
      const start = index;
      index = closingQuote(bytes, index);
      if (depth === 1 && !open) {
        open = { start, nameEnd: index + 1, end: 0 };
        members.push(open);
      }
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (++depth > MAX_NESTING) {
        throw badRequest("too_deep", `The request body is nested more than ${MAX_NESTING} levels deep.`);
      }
    } else if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (depth === 1 && open) {
        open.end = index;
        open = undefined;
      }
      if (byte !== COMMA) depth--;
    }
  }
  return members;
}

/**
 * Finds the end of a JSON string. Most of a large body is read here. Stopping only at quotes, and looking back from
 * them, is faster than following escapes.
 */
function closingQuote(bytes: Uint8Array, opening: number): number {
  const { length } = bytes;
  for (let index = opening + 1; index < length; index++) {
    if (bytes[index] !== QUOTE) continue;
    let start = index;
    while (bytes[start - 1] === BACKSLASH) start--;
    if ((index - start) % 2 === 0) return index;
  }
  return length;
}

function encodeMember(name: string, value: unknown): Uint8Array {
  const label = `${JSON.stringify(name)}:`;
  if (!Array.isArray(value)) return encoder.encode(label + JSON.stringify(value));
  // Item by item, because one character outside Latin-1 would put a whole conversation on V8's slow path.
  return enclose(`${label}[`, value.map((item) => encoder.encode(JSON.stringify(item ?? null))), "]");
}

/** The parts with commas between them. */
function enclose(opening: string, parts: Uint8Array[], closing: "]" | "}"): Uint8Array<ArrayBuffer> {
  const start = encoder.encode(opening);
  const joined = new Uint8Array(
    parts.reduce((length, part) => length + part.length, start.length + Math.max(parts.length, 1)),
  );
  joined.set(start);
  let offset = start.length;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
    joined[offset++] = COMMA;
  }
  joined[joined.length - 1] = closing.charCodeAt(0);
  return joined;
}

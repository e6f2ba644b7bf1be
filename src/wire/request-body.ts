// A request body that can be sent on with a few fields changed. Everything else keeps the caller's own bytes, which
// saves serialising a large conversation again, and keeps numbers that JavaScript would round.
import { free, joinBytes, sharedLength } from "../base/bytes.ts";
import { messageOf } from "../base/errors.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { findMembers, type Member, membersBefore } from "./json-members.ts";
import { badRequest } from "./refusal.ts";

const decoder = new TextDecoder();
const encoder = new TextEncoder();
const COMMA = encoder.encode(",");
const BRACES = [encoder.encode("{"), encoder.encode("}")] as const;

export class RequestBody {
  readonly #bytes: Uint8Array<ArrayBuffer>;
  readonly #members: Member[];
  #names: string[] | undefined;
  /** Later requests may share its values, so nothing inside it is ever changed. */
  #parsed: JsonObject | undefined;
  #replaced: JsonObject | undefined;
  /** Much of it was sent before. */
  readonly #isContinuation: boolean;
  /** It or the caller's last request is a continuation. An agent that has compacted its conversation goes on with that. */
  readonly #isLikelyToGoOn: boolean;

  /** As far as it starts like `earlier`, it takes that one's values and is not read. */
  constructor(bytes: Uint8Array<ArrayBuffer>, earlier?: RequestBody) {
    const shared = earlier ? sharedLength(earlier.#bytes, bytes) : 0;
    this.#isContinuation = shared > bytes.length / 4;
    this.#isLikelyToGoOn = this.#isContinuation || (earlier !== undefined && earlier.#isContinuation);
    const known = earlier && earlier.#parsed ? membersBefore(earlier.#members, shared) : [];
    this.#bytes = bytes;
    this.#members = findMembers(bytes, known);
    this.#parsed = (known.length > 0 && this.#parseAfter(earlier!, known)) || parseObject(bytes);
  }

  get length(): number {
    return this.#bytes.length;
  }

  /** Whether a later request could share items with it. */
  get hasList(): boolean {
    return this.#members.some(({ commas }) => commas?.length);
  }

  get fields(): JsonObject {
    return this.#replaced ? { ...this.#asSent, ...this.#replaced } : this.#asSent;
  }

  /**
   * For the wait on an endpoint. A parsed conversation that is kept meanwhile is copied by each collection, and then
   * stays as garbage. The few calls that need it again parse it again. One that the next request may go on from stays.
   */
  forgetFields(): void {
    if (!this.#isLikelyToGoOn) this.#parsed = undefined;
  }

  /** Changes a field for every endpoint that the call may go to. */
  replace(name: string, value: unknown): void {
    this.#replaced = { ...this.#replaced, [name]: value };
  }

  /**
   * The bytes of `changed`, a shallow copy of `fields` in which an untouched field is the same value. They are in parts,
   * so that a conversation need not be copied.
   */
  encode(changed: JsonObject): Uint8Array[] {
    // Of two members with one name the last wins, as in `fields`. Sending both would let a server read the other.
    const members = new Map(this.#memberNames.map((name, index) => [name, this.#members[index]!]));
    const parts = Object.entries(changed).filter(([, value]) => value !== undefined).map(([name, value]) => {
      const member = value === this.#asSent[name] && members.get(name);
      return member ? this.#bytes.subarray(member.start, member.end) : encodeMember(name, value);
    });
    return enclose(parts, BRACES);
  }

  /** For when nothing more will be encoded. */
  free(): void {
    free(this.#bytes);
  }

  get #asSent(): JsonObject {
    return this.#parsed ??= parseObject(this.#bytes);
  }

  get #memberNames(): string[] {
    return this.#names ??= this.#members.map(({ start, nameEnd }) =>
      JSON.parse(decoder.decode(this.#bytes.subarray(start, nameEnd)))
    );
  }

  get #repeatsName(): boolean {
    return new Set(this.#memberNames).size < this.#members.length;
  }

  /** Parses what follows the `known` members, the last of which is a list that goes on. Nothing if that is in doubt. */
  #parseAfter(earlier: RequestBody, known: Member[]): JsonObject | undefined {
    const names = earlier.#memberNames.slice(0, known.length);
    const list = names.pop()!;
    const commas = known.at(-1)!.commas!;
    // The 0 stands for the items that are known.
    const rest = parseJson(`{${JSON.stringify(list)}:[0${decoder.decode(this.#bytes.subarray(commas.at(-1)))}`);
    if (!isObject(rest) || this.#repeatsName || earlier.#repeatsName) return undefined;
    const before = earlier.#asSent;
    const items = (before[list] as unknown[]).slice(0, commas.length).concat((rest[list] as unknown[]).slice(1));
    return { ...Object.fromEntries(names.map((name) => [name, before[name]])), ...rest, [list]: items };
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

function encodeMember(name: string, value: unknown): Uint8Array {
  const label = `${JSON.stringify(name)}:`;
  if (!Array.isArray(value)) return encoder.encode(label + JSON.stringify(value));
  // Item by item, because one character outside Latin-1 would put a whole conversation on V8's slow path.
  const items = value.map((item) => encoder.encode(JSON.stringify(item ?? null)));
  return joinBytes(enclose(items, [encoder.encode(`${label}[`), encoder.encode("]")]));
}

/** The parts with commas between them. */
function enclose(parts: Uint8Array[], [opening, closing]: readonly [Uint8Array, Uint8Array]): Uint8Array[] {
  const enclosed = [opening];
  for (const part of parts) {
    if (enclosed.length > 1) enclosed.push(COMMA);
    enclosed.push(part);
  }
  enclosed.push(closing);
  return enclosed;
}

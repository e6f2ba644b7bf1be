// Finds where the top-level members of a JSON object lie in its bytes. It leaves checking the syntax to the parser.
import { badRequest } from "./refusal.ts";

const MAX_NESTING = 200;
/** Above the turns of any conversation. */
const MAX_COMMAS = 20_000;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;

/** One `"name": value`, as byte offsets. */
export interface Member {
  start: number;
  nameEnd: number;
  end: number;
  /** In a list, the comma that follows each item. */
  commas: number[] | undefined;
}

/**
 * Runs before the parser, so that a body nested past the limit is refused before it can fill the heap. With `known`,
 * which `membersBefore` gave, it starts at their last comma.
 */
export function findMembers(bytes: Uint8Array, known: Member[] = []): Member[] {
  const members = [...known];
  const resumed = members.pop();
  let open: Member | undefined = resumed && { ...resumed, commas: [...resumed.commas!] };
  let depth = open ? 2 : 0;
  if (open) members.push(open);
  for (let index = open ? open.commas!.at(-1)! + 1 : 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === QUOTE) {
      const start = index;
      index = closingQuote(bytes, index);
      if (depth === 1 && !open) members.push(open = { start, nameEnd: index + 1, end: 0, commas: undefined });
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (depth === 1 && open && byte === OPEN_ARRAY) open.commas = [];
      if (++depth > MAX_NESTING) {
        throw badRequest("too_deep", `The request body is nested more than ${MAX_NESTING} levels deep.`);
      }
    } else if (byte === COMMA && depth === 2) {
      if (open?.commas && open.commas.length < MAX_COMMAS) open.commas.push(index);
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

/** The members as far as the last comma of a list that stands before `offset`. None if there is no such comma. */
export function membersBefore(members: Member[], offset: number): Member[] {
  const index = members.findLastIndex(({ commas }) => (commas?.[0] ?? Infinity) < offset);
  const list = members[index];
  return list ? [...members.slice(0, index), { ...list, commas: list.commas!.filter((at) => at < offset) }] : [];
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

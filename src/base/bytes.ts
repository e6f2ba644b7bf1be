/**
 * Gives the memory back now, and leaves `bytes` empty. The collector lets 64 MB of long-lived buffers die before it
 * looks, and the process does not shrink afterwards.
 */
export function free(bytes: Uint8Array<ArrayBuffer>): void {
  bytes.buffer.transfer(0);
}

/** How many bytes the two start with alike. */
export function sharedLength(a: Uint8Array, b: Uint8Array): number {
  const [left, right] = [wordsOf(a), wordsOf(b)];
  const words = Math.min(left.length, right.length);
  let word = 0;
  while (word < words && left[word] === right[word]) word++;
  let length = word * 8;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The bytes eight at a time. A view of that kind can start only at a multiple of eight. */
function wordsOf({ buffer, byteOffset, length }: Uint8Array): BigInt64Array {
  return byteOffset % 8 === 0 ? new BigInt64Array(buffer, byteOffset, length >> 3) : new BigInt64Array();
}

export function joinBytes(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}

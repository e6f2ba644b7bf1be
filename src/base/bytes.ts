/**
 * Gives the memory back now, and leaves `bytes` empty. The collector lets 64 MB of long-lived buffers die before it
 * looks, and the process does not shrink afterwards.
 */
export function free(bytes: Uint8Array<ArrayBuffer>): void {
  bytes.buffer.transfer(0);
}

/** How many bytes the two start with alike. */
export function sharedLength(a: Uint8Array, b: Uint8Array): number {
  const most = Math.min(a.length, b.length);
  const [left, right] = [new DataView(a.buffer, a.byteOffset), new DataView(b.buffer, b.byteOffset)];
  let length = 0;
  while (length + 4 <= most && left.getInt32(length, true) === right.getInt32(length, true)) length += 4;
  while (length < most && a[length] === b[length]) length++;
  return length;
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

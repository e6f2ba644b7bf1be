/**
 * Gives the memory back now, and leaves `bytes` empty. The collector lets 64 MB of long-lived buffers die before it
 * looks, and the process does not shrink afterwards.
 */
export function free(bytes: Uint8Array<ArrayBuffer>): void {
  bytes.buffer.transfer(0);
}

// A short text that changes whenever a file's content or kind does.
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { statOf } from "./files.ts";

export const ABSENT = "absent";
/** A larger file is told apart by its size and time. */
export const MAX_HASHED_BYTES = 16 * 2 ** 20;

export function fingerprintOf(path: string): string {
  const info = statOf(path, Deno.lstatSync);
  if (!info) return ABSENT;
  if (info.isSymlink) return `link ${Deno.readLinkSync(path)}`;
  if (info.isDirectory) return "folder";
  const executable = (info.mode ?? 0) & 0o100;
  const content = info.isFile && info.size <= MAX_HASHED_BYTES ? readableContent(path) : undefined;
  return `${executable} ${content ? digestOf(content) : `${info.size} ${info.mtime?.getTime()}`}`;
}

/** What a fingerprint says of a plain file. Undefined for anything else, and for a file that was not hashed. */
export function parseFingerprint(fingerprint: string): { isExecutable: boolean; digest: string } | undefined {
  const [, executable, digest] = /^(\d+) ([\da-f]{16})$/.exec(fingerprint) ?? [];
  return digest ? { isExecutable: executable !== "0", digest } : undefined;
}

/** The native hash is many times faster, but takes as long to load as this much takes to hash without it. */
const WORTH_NATIVE_BYTES = 2 ** 21;
let hashedBytes = 0;

/** The first 16 hex digits of the SHA-256. */
export function digestOf(content: string | Uint8Array): string {
  hashedBytes += content.length;
  const hex = hashedBytes < WORTH_NATIVE_BYTES
    ? bytesToHex(sha256(content))
    : process.getBuiltinModule("node:crypto").hash("sha256", content);
  return hex.slice(0, 16);
}

/** A file's bytes, if they can be read. Containers leave files that only root may read. */
function readableContent(path: string): Uint8Array | undefined {
  try {
    return Deno.readFileSync(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
  }
}

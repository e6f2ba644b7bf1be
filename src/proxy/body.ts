import { free } from "../base/bytes.ts";
import { badRequest, Refusal } from "../wire/refusal.ts";
import { readAll } from "./transport.ts";

/** `arrayBuffer` is faster than a reader, but Deno then keeps twice the body's size for as long as the reply streams. */
const READ_AT_ONCE = 512 * 1024;

/** The request's bytes. One that is too large is refused before it is held in memory. */
export async function readBody(request: Request, limit: number): Promise<Uint8Array<ArrayBuffer>> {
  if ((request.headers.get("content-encoding") ?? "identity") !== "identity") {
    throw new Refusal({
      status: 415,
      code: "compressed_body",
      message: "Anchor has to read each request, so send it uncompressed.",
    });
  }
  let bytes: Uint8Array<ArrayBuffer> | undefined;
  try {
    const declared = request.headers.get("content-length");
    if (declared === null) {
      const reader = request.body?.getReader();
      bytes = await readAll(async () => (await reader?.read())?.value, limit);
    } else if (Number(declared) <= limit) bytes = await readDeclared(request, Number(declared));
  } catch {
    throw badRequest("incomplete_body", "The connection ended before the whole request body had arrived.");
  }
  if (bytes) return bytes;
  throw new Refusal({
    status: 413,
    code: "body_too_large",
    message: `The request body is larger than the limit of ${limit / 2 ** 20} MB.`,
  });
}

async function readDeclared(request: Request, length: number): Promise<Uint8Array<ArrayBuffer>> {
  if (length <= READ_AT_ONCE) return new Uint8Array(await request.arrayBuffer());
  const bytes = new Uint8Array(length);
  let offset = 0;
  for await (const chunk of request.body!) {
    bytes.set(chunk, offset);
    offset += chunk.length;
    free(chunk);
  }
  return bytes;
}

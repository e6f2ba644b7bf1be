// What differs between two runs of one command. Other digits stay: "3 failed" and "2 failed" differ.

const VOLATILE = new RegExp(
  [
    /(?<![\w.])\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?)\b/, // 12ms, 0.31 seconds
    /(?:duration|wall_time)\w*"?:? ?[\d.]+/, // duration_ms: 41.7
    /\d\d[:_]\d\d[:_]\d\d(?:[._,]\d+)?/, // 14:02:59.120
    /(?:Chunk ID|chunk_id|[Oo]riginal.token.count|pid|seed|node)"?[:= ] ?"?[\da-f]+\b/, // Chunk ID: 4f2a1c, (node:4121)
    /0x[\da-f]{6,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/, // an address, a UUID
    /\/tmp\/[\w.-]+(?:\/pytest-\d+)?/, // /tmp/tmpk2x9
  ].map(({ source }) => source).join("|"),
  "g",
);

export function withoutVolatile(text: string): string {
  return text.replace(VOLATILE, "");
}

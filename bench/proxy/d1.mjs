// Miniflare's stand-in for D1, as a server of its own, so that its CPU is counted apart from the Worker's.
// Usage: node d1.mjs PORT
import { Miniflare } from "miniflare";

// In memory, or a run would mostly wait for the disk.
process.env.TMPDIR = "/dev/shm";

// A D1 binding is a client around this fetcher, and the Worker's own binding speaks to it in the same words.
await new Miniflare({
  modules: true,
  script: "export default { fetch: (request, env) => env.LEDGER.fetcher.fetch(request) }",
  compatibilityDate: "2026-04-01",
  d1Databases: ["LEDGER"],
  cf: false,
  host: "127.0.0.1",
  unsafeDirectSockets: [{ host: "127.0.0.1", port: Number(process.argv[2]) }],
}).ready;

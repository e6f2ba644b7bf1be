// Runs the bundle that `wrangler deploy` would upload in real workerd, with the bindings and flags of wrangler.toml.
// Usage: node workerd.mjs STATE_FOLDER VARIABLES_AS_JSON
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Miniflare } from "miniflare";
import { parse } from "smol-toml";

const checkout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const [state, variables] = process.argv.slice(2);
const config = parse(readFileSync(checkout("wrangler.toml"), "utf8"));
// Each Worker has a socket of its own, as Miniflare's front door would add a hop to every call.
const common = { compatibilityDate: config.compatibility_date, unsafeDirectSockets: [{ host: "127.0.0.1" }] };

const clocked = {
  type: "ESModule",
  path: checkout(".wrangler/bundle/clocked.js"),
  contents: readFileSync(checkout("test/support/clock/worker.mjs"), "utf8"),
};

const anchor = {
  ...common,
  name: "anchor",
  modules: [...JSON.parse(variables).TEST_CLOCK ? [clocked] : [], {
    type: "ESModule",
    path: checkout(".wrangler/bundle/worker.js"),
  }],
  modulesRoot: checkout(".wrangler/bundle"),
  compatibilityFlags: config.compatibility_flags,
  d1Databases: config.d1_databases.map(({ binding }) => binding),
  kvNamespaces: config.kv_namespaces.map(({ binding }) => binding),
  bindings: JSON.parse(variables),
};

// Local workerd notices a closed socket only when it writes to it. A caller that leaves before any reply is
// therefore played by another Worker, whose leaving it does notice.
const impatient = {
  ...common,
  name: "impatient",
  modules: true,
  script: `export default {
    fetch: (request, env) => env.ANCHOR.fetch(request, { signal: AbortSignal.timeout(400) }).catch(() => new Response("left")),
  }`,
  serviceBindings: { ANCHOR: "anchor" },
};

const workerd = new Miniflare({
  workers: [anchor, impatient],
  defaultPersistRoot: state,
  cf: false,
  host: "127.0.0.1",
});
const [url, impatientUrl] = await Promise.all(["anchor", "impatient"].map((name) => workerd.unsafeGetDirectURL(name)));
console.log(`workerd is listening on ${url} and, to leave early, on ${impatientUrl}`);

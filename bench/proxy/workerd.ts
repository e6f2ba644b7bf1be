// Runs one Worker in a workerd that holds nothing else, so that the process's CPU is the Worker's own.
import { createRequire } from "node:module";
import { join } from "node:path";
import { CHECKOUT, freePort, Project } from "../../test/support/project.ts";
import { launch, type Relay } from "./launch.ts";

/** The program itself. The package's command would put Node in front of it. */
const WORKERD: string = createRequire(import.meta.url)("workerd").default;

interface Worker {
  script: string;
  date: string;
  flags: string[];
  /** Anchor's bindings: the stand-in for its ledger, its key, and its registry, for which a folder stands in as KV. */
  anchor?: { d1: Relay; adminKey: string; registry: string };
}

export function startWorker({ script, date, flags, anchor }: Worker): Promise<Relay> {
  const port = freePort();
  const bindings = !anchor ? "" : `
    (name = "LEDGER", wrapped = (moduleName = "cloudflare-internal:d1-api", innerBindings = [(name = "fetcher", service = "d1")])),
    (name = "REGISTRY", kvNamespace = "kv"),
    (name = "ANCHOR_ADMIN_KEY", text = "${anchor.adminKey}")`;
  const folder = new Project({
    "worker.js": script,
    "kv/registry": anchor?.registry ?? "",
    "config.capnp": `using Workerd = import "/workerd/workerd.capnp";
      const config :Workerd.Config = (
        sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
        services = [
          (name = "main", worker = (
            modules = [(name = "worker.js", esModule = embed "worker.js")],
            compatibilityDate = "${date}", compatibilityFlags = ${JSON.stringify(flags)}, bindings = [${bindings}],
          )),
          (name = "internet", network = (allow = ["local"])),
          (name = "kv", disk = ()),
          ${anchor ? `(name = "d1", external = (address = "${new URL(anchor.d1.origin).host}", http = ())),` : ""}
        ],
      );`,
  });
  const args = ["serve", folder.path("config.capnp"), `--directory-path=kv=${folder.path("kv")}`];
  return launch(WORKERD, args, { port, folder });
}

export function startD1(): Promise<Relay> {
  const port = freePort();
  return launch("node", [join(CHECKOUT, "bench/proxy/d1.mjs"), String(port)], { port });
}

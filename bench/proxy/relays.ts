// The benchmark's model, and the programs that Anchor is compared with.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CHECKOUT, freePort, Project } from "../../test/support/project.ts";
import { launch, type Relay } from "./launch.ts";
import { startWorker } from "./workerd.ts";

export function startUpstream(): Promise<Relay> {
  const port = freePort();
  return launch(Deno.execPath(), ["run", "-A", join(CHECKOUT, "bench/proxy/upstream.ts"), String(port)], { port });
}

export async function startPortkey(runtime: "node" | "workerd", upstream: Relay): Promise<Relay> {
  const folder = join(CHECKOUT, ".cache/portkey");
  const server = join(folder, "node_modules/@portkey-ai/gateway/build/start-server.js");
  cpSync(join(CHECKOUT, "bench/proxy/portkey"), folder, { recursive: true });
  if (!existsSync(server)) {
    execFileSync("npm", ["install", "--ignore-scripts", "--prefix", folder], { stdio: ["ignore", 2, 2] });
  }
  const port = freePort();
  const relay = runtime === "node"
    ? await launch("node", ["--require", join(folder, "loopback.cjs"), server, `--port=${port}`, "--headless"], {
      port,
    })
    : await startWorker({ script: await portkeyWorker(server), date: "2026-04-01", flags: ["nodejs_compat"] });
  const headers = {
    "x-portkey-provider": "openai",
    "x-portkey-custom-host": `${upstream.origin}/v1`,
    authorization: "Bearer dummy",
  };
  return { ...relay, headers };
}

/** Portkey's package holds only a Node build, so its Hono app is cut loose from the server that follows it in that file. */
async function portkeyWorker(server: string): Promise<string> {
  const source = readFileSync(server, "utf8");
  const { 0: lastRoute, 1: app, index } = /(\w+)\.delete\("\/v1\/\*"[^;]*;/.exec(source)!;
  const { outputFiles } = await build({
    stdin: { contents: `${source.slice(0, index)}${lastRoute}export default ${app};`, resolveDir: dirname(server) },
    bundle: true,
    write: false,
    format: "esm",
    platform: "node",
    banner: { js: "const require = (name) => process.getBuiltinModule(name);" },
    logLevel: "error",
  });
  return outputFiles[0]!.text;
}

/** A Worker that reads nothing, but asks D1 once before a call and once after, as any that enforces something must. */
export function startBareWorker(d1: Relay, upstream: Relay): Promise<Relay> {
  const script = `export default {
    async fetch(request, { LEDGER }, context) {
      await LEDGER.prepare("SELECT 1").all();
      const response = await fetch("${upstream.origin}" + new URL(request.url).pathname, request);
      context.waitUntil(LEDGER.prepare("SELECT 1").all());
      return response;
    },
  }`;
  return startWorker({ script, date: "2026-04-01", flags: [], anchor: { d1, adminKey: "", registry: "" } });
}

/** A relay that reads nothing, to show the limit. Nothing if nginx is not installed. */
export async function startNginx(upstream: Relay): Promise<Relay | undefined> {
  if (!process.env.PATH!.split(":").some((folder) => existsSync(join(folder, "nginx")))) return undefined;
  const port = freePort();
  using scratch = new Project({
    "nginx.conf": `daemon off; master_process off; pid nginx.pid; events { worker_connections 4096; }
      http {
        access_log off; client_body_buffer_size 1m; keepalive_requests 1000000;
        ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path .;`).join(" ")}
        upstream model { server ${new URL(upstream.origin).host}; keepalive 256; }
        server {
          listen 127.0.0.1:${port} backlog=4096;
          location / { proxy_pass http://model; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off; }
        }
      }`,
  });
  return await launch("nginx", ["-p", scratch.root, "-c", "nginx.conf", "-e", "stderr"], { port });
}

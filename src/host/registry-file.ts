import { join, resolve } from "node:path";
import { AnchorError, messageOf } from "../base/errors.ts";
import { EMPTY_REGISTRY, parseRegistry, type Registry } from "../fleet/registry.ts";
import type { RegistryStore } from "../proxy/services.ts";
import { readIfPresent } from "../system/files.ts";
import { mainCheckout } from "../system/root.ts";

export const REGISTRY_FILE = ".anchor/endpoints.yaml";

const LOOK_EVERY_MS = 100;

/** The file that `--registry` names, else the project's. A worktree that lacks one shares the main checkout's. */
export function registryPath(root: string, given?: string): string {
  if (given) return resolve(given);
  const own = join(root, REGISTRY_FILE);
  return stampOf(own) ? own : join(mainCheckout(root), REGISTRY_FILE);
}

/** The project's registry, which is empty until it has the file. A file that was named has to exist. */
export function loadRegistry(root: string, given?: string): Registry {
  const path = registryPath(root, given);
  const text = readIfPresent(path);
  if (text === undefined && given) {
    throw new AnchorError(`There is no registry at ${path}. "anchor fleet add URL --registry ${given}" creates it.`);
  }
  return text === undefined ? EMPTY_REGISTRY : parseRegistry(text, path);
}

/** Follows the file as it changes. The first read throws on a mistake; later ones keep the last good registry. */
export function watchRegistry(root: string, given: string | undefined, log: (line: string) => void): RegistryStore {
  const path = registryPath(root, given);
  let stamp = stampOf(path);
  let registry = loadRegistry(root, given);
  let lookedAt = performance.now();

  function reload(): void {
    try {
      const text = Deno.readTextFileSync(path);
      // An editor empties the file before it writes it.
      if (text === "") return;
      registry = parseRegistry(text, path);
      log(`Registry reloaded: ${registry.endpoints.length} endpoint(s).`);
    } catch (error) {
      log(`Keeping the last good registry. ${messageOf(error)}`);
    }
  }

  return {
    file: path,
    current(): Registry {
      if (performance.now() - lookedAt < LOOK_EVERY_MS) return registry;
      lookedAt = performance.now();
      const latest = stampOf(path);
      if (latest !== stamp) {
        stamp = latest;
        reload();
      }
      return registry;
    },
  };
}

function stampOf(path: string): string | undefined {
  try {
    const { mtime, size, ino } = Deno.statSync(path);
    return `${mtime?.getTime()} ${size} ${ino}`;
  } catch {
    return undefined;
  }
}

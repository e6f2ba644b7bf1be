// Keeps src/ in the shape that docs/architecture.md shows: imports point one way, none forms a cycle, no folder is a
// grab-bag, and no two exported types share a name.
import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";

/** A folder may import only from its own row and the rows before it. */
const LAYERS = [
  ["base"],
  ["rules"],
  ["wire"],
  ["fleet", "ledger"],
  ["proxy"],
  ["workers"],
  ["system"],
  ["code"],
  ["host"],
  ["task"],
  ["agents"],
  ["plans"],
  ["scaffold"],
  ["run"],
  ["unattended"],
  ["mcp"],
  ["cli"],
  ["main.ts", "worker.ts"],
];
const MAX_FILES_IN_FOLDER = 20;

/** Each source file, and the source files that it imports. */
type Graph = Map<string, string[]>;

interface DenoModule {
  specifier: string;
  dependencies?: { code?: { specifier?: string }; type?: { specifier?: string } }[];
}

/** From Deno's own resolver, which sees the imports of types that a bundler drops. */
function importGraph(entries: string[]): Graph {
  const sourcePath = (url = ""): string[] => {
    const path = url.startsWith("file:") ? relative(".", fileURLToPath(url)) : "";
    return path.startsWith("src/") ? [path] : [];
  };
  const graph: Graph = new Map();
  for (const entry of entries) {
    const { stdout } = new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry] }).outputSync();
    const modules: DenoModule[] = JSON.parse(new TextDecoder().decode(stdout)).modules;
    for (const { specifier, dependencies = [] } of modules) {
      const imports = dependencies.flatMap(({ code, type }) => sourcePath((code ?? type)?.specifier));
      for (const file of sourcePath(specifier)) graph.set(file, imports);
    }
  }
  return graph;
}

function layerOf(path: string): number {
  const layer = LAYERS.findIndex((folders) => folders.includes(path.split("/")[1] ?? ""));
  if (layer < 0) throw new Error(`${path} is in no layer. Add its folder to scripts/check-imports.ts.`);
  return layer;
}

function backwardImports(graph: Graph): string[] {
  return [...graph].flatMap(([file, imports]) =>
    imports.filter((path) => layerOf(path) > layerOf(file)).map((path) => `${file} imports ${path}, a later layer`)
  );
}

function cycles(graph: Graph): string[] {
  const found: string[] = [];
  const finished = new Set<string>();
  function walk(file: string, trail: string[]): void {
    if (trail.includes(file)) found.push(`A cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
    else if (!finished.has(file)) {
      for (const next of graph.get(file) ?? []) walk(next, [...trail, file]);
      finished.add(file);
    }
  }
  for (const file of graph.keys()) walk(file, []);
  return found;
}

function crowdedFolders(graph: Graph): string[] {
  return [...Map.groupBy(graph.keys(), dirname)].filter(([, files]) => files.length > MAX_FILES_IN_FOLDER)
    .map(([folder, files]) => `${folder} holds ${files.length} files. Split it by subject.`);
}

function sharedTypeNames(graph: Graph): string[] {
  const types = [...graph.keys()].flatMap((file) =>
    Array.from(
      Deno.readTextFileSync(file).matchAll(/^export (?:interface|type|class) (\w+)/gm),
      ([, name]) => ({ name, file }),
    )
  );
  return [...Map.groupBy(types, ({ name }) => name)].filter(([, places]) => places.length > 1)
    .map(([name, places]) => `The type ${name} is in ${places.map(({ file }) => file).join(" and ")}. Rename one.`);
}

const graph = importGraph(["src/main.ts", "src/worker.ts"]);
const faults = [...backwardImports(graph), ...cycles(graph), ...crowdedFolders(graph), ...sharedTypeNames(graph)];
if (faults.length > 0) {
  console.error(faults.join("\n"));
  Deno.exit(1);
}

// Bundles the CLI, markdown included, into dist/ or the folder that is named. Programs named after that are bundled too.
import { build, stop } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const ASSERT = "scripts/stand-ins/assert.cjs";
const MARKDOWN_INLINE = "scripts/stand-ins/markdown-inline.mjs";
const PRIMORDIALS = "scripts/stand-ins/primordials.cjs";
const REWRITES = new Map([
  // Before it starts, Deno reads every file that a literal import names, dynamic or not. That would double start-up.
  [/\bimport\(("\.\/[^"]+\.js")\)/g, "import(String($1))"],
  // The lodash in secretlint looks for Node's helpers, and does as well without. The look would load Deno's Node layer.
  [/\bfreeGlobal\.process\b/g, "undefined"],
]);

const [outdir = "dist", ...otherPrograms] = Deno.args;
const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.ts", ...otherPrograms],
  entryNames: "[name]",
  outdir,
  write: false,
  metafile: true,
  bundle: true,
  // Each command is a dynamic import, so it loads only the chunks that it uses.
  splitting: true,
  format: "esm",
  platform: "neutral",
  mainFields: ["module", "main"],
  external: ["node:*"],
  alias: {
    "node:assert": `./${ASSERT}`,
    // Node's own POSIX code. Deno's version needs its Node layer, which takes half as long to load as Deno does to start.
    "node:path": "path-browserify",
    "undici": "./scripts/stand-ins/undici.cjs",
    "entities": `./${MARKDOWN_INLINE}`,
    "linkify-it": `./${MARKDOWN_INLINE}`,
    "module": "node:module",
    "fs/promises": "node:fs/promises",
  },
  plugins: [{
    name: "primordials",
    setup: ({ onResolve }) =>
      onResolve({ filter: /^\.\/(internal\/)?primordials$/ }, () => ({ path: resolve(PRIMORDIALS) })),
  }],
  // The first use of `process` loads that layer too.
  define: { "process.cwd": "Deno.cwd" },
  // CommonJS dependencies ask for Node's modules with `require`, which an ES module does not have.
  banner: { js: "const require = (name) => process.getBuiltinModule(name);" },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
});
await stop();

// A rewrite that no longer matches would be lost in silence, and the stand-in has none of assert's members.
const asserting = Object.keys(metafile.inputs).filter((file) =>
  metafile.inputs[file]!.imports.some(({ path }) => path === ASSERT)
);
if (asserting.length === 0) throw new Error(`Nothing imports node:assert. Delete ${ASSERT}.`);
const usesMember = asserting.find((file) => /\bassert\.\w+\(/.test(readFileSync(file, "utf8")));
if (usesMember) throw new Error(`${usesMember} calls a member of node:assert, which ${ASSERT} lacks.`);
const unmatched = REWRITES.keys().find((pattern) => !outputFiles.some(({ text }) => text.match(pattern)));
if (unmatched) throw new Error(`Nothing in the bundle matches ${unmatched}. Correct REWRITES in scripts/build.ts.`);

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
for (const { path, text } of outputFiles) {
  writeFileSync(path, REWRITES.entries().reduce((code, [pattern, to]) => code.replace(pattern, to), text));
}

// The bundle holds other people's code, whose licences have to travel with it.
const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const notices = [...packages].sort().flatMap((folder) =>
  readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name))
    .map((name) => `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`)
);
writeFileSync(`${outdir}/THIRD-PARTY-LICENSES.txt`, notices.join(`\n${"-".repeat(80)}\n`));

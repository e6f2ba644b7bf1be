// Bundles the CLI, markdown included, into dist/ or the folder that is named.
import { build, stop } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const ASSERT = "scripts/stand-ins/assert.cjs";
const LAZY_IMPORT = /\bimport\(("\.\/[^"]+\.js")\)/g;

const outdir = Deno.args[0] ?? "dist";
const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.ts"],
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
  alias: { "node:assert": `./${ASSERT}`, "module": "node:module", "fs/promises": "node:fs/promises" },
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
if (!outputFiles.some(({ text }) => text.match(LAZY_IMPORT))) {
  throw new Error("The bundle has no lazy import to rewrite. Correct LAZY_IMPORT in scripts/build.ts.");
}

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });
for (const { path, text } of outputFiles) {
  // Before it starts, Deno reads every file that a literal import names, dynamic or not. That would double start-up.
  writeFileSync(path, text.replace(LAZY_IMPORT, "import(String($1))"));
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

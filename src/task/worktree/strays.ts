// The ways in which a check in a worktree can end up testing other code. Each finder says which, and how to mend it.
import { basename, dirname, join, relative } from "node:path";
import { statOf } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import type { OwnWorktree } from "../../system/worktree/own.ts";
import { isWithin, mentionsOf } from "../../system/paths.ts";
import { SETUP_LINE } from "./installs.ts";
import { LINK, trackedIn } from "./tracked.ts";

/** The files in which a path decides what code is run. */
const SETTINGS = [
  ...["package.json", "tsconfig*.json", "*.config.*", ".mocharc*", ".npmrc", "deno.json*"],
  ...["pyproject.toml", "*requirements*.txt", "pytest.ini", "tox.ini", "setup.cfg"],
  ...["go.mod", "go.work", "Cargo.toml", "Makefile"],
].map((name) => `:(glob)**/${name}`);
/** Node's hooks see only what CommonJS loads, so the imports of ES modules are read from their source. */
const MODULES = ["js", "mjs", "jsx", "ts", "mts", "tsx"].map((ending) => `*.${ending}`);
const IMPORT = /\b(?:from|import\(?)\s*["'`](?:file:\/\/)?\//;
const OWN_INSTALL = `Have the worktree install the project for itself, with ${SETUP_LINE}.`;

/** What shows before the check is run. */
export async function strayPath(worktree: OwnWorktree, command: string): Promise<string | undefined> {
  const { top, mainTop } = worktree;
  const relativeFix = "Write that path from the project's root.";
  if (mentionsOf(mainTop).test(command)) return `its command names the main checkout, ${mainTop}. ${relativeFix}`;
  const [inSettings, inModules] = await Promise.all([
    linesNamingMain(worktree, SETTINGS),
    linesNamingMain(worktree, MODULES),
  ]);
  const { file } = inSettings[0] ?? inModules.find(({ text }) => IMPORT.test(text)) ?? {};
  if (file) return `${file} names the main checkout, ${mainTop}. ${relativeFix}`;
  const link = (await linksIn(top)).find((link) => leadsInto(mainTop, link));
  return link && `${link} is a link into the main checkout. Remove it. ${OWN_INSTALL}`;
}

async function linesNamingMain(
  { top, mainTop }: OwnWorktree,
  pathspecs: string[],
): Promise<{ file: string; text: string }[]> {
  const { stdout } = await tryGit(top, ["grep", "-zIF", "--untracked", "-e", mainTop, "--", ...pathspecs]);
  const lines = stdout.split("\n").map((line) => line.split("\0"));
  return lines.map(([file = "", ...text]) => ({ file, text: text.join(" ") })).filter(({ text }) =>
    mentionsOf(mainTop).test(text)
  );
}

/** The tracked links, and those through which Node could find a package. */
async function linksIn(top: string): Promise<string[]> {
  const tracked = await trackedIn(top);
  const folders = tracked.filter(({ path }) => basename(path) === "package.json").map(({ path }) =>
    join(top, dirname(path))
  );
  for (let above = top; folders.length > 0 && above !== "/";) folders.push(above = dirname(above));
  return [
    ...tracked.filter(({ mode }) => mode === LINK).map(({ path }) => join(top, path)),
    ...folders.flatMap((folder) => linksAt(join(folder, "node_modules"))),
  ];
}

/** `path` if it is a link, or else the links that are directly in it or in one of its `@scope` folders. */
function linksAt(path: string): string[] {
  const entry = statOf(path, Deno.lstatSync);
  if (!entry?.isDirectory) return entry?.isSymlink ? [path] : [];
  const inner = [...Deno.readDirSync(path)].filter(({ name, isSymlink }) => isSymlink || name.startsWith("@"));
  return inner.flatMap(({ name }) => linksAt(join(path, name)));
}

function leadsInto(folder: string, link: string): boolean {
  try {
    return isWithin(folder, Deno.realPathSync(link));
  } catch {
    // A link that dangles or loops leads to no code.
    return false;
  }
}

/** What shows in the files that Node and Python loaded during the check. */
export function strayImport({ top, mainTop }: OwnWorktree, root: string, loaded: Set<string>): string | undefined {
  for (const file of loaded) {
    if (isWithin(mainTop, file)) return `it loaded ${file} from the main checkout. ${OWN_INSTALL}`;
    const source = sourceOfCopy(root, file);
    if (source && contentOf(source) !== contentOf(file)) {
      return `it loaded ${file}, an installed copy that differs from ${relative(top, source)}. ` +
        `Install the project as editable, with "pip install -e ." as ${SETUP_LINE}.`;
    }
  }
}

/** The project's own file, for a module of an installed Python package that the project holds too. */
function sourceOfCopy(root: string, file: string): string | undefined {
  const [, module] = /\/(?:site|dist)-packages\/(.+\/.+\.py)$/.exec(file) ?? [];
  return module && [join(root, "src", module), join(root, module)].find((path) => statOf(path));
}

function contentOf(file: string): string {
  return statOf(file) ? Deno.readTextFileSync(file) : "";
}

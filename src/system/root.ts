// Where a project starts. Read from the file system, because every command asks and starting git costs milliseconds.
// The rules are git's own.
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { realPath, statOf } from "./files.ts";
import { refuseForeignLinks } from "./own-links.ts";

export interface Repository {
  /** The top of the work tree. */
  top: string;
  /** This work tree's own git folder. */
  gitDir: string;
  /** The git folder that all of the repository's work trees share. */
  commonDir: string;
}

/** "ref: refs/heads/main", or a commit's id. */
const VALID_HEAD = /^(ref:\s*refs\/|[\da-f]{40})/;

const vettedRoots = new Set<string>();
/** By their tops, as one attempt asks dozens of times. An answer holds until the `.git` folder's entries change. */
const knownRepositories = new Map<string, { stamp: string; repository: Repository }>();

/** The nearest folder, from `folder` up, that holds `.anchor/` or is the top of a work tree; else `folder` itself. */
export function projectRoot(folder = "."): string {
  const isRoot = (path: string): boolean => Boolean(statOf(join(path, ".anchor"))?.isDirectory || repositoryAt(path));
  return vetted(searchedFolders(folder).find(isRoot) ?? Deno.realPathSync(folder));
}

/** The project's root in the main checkout, where the files that all worktrees share are kept. */
export function mainCheckout(folder = "."): string {
  const root = projectRoot(folder);
  const repository = findRepository(root);
  if (!repository || repository.gitDir === repository.commonDir) return root;
  const { top, commonDir } = repository;
  // A bare repository has no main checkout, so its worktrees share the repository's folder.
  return vetted(join(basename(commonDir) === ".git" ? dirname(commonDir) : commonDir, relative(top, root)));
}

/** A project's folder in the git folder that all worktrees share, which `git clean` never touches. */
export function sharedFolderOf(root: string, { top, commonDir }: Repository): string {
  const inner = relative(top, root);
  return join(commonDir, "anchor", inner && join("projects", inner));
}

export function findRepository(folder = "."): Repository | undefined {
  for (const path of searchedFolders(folder)) {
    const repository = repositoryAt(path);
    if (repository) return repository;
  }
}

/** Every way to Anchor's files in a project starts from a root, so this is the one place that checks their links. */
function vetted(root: string): string {
  const top = !vettedRoots.has(root) && statOf(root) && findRepository(root)?.top;
  if (top) refuseForeignLinks(root, top);
  vettedRoots.add(root);
  return root;
}

/** `folder` and those above it. The search ends at a `.git` file, a file system's edge, or GIT_CEILING_DIRECTORIES. */
function* searchedFolders(folder: string): Generator<string> {
  const start = statOf(folder);
  if (!start?.isDirectory) throw new AnchorError(`There is no folder ${folder}.`);
  let path = Deno.realPathSync(folder);
  yield path;

  const ceilings = (Deno.env.get("GIT_CEILING_DIRECTORIES") ?? "").split(delimiter).filter(isAbsolute).map(realPath);
  const crossesMounts = /^(1|true|yes|on)$/i.test(Deno.env.get("GIT_DISCOVERY_ACROSS_FILESYSTEM") ?? "");
  for (let parent = dirname(path); parent !== path; parent = dirname(path)) {
    if (statOf(join(path, ".git"))?.isFile || ceilings.includes(parent)) return;
    if (!crossesMounts && statOf(parent)?.dev !== start.dev) return;
    yield path = parent;
  }
}

/** The repository whose work tree starts at `top`. A `.git` that is empty or leads nowhere is none. */
function repositoryAt(top: string): Repository | undefined {
  const dotGit = join(top, ".git");
  const entry = statOf(dotGit);
  if (!entry) return undefined;
  const stamp = `${entry.ino} ${entry.uid} ${entry.mtime?.getTime()}`;
  if (knownRepositories.get(top)?.stamp === stamp) return knownRepositories.get(top)!.repository;
  const gitDir = entry.isFile ? pathNamedIn(dotGit) : dotGit;
  const pointer = join(gitDir, "commondir");
  const commonDir = statOf(pointer) ? pathNamedIn(pointer) : gitDir;

  const head = join(gitDir, "HEAD");
  const hasHead = statOf(head, Deno.lstatSync)?.isSymlink ||
    (statOf(head)?.isFile && VALID_HEAD.test(Deno.readTextFileSync(head)));
  if (!hasHead || !["objects", "refs"].every((name) => statOf(join(commonDir, name)))) return undefined;
  if (entry.uid !== Deno.uid()) requireSafeDirectory(top);
  const repository = { top, gitDir, commonDir };
  if (entry.isDirectory) knownRepositories.set(top, { stamp, repository });
  return repository;
}

/** Another user's repository is used only where git's `safe.directory` allows it. Anchor's state would be theirs. */
function requireSafeDirectory(top: string): void {
  const { success, stderr } = new Deno.Command("git", { args: ["-C", top, "rev-parse", "--git-dir"] }).outputSync();
  if (!success) throw new AnchorError(`Git refuses ${top}: ${new TextDecoder().decode(stderr).trim()}`);
}

function pathNamedIn(file: string): string {
  return resolve(dirname(file), Deno.readTextFileSync(file).replace(/^gitdir: /, "").trim());
}

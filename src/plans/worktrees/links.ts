// A worktree and its git folder name each other by path, so a move of either breaks the link. `git worktree repair`
// is no use here: in a copy of a project, it takes over the original's worktrees.
import { basename, dirname, join, resolve } from "node:path";
import { AnchorError } from "../../base/errors.ts";
import { readIfPresent, replaceFile, statOf } from "../../system/files.ts";
import { firstTopOf } from "../../system/worktree/first-top.ts";
import type { Repository } from "../../system/root.ts";

type Link = Pick<Repository, "top" | "gitDir">;

/** The repository's worktrees, as its git folder has them. */
export function linksOf({ commonDir }: Repository): Link[] {
  const folder = join(commonDir, "worktrees");
  const entries = statOf(folder) ? [...Deno.readDirSync(folder)].filter(({ isDirectory }) => isDirectory) : [];
  return entries.flatMap(({ name }) => linkAt(join(folder, name)) ?? []);
}

function linkAt(gitDir: string): Link | undefined {
  const dotGit = readIfPresent(join(gitDir, "gitdir"))?.trim();
  return dotGit ? { top: dirname(resolve(gitDir, dotGit)), gitDir } : undefined;
}

/** The git folder that a checkout's `.git` file names. */
export function linkedFolderOf(top: string): string | undefined {
  const file = join(top, ".git");
  return statOf(file)?.isFile ? resolve(top, Deno.readTextFileSync(file).replace(/^gitdir: /, "").trim()) : undefined;
}

/** Points a checkout at its git folder. Its submodules come first, so that a crash leaves it still to be done. */
export function relink({ top, gitDir }: Link): void {
  // A repository that someone has made in its place is left as it is.
  if (statOf(join(top, ".git"))?.isDirectory) return;
  for (const { name, path } of submodulesOf(top)) {
    const inner = { top: join(top, path), gitDir: join(gitDir, "modules", name) };
    if (!linkedFolderOf(inner.top) || !statOf(inner.gitDir)) continue;
    gitConfig(join(inner.gitDir, "config"), ["core.worktree", inner.top]);
    relink(inner);
  }
  replaceFile(join(top, ".git"), `gitdir: ${gitDir}\n`);
}

function submodulesOf(top: string): { name: string; path: string }[] {
  const entries = gitConfig(join(top, ".gitmodules"), ["-z", "--get-regexp", String.raw`^submodule\..*\.path$`]);
  // submodule.libs/zlib.path⏎vendor/zlib
  return Array.from(
    entries.matchAll(/submodule\.(.*)\.path\n([^\0]*)/g),
    ([, name, path]) => ({ name: name!, path: path! }),
  )
    .filter(({ name, path }) => !`/${name}/${path}/`.includes("/../"));
}

/** Runs outside any repository, since git refuses to start in one whose link is broken. */
function gitConfig(file: string, args: string[]): string {
  const { stdout } = new Deno.Command("git", { args: ["config", "--file", file, ...args], cwd: "/" }).outputSync();
  return new TextDecoder().decode(stdout);
}

/** Moves a worktree into `home` with every file that it has, and returns its new path. */
export function moveOut(from: string, home: string, { commonDir }: Repository): string {
  const gitDir = join(commonDir, "worktrees", basename(linkedFolderOf(from)!));
  // Notes the path under which its runs are filed, which is older than `from` if the project was renamed.
  firstTopOf(linkAt(gitDir)!);
  const top = freePath(join(home, basename(from)));
  replaceFile(join(gitDir, "gitdir"), `${join(top, ".git")}\n`);
  try {
    Deno.renameSync(from, top);
  } catch (error) {
    if ((error as { code?: string }).code !== "EXDEV") throw error;
    moveBetweenDisks(from, top);
  }
  relink({ top, gitDir });
  return top;
}

/** At every moment, one of the two folders is a whole worktree. */
function moveBetweenDisks(from: string, to: string): void {
  const draft = `${to}@partial`;
  if (statOf(draft)) Deno.removeSync(draft, { recursive: true });
  const { success, stderr } = new Deno.Command("cp", { args: ["-pPR", from, draft] }).outputSync();
  if (!success) throw new AnchorError(`Cannot move ${from} to ${to}: ${new TextDecoder().decode(stderr).trim()}`);
  Deno.renameSync(draft, to);
  Deno.removeSync(join(from, ".git"));
  Deno.removeSync(from, { recursive: true });
}

/** `path`, with a number after it if that is taken. */
export function freePath(path: string): string {
  let free = path;
  for (let number = 2; statOf(free, Deno.lstatSync); number++) free = `${path}@${number}`;
  return free;
}

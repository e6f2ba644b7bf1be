// Turns a repository's latest fixes into tasks: the commit before the fix, with the fix's tests in place.
import { structuredPatch } from "diff";
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { definitionsOf, withMembers } from "../../src/code/definitions.ts";
import { git, gitBytes, gitRecords } from "../../src/system/git.ts";
import { describeCheck, runCheck } from "../../src/task/check.ts";
import type { Project } from "./projects.ts";

export interface Case {
  /** The work tree's folder. */
  root: string;
  goal: string;
  command: string;
  /** How the check fails before the fix. */
  failure: string;
  files: { path: string; before: string; after: string }[];
}

const MAX_SOURCE_FILES = 3;
const TRIED_AT_ONCE = 3;

/** The latest fixes whose tests fail before them and pass after them. Nothing else about a fix is looked at. */
export async function casesOf(project: Project, folder: string, count: number): Promise<Case[]> {
  const name = basename(project.repository);
  const clone = join(folder, name);
  const log = (await git(clone, ["log", "--no-merges", "--format=%h %s", project.head])).split("\n");
  const fixes = log.map((line) => ({ commit: line.split(" ")[0]!, goal: line.slice(line.indexOf(" ") + 1) }))
    // A fix that was picked onto a second branch counts once.
    .filter(({ goal }, index, all) =>
      project.fix.test(goal) && all.findIndex((other) => other.goal === goal) === index
    );
  const cases = new Map<number, Case>();
  const waiting = fixes.entries();
  await Promise.all(Array.from({ length: TRIED_AT_ONCE }, async () => {
    for (const [index, { commit, goal }] of waiting) {
      const found = await caseAt(project, { clone, commit, goal, root: join(folder, "cases", `${name}-${commit}`) });
      if (found) cases.set(index, found);
      if (cases.size >= count) return;
    }
  }));
  return [...cases].sort(([a], [b]) => a - b).slice(0, count).map(([, found]) => found);
}

async function caseAt(
  project: Project,
  { clone, commit, goal, root }: Record<"clone" | "commit" | "goal" | "root", string>,
): Promise<Case | undefined> {
  const changed = (filter: string): Promise<string[]> =>
    gitRecords(clone, ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", `--diff-filter=${filter}`, commit]);
  const [modified, added] = await Promise.all([changed("M"), changed("A")]);
  const sources = modified.filter((path) => project.source.test(path));
  const paths = [...modified, ...added].filter((path) => project.test.test(path));
  if (sources.length === 0 || sources.length > MAX_SOURCE_FILES || paths.length === 0) return undefined;
  if (added.some((path) => project.source.test(path))) return undefined;

  const textAt = async (ref: string, path: string): Promise<string> =>
    new TextDecoder().decode(await gitBytes(clone, ["show", `${ref}:${path}`]));
  const versionsOf = async (path: string): Promise<Case["files"][number]> => ({
    path,
    before: added.includes(path) ? "" : await textAt(`${commit}^`, path),
    after: await textAt(commit, path),
  });
  const [files, tests] = [await Promise.all(sources.map(versionsOf)), await Promise.all(paths.map(versionsOf))];
  const names = (await Promise.all(tests.map(changedTests))).flat();
  if (names.length === 0) return undefined;
  const command = project.check({ paths, names: [...new Set(names)], text: tests[0]!.after });

  rmSync(root, { recursive: true, force: true });
  await git(clone, ["clone", "-q", "--shared", "--no-checkout", ".", root]);
  await git(root, ["checkout", "-q", commit]);
  const passesAfter = (await runCheck({ command, cwd: root })).exit === 0;
  for (const { path, before } of files) Deno.writeTextFileSync(join(root, path), before);
  const check = passesAfter ? await runCheck({ command, cwd: root }) : undefined;
  if (!check || check.exit === 0) return void rmSync(root, { recursive: true });

  // Only the tests are kept of the fix. Its changelog and its docs would give it away.
  await git(root, ["checkout", "-qf", `${commit}^`]);
  const kept = [...modified, ...added].filter((path) =>
    project.test.test(path) || /^tests\/|test-utils|__fixtures__/.test(path)
  );
  await git(root, ["checkout", commit, "--", ...kept]);
  await git(root, ["-c", "user.name=Reach", "-c", "user.email=reach@example.com", "commit", "-qm", "Add the tests"]);
  return { root, goal, command, failure: describeCheck(check), files };
}

async function changedTests({ path, before, after }: Case["files"][number]): Promise<string[]> {
  const { hunks } = structuredPatch(path, path, before, after, "", "", { context: 0 });
  return withMembers(await definitionsOf(path, after)).filter(({ name, from, to, members }) =>
    members.length === 0 && /^test_| /.test(name) &&
    hunks.some(({ newStart, newLines }) => newStart <= to && newStart + newLines > from)
  ).map(({ name }) => name);
}

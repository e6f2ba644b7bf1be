// A plan's branch is cut from dev. A test that is only on main, or only in the user's checkout, is not there to pass.
import { basename, join } from "node:path";
import { listed } from "../base/format.ts";
import { statOf } from "../system/files.ts";
import { gitRecords, tryGit } from "../system/git.ts";
import type { CheckResult } from "../task/check.ts";
import { testRoleOf } from "../task/reports/test-files.ts";
import { subjectOf } from "../task/verdict/concern.ts";
import { type Branch, findBranch, findDev } from "./branches.ts";
import { checksOf, outsideTouches, readableTouches } from "./rules/checks.ts";
import { branchNameOf, type PlanPlace } from "./rules/lanes.ts";
import type { Plan } from "./rules/plan.ts";
import { stepsOf } from "./rules/steps.ts";

/** The name that a command picks its tests by: `pytest -k rounds`, `go test -run TestRounds`, `jest -t "rounds up"`. */
const SELECTOR = /(?:\s(?:-k|-t|-g|-run|--grep|--test-?name-?pattern)[ =]|::)(?:"([^"]+)"|'([^']+)'|(\S+))/gi;

/** Runs a command on the plan's branch as it is. */
type RunCheck = (command: string) => Promise<CheckResult>;

/**
 * What the plan's checks need and its branch will not have, with the fix. Undefined when nothing is missing. With
 * `runCheck`, a file counts too if only a check's complaint names it, as when a script runs the test.
 */
export async function unseenTests(
  root: string,
  { place, plan, runCheck }: { place: PlanPlace; plan: Plan; runCheck?: RunCheck },
): Promise<string | undefined> {
  const [main, dev, own] = await Promise.all([
    findBranch(root, "main", "master"),
    findDev(root),
    findBranch(root, branchNameOf(place)),
  ]);
  const base = own ?? dev ?? main;
  if (!base) return undefined;
  const devName = dev?.name ?? "dev";
  const say = (where: string, paths: string[], fix: string): string =>
    [`${place.slug} is checked by what is ${where} and not on ${devName}, where its work starts:`, listed(paths), fix]
      .join("\n");

  const onMain = main && await neededFrom(root, plan, { base, main, runCheck });
  if (onMain?.length) return say(`on ${main!.name}`, onMain, `Merge ${main!.name} into ${devName}.`);
  const onlyHere = await onlyInCheckout(root, plan, base);
  return onlyHere.length > 0 ? say(`in ${root}`, onlyHere, `Commit that on ${devName}.`) : undefined;
}

/** The files that main has added or changed since the base, and that the plan is checked by. */
async function neededFrom(
  root: string,
  plan: Plan,
  { base, main, runCheck }: { base: Branch; main: Branch; runCheck?: RunCheck },
): Promise<string[]> {
  const diff = (...args: string[]): Promise<string[]> =>
    gitRecords(root, ["diff", "--relative", "--name-only", "--no-renames", "-z", ...args, "--"]);
  const range = `${base.head}...${main.head}`;
  // What main has changed may have reached dev another way, as when dev's own work was squashed onto main.
  const [changed, differing] = await Promise.all([diff("--diff-filter=d", range), diff(base.head, main.head)]);
  const lacking = [...new Set(changed).intersection(new Set(differing))];
  if (lacking.length === 0) return [];
  const commands = checksOf(plan).join("\n");
  const words = new Set(wordsOf(commands));
  const touches = stepsOf(plan).flatMap((step) => readableTouches(plan, step));
  const subjects = new Set([...touches, ...words].map(subjectOf).filter(Boolean));
  const selectors = [...commands.matchAll(SELECTOR)].map((match) => match.slice(1).find(Boolean)!);
  const selected = new Set((await Promise.all(selectors.map((name) => diff(`-S${name}`, range)))).flat());

  const named = lacking.filter((path) => {
    if (testRoleOf(path, commands) !== "test") return words.has(path) && outsideTouches(plan, [path]).length > 0;
    return plan.text.includes(basename(path)) || subjects.has(subjectOf(path)) || selected.has(path);
  });
  if (named.length > 0 || !runCheck) return named;

  const added = await diff("--diff-filter=A", base.head, main.head);
  for (const command of checksOf(plan)) {
    const { exit, tail, missing } = await runCheck(command);
    // A script that is missing may be one that main has added to package.json or the Makefile.
    const wanted = missing ? await diff(`-S${missing}`, range) : [];
    const complained = exit === 0 ? [] : added.filter((path) => tail.includes(basename(path)));
    const needed = lacking.filter((path) => wanted.includes(path) || complained.includes(path));
    if (needed.length > 0) return needed;
  }
  return [];
}

/** The files that a check names, that no step writes, and that are in the main checkout alone. */
async function onlyInCheckout(root: string, plan: Plan, base: Branch): Promise<string[]> {
  const named = wordsOf(checksOf(plan).join("\n")).filter((word) => /^[^/]/.test(word) && !word.includes(".."));
  const files = outsideTouches(plan, named.filter((word) => statOf(join(root, word))?.isFile));
  const missing: string[] = [];
  for (const path of new Set(files)) {
    const isOnBase = (await tryGit(root, ["cat-file", "-e", `${base.head}:./${path}`])).code === 0;
    // An ignored file, such as .venv/bin/pytest, comes from the worktree's set-up.
    if (!isOnBase && (await tryGit(root, ["check-ignore", "-q", path])).code === 1) missing.push(path);
  }
  return missing;
}

function wordsOf(commands: string): string[] {
  return commands.split(/[^\p{L}\p{N}_./@+-]+/u).filter(Boolean).map((word) => word.replace(/^\.\//, ""));
}

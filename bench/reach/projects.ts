// The repositories that are replayed, and how some of a commit's tests are run in each.
import { shellQuote } from "../../src/base/shell.ts";

export interface Project {
  /** On GitHub. Its clone has the second half as its name. */
  repository: string;
  /** Where the search for fixes starts. */
  head: string;
  /** The subjects of the commits that count as fixes. */
  fix: RegExp;
  source: RegExp;
  test: RegExp;
  check(tests: { paths: string[]; names: string[]; text: string }): string;
}

const SAYS_FIX =
  /\b(?:fix|bug|issue|regression|crash|wrong|incorrect|correct|handle|raise|avoid|prevent|preserve|ensure|do not|don't)/i;
/** For a project whose subjects say what changes, and hardly ever that it is a fix. */
const NO_FEATURE = /^(?!.*\b(?:add|support|allow|implement|feature|refactor|rework|switch|rename|remove|deprecate))/i;

const pytest: Project["check"] = ({ paths, names }) =>
  `PYTHONPATH=src python3 -m pytest -q -p no:cacheprovider ${paths.join(" ")} -k ${shellQuote(names.join(" or "))}`;

/** From a late commit of version 2, whose dependencies serve for years of its history. */
export const CHANGESETS: Project = {
  repository: "changesets/changesets",
  head: "9cce6db1",
  fix: SAYS_FIX,
  source: /^packages\/[^/]+\/src\/(?!.*(?:test|__)).*\.ts$/,
  test: /^packages\/.*\/src\/.*(?:\.test|__tests__\/.*)\.ts$/,
  check({ paths, names }) {
    const titles = names.map((name) => name.replace(/[^\w ]/g, ".")).join("|");
    return `vitest run --config ../../vitest.config.mjs ${paths.join(" ")} -t ${shellQuote(titles)}`;
  },
};

export const PROJECTS: Project[] = [
  {
    repository: "tj/commander.js",
    head: "ba6d13dd",
    fix: NO_FEATURE,
    source: /^(?:lib\/.*|index)\.js$/,
    test: /^tests\/.*\.test\.[cm]?js$/,
    check: ({ paths, text }) =>
      `${text.includes("node:test") ? "node --test" : "jest --config '{}' -i"} ${paths.join(" ")}`,
  },
  {
    repository: "pallets/click",
    head: "2c8cd3ac",
    fix: SAYS_FIX,
    source: /^src\/click\/.*\.py$/,
    test: /^tests\/.*test_.*\.py$/,
    check: pytest,
  },
  {
    repository: "more-itertools/more-itertools",
    head: "2fe1b2e",
    fix: SAYS_FIX,
    source: /^more_itertools\/.*\.py$/,
    test: /^tests\/test_.*\.py$/,
    check: pytest,
  },
  CHANGESETS,
];

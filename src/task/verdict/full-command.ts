// What a command such as `npm test` or `make check` stands for, as far as the root's own files say.
import { join } from "node:path";
import { asObject, asString, parseJson } from "../../base/json.ts";
import { normalizeText } from "../../base/text.ts";
import { readIfPresent } from "../../system/files.ts";

/** "npm test", "pnpm lint", "yarn run -s test:unit" */
const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun)(?: +(?:-\S+|run|run-script))* +([\w:.-]+)/g;
/** "make -s lint test" */
const MAKE_CALL = /\bmake((?: +[\w./-]+)+)/g;
/** "test: build", and the recipe under it. */
const MAKE_RULE = /^([\w./-]+) *:(?!=)(.*)\n((?:\t.*\n?)*)/gm;

/** The command, followed by each package script and each of Make's recipes that it runs. */
export function fullCommandOf(root: string, command: string): string {
  const read = (name: string): string => normalizeText(readIfPresent(join(root, name)) ?? "");
  const scripts = asObject(asObject(parseJson(read("package.json"))).scripts);
  const rules = Map.groupBy(read("Makefile").matchAll(MAKE_RULE), ([, target]) => target);
  const commands = new Set([command]);
  for (const text of commands) {
    for (const [, name] of text.matchAll(SCRIPT_CALL)) {
      for (const stage of ["pre", "", "post"]) commands.add(asString(scripts[stage + name]));
    }
    const targets = [...text.matchAll(MAKE_CALL)].flatMap(([, words = ""]) => words.split(" "));
    for (const [, , needs, recipe = ""] of targets.flatMap((target) => rules.get(target) ?? [])) {
      for (const line of [`make ${needs}`, ...recipe.split("\n")]) commands.add(line.replace(/^[\t@+-]+/, "").trim());
    }
  }
  return [...commands].filter(Boolean).join("; ");
}

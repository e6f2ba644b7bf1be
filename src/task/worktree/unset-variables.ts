// A worktree lacks the main checkout's ignored .env, and the libraries that load one pass over its absence in silence.
// So a check that needs it fails on a variable, and never names the file.
import { join } from "node:path";
import { isEnvFile } from "../../rules/secret-files.ts";
import { statOf } from "../../system/files.ts";
import type { OwnWorktree } from "../../system/worktree/own.ts";
import { secretFilesIn, smallTextAt } from "../project-secrets.ts";

/** "export DATABASE_URL=…". A name of one word, such as DEBUG or PORT, also stands in output that has nothing to do with it. */
const ASSIGNMENT = /^\s*(?:export\s+)?([A-Z][A-Z\d]*_[A-Z\d_]+)\s*=/gm;

/** A variable that the output names and that only a file of the main checkout sets, with that file. */
export async function unsetVariable(
  { top, mainTop }: OwnWorktree,
  output: string,
  env: Record<string, string>,
): Promise<string | undefined> {
  const files = (await secretFilesIn(mainTop)).filter(isEnvFile);
  const alreadySet = new Set(files.flatMap((file) => variablesIn(join(top, file))));
  for (const file of files.filter((file) => !statOf(join(top, file)))) {
    const unset = variablesIn(join(mainTop, file)).filter((name) => !(name in env) && !alreadySet.has(name));
    const named = unset.find((name) => isMissedIn(output, name));
    if (named) return `${named} from ${file}`;
  }
}

function variablesIn(file: string): string[] {
  return Array.from(smallTextAt(file).matchAll(ASSIGNMENT), ([, name]) => name!);
}

function isMissedIn(output: string, name: string): boolean {
  // A runner quotes the failing test, which may set the variable itself.
  const isSetByTest = new RegExp(`(?:setenv|stubEnv)\\(["']${name}\\b|\\b${name}["']?\\]? = `).test(output);
  // Pydantic names a setting in lower case.
  return !isSetByTest && new RegExp(`\\b${name}\\b|\\b${name.toLowerCase()}\\n.*Field required`).test(output);
}

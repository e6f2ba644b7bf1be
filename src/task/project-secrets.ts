// The secrets that a command in this project could print: those in the environment, and those in its secret files.
import { basename, join } from "node:path";
import { isSecretFile } from "../rules/secret-files.ts";
import { Secrets } from "../rules/secrets/secrets.ts";
import { isWorthHiding, secretsOfFile, secretsOfVariable } from "../rules/secrets/values.ts";
import { tryGit } from "../system/git.ts";
import { environmentWithoutKeys } from "./secrets.ts";

/** A larger file is data with a secret's name. */
const MAX_FILE_BYTES = 256_000;
const LISTING = ["ls-files", "-z", "--exclude-standard"];

export async function secretsOf(root: string): Promise<Secrets> {
  return await Secrets.of(await secretValuesOf(root));
}

export async function secretValuesOf(root: string): Promise<string[]> {
  const shared = environmentWithoutKeys();
  const inEnvironment = Object.entries(Deno.env.toObject()).flatMap(([name, value]) =>
    name in shared ? secretsOfVariable(name, value) : [value.trim()].filter(isWorthHiding)
  );
  const inFiles = (await secretFilesIn(root)).flatMap((path) => secretsOfFile(smallTextAt(join(root, path))));
  return [...inEnvironment, ...inFiles];
}

/** Ignored files included. Of a folder that is ignored whole, such as node_modules, only the top is looked at. */
export async function secretFilesIn(root: string): Promise<string[]> {
  const listings = await Promise.all(
    [["-co"], ["-oi", "--directory"]].map((flags) => tryGit(root, [...LISTING, ...flags])),
  );
  const listed = listings.flatMap(({ code, stdout }) => code === 0 ? stdout.split("\0") : "./");
  const paths = listed.flatMap((path) =>
    path.endsWith("/") ? namesIn(join(root, path)).map((name) => path + name) : path
  );
  return [...new Set(paths)].filter((path) => isSecretFile(path));
}

function namesIn(folder: string): string[] {
  try {
    return basename(folder) === "node_modules" ? [] : [...Deno.readDirSync(folder)].map(({ name }) => name);
  } catch {
    // What cannot be read here, a check cannot print.
    return [];
  }
}

/** "" for what is no small, readable file. Reading a pipe, as some password managers make of .env, would block. */
export function smallTextAt(path: string): string {
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= MAX_FILE_BYTES ? Deno.readTextFileSync(path) : "";
  } catch {
    return "";
  }
}

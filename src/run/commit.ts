// `run --commit`: one commit for each passed step, which holds that step's files and nothing of the person's.
import { join, relative } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { listed } from "../base/format.ts";
import { isSecretFile } from "../rules/secret-files.ts";
import { whyForbidden } from "../rules/writable.ts";
import { git } from "../system/git.ts";
import { changesSince, fingerprints } from "../task/changes.ts";
import { requireTop } from "../task/gate.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Work } from "./jobs.ts";
import type { StepResult } from "./types.ts";

const LITERAL = { env: { GIT_LITERAL_PATHSPECS: "1" } };

/** Throws if git knows no author, or a step could edit a file that holds the person's uncommitted changes. */
export async function requireCommittable({ jobs, path: source }: Work, { root, progress }: Checkpoint): Promise<void> {
  await git(root, ["var", "GIT_AUTHOR_IDENT"]);
  const specFile = relative(root, source);
  const editable = (await uncommitted(root)).filter((path) =>
    jobs.some(({ scope }) => whyForbidden([path], { scope, role: "executor", specFile }).length === 0)
  );
  const now = await fingerprints(root, editable);
  const persons = editable.filter((path) => now[path] !== progress.files[path]);
  if (persons.length === 0) return;
  throw new AnchorError(`--commit would commit your own changes to these. Commit or stash them:\n${listed(persons)}`);
}

/** Commits what is left to commit of a step, and returns the commit. What the person has staged stays staged. */
export async function commitStep(root: string, { title, changed, command }: StepResult): Promise<string | undefined> {
  const paths = (await uncommitted(root)).filter((path) => changed.includes(path));
  if (paths.length === 0) return undefined;
  await git(root, ["add", "--intent-to-add", "--ignore-removal", "--", ...paths], LITERAL);
  await git(root, ["commit", "-q", "-m", title, "-m", `Checked with: ${command}`, "--only", "--", ...paths], LITERAL);
  return await git(root, ["rev-parse", "HEAD"]);
}

/** By their paths from the root. Secret files are never committed, so they are left out. */
async function uncommitted(root: string): Promise<string[]> {
  const top = requireTop(root);
  const { paths } = await changesSince(top);
  return paths.map((path) => relative(root, join(top, path))).filter((path) => !isSecretFile(path));
}

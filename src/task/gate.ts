// The scope gate and the role check, on a real work tree.
import { join, relative, resolve } from "node:path";
import { AnchorError, Exit, type ExitCode } from "../base/errors.ts";
import { listed } from "../base/format.ts";
import { ROLE_MAP, type WorkRole } from "../rules/roles.ts";
import { scopeMatcher } from "../rules/spec/scope.ts";
import { isWorkingFile } from "../rules/working-files.ts";
import { type Violation, whyForbidden, type WriteRules } from "../rules/writable.ts";
import { realPath } from "../system/files.ts";
import { ownWriters } from "../system/own-writes.ts";
import { findRepository } from "../system/root.ts";
import { changesSince, type SharedStatus, type TreeState } from "./changes.ts";
import { editedSpec, type Task } from "./task.ts";

export interface GateOptions {
  /** A ref to count changes from, in place of the task's start. */
  base?: string;
  /** Without one there is no role check. */
  role?: WorkRole;
  /** Files and folders that this command writes itself, such as `--data`. */
  own?: (string | undefined)[];
  /** Every path that the work wrote, where the caller knows. Other changes in the tree are then someone else's. */
  written?: string[];
  /** Whether the agent's hooks show that a person, and not the agent, last wrote a path. */
  isPersons?(path: string): boolean;
  status?: SharedStatus;
}

/** Paths are relative to the task's root. */
export interface GateResult {
  base: string | null;
  changed: string[];
  scope_verdict: "pass" | "fail" | "inactive";
  out_of_scope: string[];
  role: WorkRole | null;
  role_verdict: "pass" | "fail" | null;
  role_violations: string[];
  /** The spec's file changed after the task started. The gate went by the text as it stood. */
  spec_edited: boolean;
}

/** What `anchor init` writes. With no start to go by, it is taken to have been there, until it is committed. */
const SCAFFOLD = [".anchor/", "ANCHOR-CONVENTIONS.md", ".plans/{.gitignore,README.md,*/.gitkeep}"];

export async function runGate(task: Task, options: GateOptions = {}): Promise<GateResult> {
  const { root, terms } = task;
  const { base, role, written } = options;
  const isSeen = Boolean(base || findRepository(root));
  // The scope is read while git runs.
  const [found, rules] = await Promise.all([
    isSeen && !written ? workChanges(task, options) : { base: null, changed: written ?? [] },
    Promise.try(writeRules, task, role),
  ]);
  // With no scope to hold it to, work outside git can still be verified.
  if (terms.scope && !isSeen) requireTop(root);

  // Git may ignore the spec, so its edit is found by its text.
  const spec = !written && editedSpec(task) !== undefined && rules.specFile;
  const violations = [
    ...whyForbidden(found.changed, rules),
    ...spec && !found.changed.includes(spec) ? whyForbidden([spec], { ...rules, scope: undefined }) : [],
  ];
  const excused = new Set(written ? [] : notTheModels(root, violations, options));
  const blamed = violations.filter(({ path }) => !excused.has(path));
  const changed = found.changed.filter((path) => !excused.has(path));
  const gate = gateOn(blamed, { ...rules, role: isSeen ? role : undefined });
  return { ...gate, base: found.base, changed, role: role ?? null, spec_edited: Boolean(spec && !excused.has(spec)) };
}

/** What a task's work is held to when it writes. */
export function writeRules({ root, terms, file }: Task, role?: WorkRole): WriteRules {
  return { scope: terms.scope, role, specFile: file && relative(root, file.path) };
}

/** The gate's result for these violations, such as those of a reply that was refused before it was written. */
export function gateOn(violations: Violation[], { scope, role }: WriteRules): GateResult {
  const pathsOf = (wanted: Violation["kind"]): string[] =>
    violations.filter(({ kind }) => kind === wanted).map(({ path }) => path);
  const [out_of_scope, role_violations] = [pathsOf("scope"), pathsOf("role")];
  const verdictOn = (paths: string[]): "pass" | "fail" => paths.length > 0 ? "fail" : "pass";
  return {
    base: null,
    changed: [],
    scope_verdict: scope ? verdictOn(out_of_scope) : "inactive",
    out_of_scope,
    role: role ?? null,
    role_verdict: role ? verdictOn(role_violations) : null,
    role_violations,
    spec_edited: false,
  };
}

/** The forbidden paths that Anchor, a check or a person wrote. */
function notTheModels(root: string, violations: Violation[], { isPersons }: GateOptions): string[] {
  const top = violations.length > 0 && findRepository(root)?.top;
  if (!top) return [];
  const writerOf = ownWriters(top);
  return violations.map(({ path }) => path).filter((path) =>
    writerOf(relative(top, join(root, path))) || isPersons?.(path)
  );
}

/** The changes since a state of the tree, from the task's root, without Anchor's own records. One outside starts with `../`. */
export async function workChanges(
  { root, file, start }: Pick<Task, "root" | "file" | "start">,
  { base, own = [], status }: Pick<GateOptions, "own" | "status"> & { base?: string | TreeState } = {},
): Promise<{ base: string | null; changed: string[] }> {
  const top = requireTop(root);
  const since = base ?? start;
  const changes = await changesSince(top, since, status);
  const isScaffold = scopeMatcher({ entries: typeof since === "object" ? [] : SCAFFOLD, generated: [] });
  const ownPaths = own.flatMap((path) => path ? `${relative(root, realPath(resolve(path)))}/` : []);
  const changed = changes.paths.flatMap((fromTop) => {
    const path = root === top ? fromTop : relative(root, join(top, fromTop));
    const isOwn = isWorkingFile(path) || isWorkingFile(fromTop) ||
      ownPaths.some((prefix) => `${path}/`.startsWith(prefix));
    const isSetUp = changes.untracked.has(fromTop) && (join(top, fromTop) === file?.path || isScaffold(path));
    return isOwn || isSetUp ? [] : [path];
  });
  return { base: changes.base, changed };
}

export function requireTop(root: string): string {
  const top = findRepository(root)?.top;
  if (!top) {
    throw new AnchorError(`${root} is not in a git repository, so its changes cannot be seen. Run "git init" there.`);
  }
  return top;
}

export function exitOfGate({ scope_verdict, role_verdict }: GateResult): ExitCode {
  if (scope_verdict === "fail") return Exit.scope;
  return role_verdict === "fail" ? Exit.role : Exit.done;
}

/** Lists the violations, for the operator and for the model that tries next. Empty when there is none. */
export function describeViolations({ out_of_scope, role, role_violations }: GateResult): string {
  const advice = "Undo these changes, or send the task back: widening the scope is the planner's call.";
  return [
    out_of_scope.length > 0 && `Out of scope:\n${listed(out_of_scope)}\n${advice}`,
    role && role_violations.length > 0 &&
    `Not the ${role}'s to write:\n${listed(role_violations)}\n${ROLE_MAP[role].rule}`,
  ].filter(Boolean).join("\n");
}

// The one answer to "may this path be written?", before a write and after it. Paths start from the project's root.
import { ROLE_MAP, roleViolations, type WorkRole } from "./roles.ts";
import { type Scope, scopeMatcher } from "./spec/scope.ts";
import { isWorkingFile } from "./working-files.ts";

export interface WriteRules {
  /** Without one, only the role limits what is written. */
  scope?: Scope;
  role?: WorkRole;
  /** The task's own spec or plan. */
  specFile?: string;
}

/** A rule that a path breaks. */
export interface Violation {
  kind: "scope" | "role";
  path: string;
  reason: string;
}

/** Whether the file is one of Anchor's records, or is in `.anchor/`, whose registry says where keys are sent. */
export function isAnchorsOwn(path: string): boolean {
  const folded = path.toLowerCase();
  return /^\.anchor(?:\/|$)/.test(folded) || isWorkingFile(folded);
}

/** The rules that writing these paths would break. A path can break both kinds. */
export function whyForbidden(paths: readonly string[], { scope, role, specFile }: WriteRules): Violation[] {
  const inScope = scope && scopeMatcher(scope);
  return paths.flatMap((path): Violation[] => {
    const outside = inScope && whyOutside(path, inScope);
    // On macOS, .Plans is .plans.
    const breaksRole = role && roleViolations(role, [path.toLowerCase()], specFile?.toLowerCase()).length > 0;
    return [
      ...outside ? [{ kind: "scope", path, reason: outside } as const] : [],
      ...breaksRole ? [{ kind: "role", path, reason: ROLE_MAP[role].rule } as const] : [],
    ];
  });
}

function whyOutside(path: string, inScope: (path: string) => boolean): string | undefined {
  // "/etc/passwd", "~/notes", "C:/x", "../x"
  if (/^(?:\/|~\/|[a-z]:\/)|(?:^|\/)\.\.(?:\/|$)/i.test(path)) return "It is outside the project.";
  if (/(?:^|\/)\.git(?:\/|$)/i.test(path)) return "It is git's own.";
  if (isAnchorsOwn(path)) return "It is Anchor's own.";
  return inScope(path) ? undefined : "It is not in scope.";
}

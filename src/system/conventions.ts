import { join } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { lineEndOf } from "../base/text.ts";
import { readIfPresent } from "./files.ts";

export const CONVENTIONS_FILE = "ANCHOR-CONVENTIONS.md";
export const PYTHON_CONVENTIONS_FILE = ".anchor/conventions.md";

/** The label as people retype it (bulleted, any case, the colon inside or outside the bold), then its value. */
const ORCHESTRATOR_LINE = /^(\uFEFF?[ \t]*(?:[-*+] +)?[*_]{0,2}preferred orchestrator[*_]{0,2}:(?:\*\*|__)?)(.*)$/gim;

/** The project's conventions and the file that holds them, if it has any. */
export function findConventions(root: string): { path: string; text: string } | undefined {
  for (const path of [CONVENTIONS_FILE, PYTHON_CONVENTIONS_FILE]) {
    const text = readIfPresent(join(root, path));
    if (text !== undefined) return { path, text };
  }
}

export function readConventions(root: string): string | undefined {
  return findConventions(root)?.text;
}

/** The command on a line such as "- Test command: `npm test`", in any case and with any emphasis. */
export function namedCommand(root: string, kind: "test" | "setup" | "format" | "lint"): string | undefined {
  const line = new RegExp(`^[\\s*_+-]*${kind} command[*_]*:[*_\\s]*\`([^\`\\n]+)\``, "im");
  return line.exec(readConventions(root) ?? "")?.[1]?.trim();
}

/** The model that planning work goes to, in lower case, or undefined when the project names none. */
export function preferredOrchestrator(root: string): string | undefined {
  return [...(readConventions(root) ?? "").matchAll(ORCHESTRATOR_LINE)].map(nameOn).find(Boolean);
}

/** Rewrites each line that names one, else the line that names none, else adds one. Every other byte is kept. */
export function withOrchestrator(conventions: string, name: string | undefined): string {
  const value = name ? `\`${name}\`` : "unset";
  const lines = [...conventions.matchAll(ORCHESTRATOR_LINE)];
  if (lines.length === 0) {
    const lineEnd = lineEndOf(conventions);
    const gap = conventions.endsWith("\n") ? lineEnd : lineEnd.repeat(2);
    return `${conventions}${gap}**Preferred orchestrator:** ${value}${lineEnd}`;
  }
  const naming = lines.filter(nameOn);
  const offsets = new Set((naming.length > 0 ? naming : lines.slice(0, 1)).map(({ index }) => index));
  return conventions.replace(
    ORCHESTRATOR_LINE,
    (line, label, _, offset) => offsets.has(offset) ? `${label} ${value}` : line,
  );
}

/** Reads a name given on the command line. `unset`, `none` and nothing at all name no one. */
export function parseOrchestrator(typed: string): string | undefined {
  if (/^[\w .:/@+()[\]-]{0,100}$/.test(typed)) return realName(typed);
  throw new AnchorError(`${JSON.stringify(typed)} cannot name an orchestrator. Give one model, such as claude:opus.`);
}

function nameOn([, , value = ""]: RegExpExecArray): string | undefined {
  return realName(/^\s*`([^`]*)`/.exec(value)?.[1] ?? value.replace(/(<!--| [-–—] ).*/, ""));
}

function realName(text: string): string | undefined {
  const name = text.trim().toLowerCase();
  return /^([_*]?\(|unset\b|none$|$)/.test(name) ? undefined : name;
}

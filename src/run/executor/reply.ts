// What an executor's reply amounts to. Nothing is written here.
import { entryAt, textAt } from "../../code/files.ts";
import { type Lookup, lookupsIn } from "../../code/lookups.ts";
import type { ModelReply } from "../../host/chat.ts";
import { whyBlocked } from "../../rules/blocked.ts";
import { extractFooter, type Footer } from "../../rules/footer.ts";
import { endsInRepetition } from "../../rules/loops/repetition.ts";
import type { Violation, WriteRules } from "../../rules/writable.ts";
import { isCutOff } from "../context.ts";
import { applyEdits, isQuotation, type Texts } from "../edits/apply.ts";
import { type Edit, EditFault } from "../edits/hunks.ts";
import { readEdits } from "../edits/read.ts";
import type { View } from "../tree/files.ts";
import { findViolations } from "../tree/guard.ts";
import { type Handoff, readHandoff } from "./handoff.ts";
import { isExample, REFERENCES_TITLE } from "./prompt.ts";
import { readSuggestion, type Suggestion } from "./suggest.ts";

const NO_EDIT = "The reply holds no edit. Put each file's path on a line of its own, then its content in a fence.";
const UNCHANGED = "The edits leave every file as it was.";

type Fault = "no-footer" | "no-edit" | "loop";

/** How much repetition at the end of a reply that was cut off shows that it would never have ended. */
const LOOP_CHARACTERS = 600;

export type Reading =
  & { footer?: Footer }
  & (
    | { kind: "edits"; texts: Texts }
    | { kind: "handoff"; texts: Texts; handoff: Handoff }
    | { kind: "suggestion"; suggestion: Suggestion }
    | { kind: "lookup"; lookups: Lookup[] }
    | { kind: "blocked"; reason: string }
    /** The task needs a file that this executor cannot edit, which is no fault of the model's. */
    | { kind: "withheld"; reason: string }
    | { kind: "violation"; violations: Violation[] }
    | { kind: "rejected"; fault: Fault; reason: string; hasCode: boolean }
    /** All its code is what it was shown. */
    | { kind: "copy"; reason: string }
    /** Anchor's own output cap cut it off, which is no fault of the model's. */
    | { kind: "capped"; cap: number }
  );

export async function readExecutorReply(
  reply: ModelReply,
  view: View,
  { rules, prompt, mayLookUp }: { rules: WriteRules; prompt: string; mayLookUp?: boolean },
): Promise<Reading> {
  const { edits: read, prose, fault } = readEdits(reply.text, view);
  const found = read.filter((edit) => !isExample(edit));
  const { footer } = extractFooter(prose);
  const hasCode = found.length > 0 || fault !== undefined;
  const rejected = (fault: Fault, reason: string): Reading => ({ kind: "rejected", fault, reason, hasCode, footer });
  if (isCutOff(reply)) {
    if (endsInRepetition(reply.text, LOOP_CHARACTERS)) {
      return rejected("loop", "The reply repeated itself until it was cut off.");
    }
    if (reply.cutAt) return { kind: "capped", cap: reply.cutAt };
    return rejected("no-edit", "The reply was cut off by the output cap. Say less, and use search/replace blocks.");
  }

  // Repeating a file that it may only read, such as the failing test, is no attempt to change it.
  const isEcho = prose.includes(REFERENCES_TITLE);
  const isShown = (path: string): boolean => prompt.includes(`\n${path}\n`) || prompt.includes(`\n${path} (excerpt)\n`);
  const edits = found.map((edit) => ({ ...edit, path: spelledAsOnDisk(view, edit.path) })).filter((edit) =>
    view.files.has(edit.path) ||
    !(isEcho && isShown(edit.path) || isQuotation(edit, textAt(view.root, edit.path)))
  );
  const suggestion = edits.length === 0 && readSuggestion(prose);
  if (suggestion) return { kind: "suggestion", suggestion, footer };
  const changesNothing = edits.every((edit) => isQuotation(edit, view.files.get(edit.path)));
  const lookups = changesNothing && mayLookUp ? lookupsIn(prose) : [];
  if (lookups.length > 0) return { kind: "lookup", lookups };
  const reason = changesNothing && !fault && whyBlocked(prose, prompt);
  if (reason) return { kind: "blocked", reason, footer };

  const paths = [...new Set(edits.map(({ path }) => path))];
  const withheld = paths.find((path) => view.withheld.has(path) && rules.scope?.entries.includes(path));
  if (withheld) return { kind: "withheld", reason: cannotEdit(withheld, view), footer };
  const violations = await findViolations(view, paths, rules);
  if (violations.length > 0) return { kind: "violation", violations, footer };
  if (fault) return rejected("no-edit", fault);

  const handed = footer ? undefined : readHandoff(prose);
  if (handed?.fault !== undefined) return rejected("no-footer", handed.fault);
  if (edits.length === 0 && !handed) {
    return repeatsCode(reply.text, prompt) ? { kind: "copy", reason: UNCHANGED, footer } : rejected("no-edit", NO_EDIT);
  }
  try {
    for (const edit of edits) requireWritable(view, edit, edits);
    const texts = await applyEdits(view.files, edits);
    if (handed) return { kind: "handoff", texts, handoff: handed.handoff };
    if (texts.size > 0) return { kind: "edits", texts, footer };
    return { kind: "copy", reason: UNCHANGED, footer };
  } catch (error) {
    if (error instanceof EditFault) return rejected("no-edit", error.message);
    throw error;
  }
}

export function cannotEdit(path: string, { withheld }: View): string {
  return `The built-in executor cannot edit ${path}, as ${withheld.get(path)}. Change that, or use --agent.`;
}

/** Whether the reply has a fence that opens with a line of the prompt. */
function repeatsCode(reply: string, prompt: string): boolean {
  const [, firstLine] = /^```.*\n+(.{8,})/m.exec(reply) ?? [];
  return firstLine !== undefined && prompt.includes(firstLine);
}

/** A model writes an accent as one character, where a file's name may have two. */
function spelledAsOnDisk({ files }: View, path: string): string {
  return files.has(path) ? path : files.keys().find((file) => file.normalize() === path.normalize()) ?? path;
}

function requireWritable({ root, files, exists }: View, { path }: Edit, edits: Edit[]): void {
  if (files.get(path) !== undefined) return;
  if (exists(path) && !files.has(path)) {
    throw new EditFault(`${path} exists and was not shown to you, so you cannot change it.`);
  }
  const segments = path.split("/");
  const folders = segments.slice(1).map((_, index) => segments.slice(0, index + 1).join("/"));
  const blocker = folders.find((folder) => entryAt(root, folder)?.isFile || edits.some((edit) => edit.path === folder));
  if (blocker) throw new EditFault(`${path} cannot be made, because ${blocker} is a file.`);
  if (segments.some((name) => new TextEncoder().encode(name).length > 200)) {
    throw new EditFault(`${path} is too long for a file's name.`);
  }
}

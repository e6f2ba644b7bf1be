// What the built-in executor is told. Every call is a fresh context: one system message and one user message.
import { fenced } from "../../base/fenced.ts";
import { listed } from "../../base/format.ts";
import type { CodeView } from "../../code/task-view.ts";
import type { ChatMessage } from "../../host/chat.ts";
import { projectText } from "../../system/doctrine.ts";
import type { Edit } from "../edits/hunks.ts";
import type { Job } from "../jobs.ts";
import type { View } from "../tree/files.ts";
import { formatHandoff, type Handoff } from "./handoff.ts";

/** A model can write a file of this length out again, and does that more surely than it writes a patch. */
const SHORT_FILE_LINES = 100;
const MAX_RESTATED_CHARACTERS = 400;

const EDIT_FORMAT = `You cannot run commands. Tooling applies the edits in your reply, then runs the check.

To create or rewrite a file, put its path on a line of its own, then all of its content in a fence. Never leave code \
out. For a small change to a file of over ${SHORT_FILE_LINES} lines, use search/replace blocks. Copy the SEARCH lines \
exactly, and enough of them to match one place only:

path/to/file.ext
\`\`\`
<<<<<<< SEARCH
lines as they are now
=======
lines as they should be
>>>>>>> REPLACE
\`\`\`

To delete a file, write a line such as: DELETE path/to/file.ext`;

const SUGGESTIONS = `To hand the task to another model, reply with one line and no code: \
"SUGGEST-ESCALATE: <tier> — <reason>" if it is beyond you, "SUGGEST-DOWNGRADE: <tier> — <reason>" if a cheaper model \
could do it, or "SUGGEST-REROUTE: <profile> — <reason>" if it needs another specialty.`;

export const FOOTER_REMINDER =
  'End with the footer, outside any fence: "## Result", "## How to verify" and "## Deferred / concerns".';

export const ASK_FOR_FOOTER = `Write no more code. Say in a few words what you changed. ${FOOTER_REMINDER}`;

export const REFERENCES_TITLE = "Files to read, which you may not change";

export const INSIST = "Do this task yourself. No other model will take it, so write no SUGGEST line.";

export const BUDGET_NOTICE = `BUDGET NOTICE: this context is nearly full. Make only the edits that you can finish now. \
If any work is left, end with "## Done", "## Remaining", "## Decisions made", "## Files touched" and "## Open concerns" \
in place of the footer. Under Remaining, give each piece a ### title and the bullets "Goal:", "Files in scope:" and \
"Verify by:".`;

export interface Briefing {
  job: Pick<Job, "text" | "title" | "goal" | "scope">;
  view: View;
  code: CodeView;
  /** What the earlier steps changed. */
  changes?: string;
  /** A line for each endpoint, if the task is about them. */
  fleet?: string;
  handoff?: Handoff;
  /** How the check failed before the work, if it did. */
  baseline?: string;
  /** What went wrong last time. */
  failure?: string;
  /** What to tell a model that has only copied its prompt. It then gets just the task and the files. */
  afterCopy?: string;
  /** Whether the fleet has another model that could take the task. */
  mayDecline: boolean;
  /** They come near the end, where a small model heeds them best. */
  notes: string[];
}

export function executorMessages(briefing: Briefing): ChatMessage[] {
  const { job, view, code, changes, fleet, handoff, baseline, failure, mayDecline, afterCopy, notes } = briefing;
  // A very small model recites whatever rules it is given, so the simplest task comes with none that it can do without.
  const rules = isOneShortFile(briefing) ? [] : [EDIT_FORMAT, mayDecline && SUGGESTIONS];
  const system = [projectText(view.root, "executor").trim(), ...rules];
  const background = [
    changes && section("What earlier steps changed", [changes]),
    section(REFERENCES_TITLE, [...code.shown].flatMap(([path, { text }]) => view.files.has(path) ? [] : text)),
    baseline && !failure && section("The check, before the work", [fenced(baseline)]),
  ];
  const user = [
    job.text.trim(),
    fleet && section("The fleet", [fleet]),
    ...afterCopy ? [afterCopy] : background,
    section("The files in scope, as they are now", filesInScope(briefing)),
    code.answers && section("What you asked to see", [code.answers]),
    handoff && section("Handoff from an earlier context", [formatHandoff(handoff), "Do only the remaining work."]),
    failure && section("The last attempt failed", [failure]),
    ...notes,
    lastWords(job),
  ];
  return [
    { role: "system", content: system.filter(Boolean).join("\n\n") },
    { role: "user", content: user.filter(Boolean).join("\n\n") },
  ];
}

function isOneShortFile({ job: { scope }, view: { files, excerpted } }: Briefing): boolean {
  const [[path, text = ""] = []] = files;
  const isShort = text.split("\n").length <= SHORT_FILE_LINES && !excerpted?.size;
  return scope.entries.length === 1 && scope.entries[0] === path && isShort;
}

/** The prompt ends on the goal. After anything else, a small model copies the prompt or writes only the footer. */
function lastWords({ goal, title }: Briefing["job"]): string {
  return `${goal && goal.length <= MAX_RESTATED_CHARACTERS ? goal : title} Reply with the code.`;
}

function filesInScope({ view: { files, withheld, excerpted }, code: { shown } }: Briefing): string[] {
  const unshown = [...excerpted?.keys() ?? []].filter((path) => !shown.has(path));
  return [
    ...[...files].map(([path, text]) => text === undefined ? `${path} does not exist yet.` : shown.get(path)?.text),
    unshown.length > 0 && `Also in scope, and not shown:\n${listed(unshown)}`,
    ...[...withheld].map(([path, why]) => `${path} is withheld, as ${why}. You cannot change it.`),
    Boolean(excerpted?.size) && "Change an excerpt with search/replace blocks.",
  ].filter((part) => typeof part === "string");
}

function section(title: string, parts: string[]): string {
  return parts.length > 0 ? [`# ${title}`, ...parts].join("\n\n") : "";
}

/** Whether an edit is only the instructions' own example, recited. */
export function isExample(edit: Edit): boolean {
  return edit.kind === "replace" && EDIT_FORMAT.includes(`SEARCH\n${edit.search.join("\n")}\n=======`);
}

// Small pieces that several pages use.
import { html } from "hono/html";
import { formatAge, formatCount, formatTime } from "../../base/format.ts";
import { describeResult, resultOf } from "../../rules/result.ts";
import { labelOf, NEEDS_PERSON, type TaskStateName } from "../../rules/task-state.ts";
import type { OutcomeView, TaskSummary } from "../api.ts";
import type { Viewer } from "./session.ts";

/** Markup in which every value was escaped. */
export type Html = ReturnType<typeof html>;
export type Tone = "good" | "warn" | "bad" | "busy" | "plain";

const CLAIM_PHRASES: Record<OutcomeView["claimed"], string> = {
  "success": "claimed success",
  "should-work": "said it should work",
  "blocked": "said it was blocked",
  "unparseable": "made no readable claim",
};

/** The id goes in the query, because a browser would rewrite a path that ends in `..`. */
export function taskUrl(task: string, action: "task" | "reset" = "task"): string {
  return `/dashboard/${action}?${new URLSearchParams({ task })}`;
}

export function taskName({ title, task_id }: TaskSummary): string {
  return title?.trim() || task_id;
}

export function taskLink(task: TaskSummary): Html {
  return html`<a class="task" href="${taskUrl(task.task_id)}">${taskName(task)}</a>`;
}

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

const TONES: Partial<Record<TaskStateName, Tone>> = {
  running: "busy",
  passed: "good",
  unchecked: "plain",
  ended: "plain",
  open: "plain",
};

export function stateBadge({ state }: { state: TaskStateName }, count?: number): Html {
  const tone = NEEDS_PERSON.includes(state) ? "bad" : TONES[state] ?? "warn";
  return badge(tone, count === undefined ? labelOf(state) : `${labelOf(state)}: ${formatCount(count)}`);
}

/** Nothing for a task that has no failure to clear and waits for nobody. */
export function resetButton(task: TaskSummary, { isAdmin }: Viewer): Html | false {
  const hasFailures = task.next.failures > 0;
  if (!hasFailures && !NEEDS_PERSON.includes(task.state)) return false;
  if (!isAdmin) return html`<p class="muted">Only the admin key can reset it.</p>`;
  return html`
    <form method="post" action="${taskUrl(task.task_id, "reset")}">
      <button aria-label="${hasFailures ? "Reset failures of" : "Dismiss"} ${taskName(task)}">
        ${hasFailures ? "Reset failures" : "Dismiss"}
      </button>
    </form>
  `;
}

/** What the model said, beside what tooling saw. */
export function verdictLine(outcome: OutcomeView): string {
  const { model, claimed, passed, failure } = outcome;
  const result = resultOf(outcome);
  const seen = failure ?? (result ? `${passed ? "the check " : ""}${describeResult(result)}` : "nothing was checked");
  const said = model === "unknown" ? "No model call was recorded" : `It ${CLAIM_PHRASES[claimed]}`;
  return `${said}. Result: ${seen}.`;
}

/** Shows text as it is. It takes the focus, so that it can be scrolled by keyboard. */
export function textBlock(text: string): Html {
  return html`<pre tabindex="0">${text.trimEnd()}</pre>`;
}

/** Shows how long ago a time was. `at` is in seconds, as the API gives it, and `now` in milliseconds. */
export function relativeTime(at: number, now: number): Html {
  return html`<time title="${formatTime(at)}">${formatAge(at, now)}</time>`;
}

/** A count to three digits, such as 1.25M. */
export function compactCount(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, rounded)) / 3));
  return `${Number((rounded / 1000 ** power).toPrecision(3))}${["", "k", "M", "B", "T"][power]}`;
}

/** A coordinate, from a share of the chart. Charts use no view box, so their marks keep one size at any width. */
export function percent(share: number): string {
  return `${(share * 100).toFixed(2)}%`;
}

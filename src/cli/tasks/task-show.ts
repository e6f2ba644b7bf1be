import { Exit } from "../../base/errors.ts";
import { counted, formatCount, formatTime } from "../../base/format.ts";
import type { TaskSummary, TaskView } from "../../proxy/api.ts";
import { describeResult, resultOf } from "../../rules/result.ts";
import { labelOf, TASK_STATES } from "../../rules/task-state.ts";
import { command } from "../command.ts";
import { choiceOption, jsonOption, proxyOptions } from "../options.ts";
import { report, table } from "../output.ts";
import { connectHere } from "../proxy-client.ts";
import { spendCells } from "../spend-text.ts";

export default command({
  args: ["[TASK]"],
  options: {
    search: { value: "WORDS", help: "List only tasks with these words in the title or id" },
    state: { value: "STATE", help: "List only tasks in this state, such as needs-person, running or passed" },
    ...proxyOptions,
    ...jsonOption,
  },
  async run({ args: [task], options }) {
    const state = choiceOption("state", options.state, ["needs-person", ...TASK_STATES]);
    const filter = new URLSearchParams({ ...state && { state }, ...options.search && { q: options.search } });
    const client = await connectHere(options);
    if (task) {
      report(await client.task(task), options, describeTask);
    } else {
      const list = await client.json<{ tasks: TaskSummary[] }>("GET", `/tasks?${filter}`);
      report(list, options, ({ tasks }) => describeList(tasks, { isFiltered: filter.size > 0 }));
    }
    return Exit.done;
  },
});

function describeList(tasks: TaskSummary[], { isFiltered }: { isFiltered: boolean }): string {
  if (tasks.length === 0) return isFiltered ? "No task matches." : "The ledger has no tasks yet.";
  const list = table([["TASK", "STATE", "OUTCOMES", "TOKENS", "UPDATED"], ...tasks.map(cellsOf)]);
  return `${list}\n\n"anchor task show TASK" shows one, with its human report if it has one.`;
}

function cellsOf(task: TaskSummary): string[] {
  return [task.task_id, task.state, String(task.outcome_count), spendCells(task)[0], formatTime(task.updated_at)];
}

function describeTask(task: TaskView): string {
  const [tokens, usd] = spendCells(task);
  const limit = (count: number | null): string => count === null ? "unspecified" : formatCount(count);
  const floor = task.min_tier ? `, at least the ${task.min_tier} tier` : "";
  const facts = table([
    ["Task", task.title ? `${task.task_id} (${task.title})` : task.task_id],
    ["Budget", `window ${limit(task.context_window)}, output ${limit(task.output_ceiling)}${floor}`],
    ["Spent", `${tokens} tokens, ${usd}`],
    ...task.attempt.map(({ model, calls }) => ["Open", `${counted(calls, "call")} to ${model} with no outcome yet`]),
    ["State", `${labelOf(task.state)}. ${task.reason}`],
  ]);
  const outcomes = table([
    ["WHEN", "MODEL", "TIER", "TOKENS", "CLAIMED", "RESULT"],
    ...task.outcomes.map((
      outcome,
    ) => [
      formatTime(outcome.timestamp),
      outcome.model,
      outcome.tier,
      formatCount(outcome.tokens),
      outcome.claimed,
      outcome.failure ?? describeResult(resultOf(outcome)),
    ]),
  ]);
  const last = task.outcomes.at(-1);
  const forPerson = last?.no_verdict && last.evidence;
  return [facts, last && outcomes, forPerson, task.human_report?.trimEnd()].filter(Boolean).join("\n\n");
}

// Finds and counts tasks by state. The ledger does not know a task's state, which depends on the fleet and the time.
// It knows groups of tasks that have the same facts, and the caller says which groups it wants.
import { type Spent, sumSpent } from "../../rules/spend.ts";
import { type Stage, TASK_STATES, type TaskFacts } from "../../rules/task-state.ts";
import type { Ledger } from "../ledger.ts";
import { D1_LIMITS } from "../sql.ts";
import { parseTask, selectTasks, type StoredTask, type TaskRow } from "../tasks.ts";

const MAX_WORDS = 8;
/** Up to this many matches of a slice are named as they are counted, so that their page needs no second search. */
const IDS_KEPT = 1000;

/** A stage, and the standing failures as the ledger writes them. */
type GroupKey = [stage: Stage, failures: string];

export interface TaskGroup extends Omit<TaskFacts, "isRecent"> {
  key: GroupKey;
}

/** The tasks of one group that were last active from `from` and before `to`. */
export interface Slice {
  key: GroupKey;
  from: number;
  to: number;
  /** The tasks in it that match, where those are known already. */
  ids?: string[];
}

export interface TaskSelection {
  slices: Slice[];
  /** Each of its words must be in the title or the id, in any letter case. */
  text?: string;
  /** It has worked on the task. */
  model?: string;
}

export interface TaskTotals extends Spent {
  tasks: number;
}

// One step through the index for each group, however many tasks it has.
const GROUPS = `WITH RECURSIVE found (stage, failures) AS (
    SELECT value, '' FROM json_each(?1)
    UNION ALL
    SELECT stage, (SELECT min(failures) FROM tasks WHERE stage = found.stage AND failures > found.failures)
    FROM found WHERE failures IS NOT NULL
  ) SELECT * FROM found WHERE failures != ''`;

export async function readGroups(ledger: Ledger): Promise<TaskGroup[]> {
  const stages = JSON.stringify(["working", ...TASK_STATES]);
  const [groups] = await ledger.read<[{ stage: Stage; failures: string }[]]>([GROUPS, stages]);
  return groups.map(({ stage, failures }) => ({
    key: [stage, failures],
    stage,
    failures: JSON.parse(failures).map(([model, tier]: string[]) => ({ model, tier })),
  }));
}

const SLICES = `WITH slices AS MATERIALIZED (
  SELECT key AS place, value ->> 0 AS its_stage, value ->> 1 AS its_failures, value ->> 2 AS first, value ->> 3 AS last
  FROM json_each(?1)
)`;

/** The condition on a row of `tasks` and one of `slices`, and its parameters. */
function matching({ slices, text = "", model }: TaskSelection): { condition: string; parameters: string[] } {
  const parameters = [JSON.stringify(slices.map(({ key, from, to }) => [...key, from, to]))];
  // LIKE is twice as fast, but D1 takes only short patterns.
  const holds = (columns: string[], part: string): string[] => {
    const isPlain = !/[%_]/.test(part) && new TextEncoder().encode(`%${part}%`).length <= D1_LIMITS.patternBytes;
    const number = parameters.push(isPlain ? `%${part}%` : part);
    return columns.map((column) =>
      isPlain ? `${column} LIKE ?${number}` : `instr(lower(${column}), lower(?${number}))`
    );
  };
  // The longest word rules out most.
  const words = text.split(/\s+/).filter(Boolean).sort((a, b) => b.length - a.length).slice(0, MAX_WORDS);
  const conditions = [
    "stage = its_stage AND failures = its_failures AND updated_at >= first AND updated_at < last",
    ...words.map((word) => `(${casesOf(word).flatMap((form) => holds(["title", "task_id"], form)).join(" OR ")})`),
    ...model ? holds(["models"], `\n${model}\n`) : [],
  ];
  return { condition: conditions.join(" AND "), parameters };
}

/** SQLite lowers only ASCII letters, so a word with others is looked for in each of its usual forms. */
function casesOf(word: string): string[] {
  const lower = word.toLowerCase();
  const forms = [word, lower, word.toUpperCase(), lower.replace(/^./u, (first) => first.toUpperCase())];
  return [...new Set(forms.map((form) => form.replace(/[A-Z]/g, (letter) => letter.toLowerCase())))];
}

/** How many tasks each slice has. */
export async function countTasks(ledger: Ledger, search: TaskSelection): Promise<number[]> {
  const { condition, parameters } = matching(search);
  const [rows] = await ledger.read<[{ tasks: number }[]]>([
    `${SLICES} SELECT (SELECT count(*) FROM tasks INDEXED BY tasks_by_group WHERE ${condition}) AS tasks
     FROM slices ORDER BY place`,
    ...parameters,
  ]);
  return rows.map(({ tasks }) => tasks);
}

/**
 * How many tasks of each slice match and what they have spent, their open attempts included, and the slice narrowed to
 * those tasks.
 */
export async function totalTasks(
  ledger: Ledger,
  search: TaskSelection,
): Promise<{ totals: TaskTotals; found: Slice }[]> {
  const { condition, parameters } = matching(search);
  const ids = parameters.length > 1 ? `iif(count(*) <= ${IDS_KEPT}, group_concat(task_id, char(10)), NULL)` : "NULL";
  const ended = `${SLICES} SELECT (
      SELECT json_array(count(*), total(spent_tokens), total(spent_usd), total(unpriced_tokens), ${ids})
      FROM tasks INDEXED BY tasks_by_group WHERE ${condition}
    ) AS sums FROM slices ORDER BY place`;
  const open = `${SLICES} SELECT place, total(input + output) AS spent_tokens, total(usd) AS spent_usd,
      total(attempts.unpriced_tokens) AS unpriced_tokens
    FROM attempts CROSS JOIN tasks USING (task_id) CROSS JOIN slices WHERE ${condition} GROUP BY place`;
  const [rows, openRows] = await ledger.read<[{ sums: string }[], (Spent & { place: number })[]]>(
    [ended, ...parameters],
    [open, ...parameters],
  );
  const openSpend = Map.groupBy(openRows, ({ place }) => place);
  return rows.map(({ sums }, place) => {
    const [tasks, spent_tokens, spent_usd, unpriced_tokens, ids] = JSON.parse(sums);
    const spent = sumSpent([{ spent_tokens, spent_usd, unpriced_tokens }, ...openSpend.get(place) ?? []]);
    return { totals: { tasks, ...spent }, found: { ...search.slices[place]!, ids: ids?.split("\n") } };
  });
}

/** A page of the tasks that match, the most recently active first. */
export async function findTasks(
  ledger: Ledger,
  search: TaskSelection,
  { limit, offset = 0 }: { limit: number; offset?: number },
): Promise<TaskRow[]> {
  if (search.slices.length === 0) return [];
  const { condition, parameters } = matching({ ...search, slices: search.slices.filter(({ ids }) => !ids) });
  const [known, size, skipped] = [1, 2, 3].map((number) => `?${parameters.length + number}`);
  const page = `${SLICES} SELECT task_id FROM (
      SELECT * FROM (
        SELECT task_id, updated_at FROM slices CROSS JOIN tasks INDEXED BY tasks_by_group WHERE ${condition}
        ORDER BY updated_at DESC LIMIT ${size} + ${skipped}
      )
      UNION ALL SELECT task_id, updated_at FROM tasks WHERE task_id IN (SELECT value FROM json_each(${known}))
    ) ORDER BY updated_at DESC LIMIT ${size} OFFSET ${skipped}`;
  const ids = JSON.stringify(search.slices.flatMap(({ ids }) => ids ?? []));
  const [tasks] = await ledger.read<[StoredTask[]]>([selectTasks(page), ...parameters, ids, limit, offset]);
  return tasks.map(parseTask);
}

// The scripted model. It knows the fix only to tell whether it has been shown every line of it, and then to write it.
import { structuredPatch } from "diff";
import type { Case } from "./cases.ts";

type File = Case["files"][number];

const FOOTER = "## Result\nFixed.\n\n## How to verify\nRun the check.\n\n## Deferred / concerns\nNone.";
const NAMES_IN_A_TURN = 4;

/** Answers the executor's prompts of one run. */
export function scriptedModel({ goal, files }: Case): (prompt: string) => { text: string; isFix: boolean } {
  const asked = new Set<string>();
  return (prompt) => {
    if (files.every((file) => seesFix(prompt, file))) {
      return { text: `${files.map(blocksFor).join("")}${FOOTER}`, isFix: true };
    }
    const requests = prompt.includes('"READ path"') ? nextRequests(prompt, goal, asked) : [];
    for (const request of requests) asked.add(request);
    return { text: requests.join("\n") || "BLOCKED: I cannot see the code that has to change.", isFix: false };
  };
}

/**
 * The fixed rule, which is given nothing but the prompt: read the definitions that the excerpts name as not shown,
 * first those that share a word with the goal, then those that the rest of the prompt uses most.
 */
function nextRequests(prompt: string, goal: string, asked: Set<string>): string[] {
  const outlines = [
    ...prompt.matchAll(/^(\S+) \(excerpt\)\n(`{3,}).*\n[^]*?\n\2(?:\nAmong what is not shown: (.*))?$/gm),
  ];
  const uses = Map.groupBy(prompt.replace(/^Among what is not shown: .*/gm, "").match(/\w+/g) ?? [], (word) => word);
  const wordsOf = (text: string): string[] => text.match(/[A-Z]?[a-z]{3,}/g)?.map((word) => word.toLowerCase()) ?? [];
  const inGoal = new Set(wordsOf(goal));
  return outlines.flatMap(([, path, , names]) => names?.split(", ").map((name) => ({ path, name })) ?? [])
    .map(({ path, name }) => ({
      request: `READ ${path}#${name}`,
      score: 3 * wordsOf(name).filter((word) => inGoal.has(word)).length + Math.min(3, uses.get(name)?.length ?? 0),
    }))
    .filter(({ request }) => !asked.has(request)).sort((a, b) => b.score - a.score)
    .slice(0, NAMES_IN_A_TURN).map(({ request }) => request);
}

/** Every line that the fix removes or rewrites, and the lines on both sides of each place where it only adds. */
function linesOfFix({ path, before, after }: File): number[] {
  const count = before.replace(/\n$/, "").split("\n").length;
  return structuredPatch(path, path, before, after, "", "", { context: 0 }).hunks.flatMap(({ oldStart, oldLines }) =>
    oldLines === 0 ? [oldStart - 1, oldStart] : Array.from({ length: oldLines }, (_, index) => oldStart + index)
  ).filter((line) => line >= 1 && line <= count);
}

/** Goes by the prompt's own text. A blank line counts as seen if a line next to it is. */
function seesFix(prompt: string, file: File): boolean {
  if (prompt.includes(file.before.trimEnd())) return true;
  const lines = file.before.split("\n");
  const [, , excerpt] = new RegExp(`^${RegExp.escape(file.path)} \\(excerpt\\)\n(\`{3,}).*\n([^]*?)\n\\1$`, "m")
    .exec(prompt) ?? [];
  const seen = new Set<number>();
  let number = 1;
  for (const line of excerpt?.split("\n") ?? []) {
    const gapEnd = /^\.\.\. lines \d+-(\d+) not shown/.exec(line)?.[1];
    if (gapEnd) number = Number(gapEnd);
    else if (line === lines[number - 1]) seen.add(number);
    number++;
  }
  const isSeen = (line: number, step: number): boolean =>
    seen.has(line) || (lines[line - 1]?.trim() === "" && isSeen(line + step, step));
  return linesOfFix(file).every((line) => isSeen(line, 1) || isSeen(line, -1));
}

/** The fix as search/replace blocks, each with enough lines around it to match one place. */
function blocksFor({ path, before, after }: File): string {
  const lines = before.split("\n");
  const squeezed = (some: string[]): string => `\n${some.map((line) => line.trim()).filter(Boolean).join("\n")}\n`;
  const blocks = structuredPatch(path, path, before, after, "", "", { context: 0 }).hunks.map((hunk) => {
    const added = hunk.lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1));
    // The hunks before this one have been applied.
    const start = hunk.newStart - 1;
    const end = start + hunk.oldLines;
    let around = 1;
    const search = (): string[] => lines.slice(Math.max(0, start - around), end + around);
    while (!search().join("").trim() || squeezed(lines).split(squeezed(search())).length > 2) around++;
    const sought = search();
    const replacement = [
      ...lines.slice(Math.max(0, start - around), start),
      ...added,
      ...lines.slice(end, end + around),
    ];
    lines.splice(start, hunk.oldLines, ...added);
    return ["<<<<<<< SEARCH", ...sought, "=======", ...replacement, ">>>>>>> REPLACE"].join("\n");
  });
  return `${path}\n\`\`\`\`\`\n${blocks.join("\n")}\n\`\`\`\`\`\n\n`;
}

import { globSync } from "node:fs";
import { join, relative } from "node:path";
import { Project } from "./project.ts";

/** A complete plan. Each step is `[task, touches, verify by, route to]`, and by default one writes `NAME.txt`. */
export function planText(
  name,
  { headers = {}, steps = [[`Write ${name}.txt`, `${name}.txt`, `test -f ${name}.txt`]] } = {},
) {
  const rows = steps.map(([task, touches, verify, route = ""], index) =>
    `| ${index + 1} | ${task} | \`${touches}\` | \`${verify}\` | ${route} |`
  );
  return [
    `# Plan: ${name}`,
    Object.entries(headers).map(([key, value]) => `- **${key}:** ${value}`).join("\n"),
    `## Goal\n\nThe project has ${name}.`,
    `## Steps\n\n| # | Task | Touches | Verify by | Route to |\n|---|---|---|---|---|\n${rows.join("\n")}`,
    "## Done when\n\n- [ ] It is there.\n",
  ].filter(Boolean).join("\n\n");
}

/** A repository with plans, given as `{ "features/a": headers }`, and other files. */
export function projectWithPlans(plans, files = {}) {
  const texts = Object.entries(plans).map(([path, headers]) => [
    `.plans/${path}.md`,
    planText(path.replace(/.*\/|\.local$/g, ""), { headers }),
  ]);
  return Project.withGit({ ".plans/.gitignore": "*.local.md\n", ...Object.fromEntries(texts), ...files });
}

/** Every plan on disk, as `lane/name`. */
export function plansOf(project) {
  return globSync("*/*.md", { cwd: project.path(".plans") }).map((path) => path.replace(/\.md$/, "")).sort();
}

/** Claims a plan, commits `files` on its branch in the agent's worktree, and returns that folder. */
export async function workOn(project, slug, files = { [`${slug}.txt`]: "done\n" }) {
  await project.anchor(["work", slug, "--worktree", "--agent-id", "a"]);
  commitIn(project, worktreeOf(project, "a"), files);
  return worktreeOf(project, "a");
}

/** An agent's worktree, as a path from the project's root, once the project has any. */
export function worktreeOf(project, agentId) {
  const [home] = globSync("anchor-worktrees/*", { cwd: project.home });
  return relative(project.root, join(project.home, home, agentId));
}

export function commitIn(project, folder, files) {
  project.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])));
  project.git("-C", folder, "add", "-A");
  project.git("-C", folder, "commit", "-m", "work");
}

export const finish = (project, slug, ...flags) =>
  project.anchor(["work", slug, "--finish", "--agent-id", "a", ...flags]);

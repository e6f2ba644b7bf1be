// Apart from the scope's rules, so that a hook can ask without loading those.

const WORKING_FILES = [
  ...["fleet-metrics", "task-transcripts", "human-reports", "runs", "worktrees"].map((folder) => `var/${folder}`),
  "var/endpoints.local.yaml",
  ".plans/.leases",
];

/** Whether Anchor writes the file while it works. `path` starts from the project's root. */
export function isWorkingFile(path: string): boolean {
  return WORKING_FILES.some((own) => path === own || path.startsWith(`${own}/`)) && !path.split("/").includes("..");
}

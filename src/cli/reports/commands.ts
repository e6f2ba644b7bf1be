import type { Command, CommandTable } from "../command.ts";

export const reportCommands: CommandTable = {
  "status": {
    summary: "Show what needs a person, what is running, and what it cost",
    load: () => import("./status.ts"),
  },
  "fitness": {
    summary: "Compare what each model claimed with what its checks showed",
    load: () => import("./fitness.ts"),
  },
  "ledger import": { summary: "Add the outcomes of an outcomes.jsonl", load: () => import("./ledger-import.ts") },
  "ledger export": { summary: "Write every outcome to an outcomes.jsonl", load: () => import("./ledger-export.ts") },
  "ledger push": { summary: "Copy the whole ledger to the proxy at ANCHOR_URL", load: () => loadCopy("push") },
  "ledger pull": { summary: "Copy the whole ledger of the proxy at ANCHOR_URL here", load: () => loadCopy("pull") },
};

async function loadCopy(direction: "push" | "pull"): Promise<{ default: Command }> {
  return { default: (await import("./ledger-copy.ts")).copyCommand(direction) };
}

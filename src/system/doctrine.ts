import { join } from "node:path";
import doctrine from "../../anchor/ANCHOR.md" with { type: "text" };
import capacityRouting from "../../anchor/capacity-routing.md" with { type: "text" };
import modelFitness from "../../anchor/model-fitness.md" with { type: "text" };
import executor from "../../anchor/system-prompts/executor.md" with { type: "text" };
import mythosCore from "../../anchor/system-prompts/mythos-core.md" with { type: "text" };
import handoff from "../../templates/handoff.md" with { type: "text" };
import plan from "../../templates/plan.md" with { type: "text" };
import review from "../../templates/review.md" with { type: "text" };
import taskSpec from "../../templates/task-spec.md" with { type: "text" };
import verification from "../../templates/verification.md" with { type: "text" };
import { readIfPresent } from "./files.ts";

/** The doctrine and the templates as they ship, each with the path of its copy in a project. */
export const BUNDLED = {
  "doctrine": { path: ".anchor/ANCHOR.md", text: doctrine },
  "model-fitness": { path: ".anchor/model-fitness.md", text: modelFitness },
  "capacity-routing": { path: ".anchor/capacity-routing.md", text: capacityRouting },
  "mythos-core": { path: ".anchor/system-prompts/mythos-core.md", text: mythosCore },
  "executor": { path: ".anchor/system-prompts/executor.md", text: executor },
  "plan": { path: ".anchor/templates/plan.md", text: plan },
  "task-spec": { path: ".anchor/templates/task-spec.md", text: taskSpec },
  "handoff": { path: ".anchor/templates/handoff.md", text: handoff },
  "review": { path: ".anchor/templates/review.md", text: review },
  "verification": { path: ".anchor/templates/verification.md", text: verification },
} as const;

type TextName = keyof typeof BUNDLED;

/** The project's own copy of a text, which its owner may have edited, or else the bundled one. */
export function projectText(root: string, name: TextName): string {
  const { path, text } = BUNDLED[name];
  const own = readIfPresent(join(root, path));
  // A form that tooling fills would say nothing without its variables, and the Python version's has none.
  const lacksVariables = text.includes("{{") && !own?.includes("{{");
  return own === undefined || lacksVariables ? text : own;
}

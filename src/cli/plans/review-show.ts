import { AnchorError } from "../../base/errors.ts";
import { connect } from "../../host/client.ts";
import { describeChecks, describeMerge, gatherEvidence, type ReviewEvidence } from "../../plans/evidence.ts";
import type { Critique } from "../../plans/record.ts";
import { textOf } from "../../plans/rules/plan.ts";
import { fileOf } from "../../plans/store.ts";
import { review, skipped } from "../../run/critic.ts";
import { progress, report } from "../output.ts";

interface Options {
  json: boolean;
  "no-critic": boolean;
  registry?: string;
  data?: string;
}

export async function showEvidence(root: string, name: string, options: Options): Promise<ReviewEvidence> {
  const evidence = await gatherEvidence(root, name);
  const { place, plan, branch, diff, verification, outsideTouches, prospect } = evidence;
  const critic = await askCritic(root, evidence, options);
  const result = {
    slug: place.slug,
    path: fileOf(root, place),
    branch: branch ?? null,
    diff,
    verification: verification ?? null,
    outside_touches: outsideTouches,
    conflicts: prospect.conflicts ?? [],
    obstacle: prospect.obstacle ?? null,
    critic,
  };
  const noDiff = branch ? `${branch.name} changes nothing.` : "The plan has no branch, so Approve merges nothing.";
  report(result, options, () =>
    [
      `# ${plan.title ?? place.slug}\n${result.path}`,
      `## Goal\n${textOf(plan, "goal")}`,
      `## Done when\n${textOf(plan, "doneWhen")}`,
      `## Diff\n${diff || noDiff}`,
      `## Verification\n${describeChecks(evidence)}`,
      `## Critic\n${[critic.verdict, critic.findings].filter(Boolean).join("\n")}`,
      `## Merge\n${describeMerge(evidence)}`,
    ].join("\n\n"));
  return evidence;
}

/**
 * What the critic said before the hand-in, or else says now. The operator can decide without it, so a critic that cannot answer is only reported.
 */
async function askCritic(root: string, evidence: ReviewEvidence, options: Options): Promise<Critique> {
  const { place: { slug }, plan, diff, branch, verification } = evidence;
  const kept = verification?.head === branch?.head ? verification?.critic : undefined;
  if (kept && kept.verdict !== "skipped") return kept;
  if (options["no-critic"] || !diff) return skipped("");
  try {
    const client = await connect({ ...options, root });
    return await review(
      { client, root, onEvent: ({ type }) => type === "role" && progress(`Asking the critic about ${slug}.`) },
      { slug, criteria: plan.text, diff, verification: describeChecks(evidence) },
    );
  } catch (error) {
    if (!(error instanceof AnchorError)) throw error;
    return skipped(error.message);
  }
}

// The critic's part in a run: what it is shown, and what its verdict means for the work.
import { fenced } from "../../base/fenced.ts";
import { slugOf } from "../../base/slugs.ts";
import type { EndpointList } from "../../proxy/api.ts";
import { digestOf } from "../../system/fingerprint.ts";
import { gitRecords } from "../../system/git.ts";
import type { Checkpoint } from "../checkpoint.ts";
import type { RunContext } from "../context.ts";
import { reviewIn } from "../critic.ts";
import { Halt } from "../halt.ts";
import type { Work } from "../jobs.ts";
import { visible } from "../source.ts";
import { diffSince } from "../tree/snapshot.ts";
import type { Review, StepResult } from "../types.ts";

interface Finished {
  work: Work;
  steps: StepResult[];
  checkpoint: Checkpoint;
  fleet: EndpointList;
}

/** A diff is reviewed once, so that repeating the command cannot turn a REVISE into an ACCEPT. */
export async function reviewOnce(context: RunContext, { work, steps, checkpoint, fleet }: Finished): Promise<Review> {
  const criteria = work.reworks ?? work.criteria;
  const diff = await diffOfRun(context, checkpoint);
  const subject = digestOf(JSON.stringify([criteria, diff, fleet.roles.critic]));
  const { reviewed } = checkpoint.progress;
  if (reviewed?.subject === subject) return reviewed.review;

  const verification = describeChecks(steps, work);
  const submission = { slug: slugOf(work.path), criteria, diff, verification, tier: checkpoint.topTier };
  const review = await reviewIn(context, submission);
  if (review.verdict !== "skipped") checkpoint.update({ reviewed: { subject, review } });
  return review;
}

/** Throws if the critic objects. Saying nothing that can be read is no objection. */
export function requireNoObjection({ verdict, findings }: Review): void {
  const message = `Every step passed, and its edits stay, but the critic says ${verdict}.`;
  if (verdict === "REVISE") throw new Halt("failed-review", message, { findings });
  if (verdict === "ESCALATE") throw new Halt("escalate", message);
}

async function diffOfRun({ options: { root, since } }: RunContext, { progress }: Checkpoint): Promise<string> {
  const earlier = since ? await gitRecords(root, ["diff", "-z", "--name-only", "--relative", since, "HEAD"]) : [];
  return await diffSince(root, since ?? progress.base!, [...earlier, ...Object.keys(progress.files)]);
}

function describeChecks(steps: StepResult[], { finalChecks }: Work): string {
  const rows = [
    ...steps.filter(({ command }) => command).map(({ step, command }) => [`Step ${step}`, command]),
    ...finalChecks.map((command) => ["The whole", command]),
  ].map(([what, command]) => `| ${what} | ${visible(command!).replaceAll("|", "\\|")} | 0 |`);
  const remarks = steps.flatMap(({ step, remarks }) =>
    remarks.length > 0 ? `\nWhat tooling notes of step ${step}:\n${fenced(remarks.join("\n"))}` : []
  );
  return ["| Check of | Command | Exit code |", "|---|---|---|", ...rows, ...remarks].join("\n");
}

// Moves dev and main. The checks run outside the lock on the plans, so workers go on meanwhile.
import { AnchorError, Exit } from "../../base/errors.ts";
import { git } from "../../system/git.ts";
import type { CheckSettings } from "../../task/tree/guarded-check.ts";
import { type Branch, findBranch, findDev } from "../branches.ts";
import { inReview, type Promotion } from "../evidence.ts";
import { readRecord, writeRecord } from "../record.ts";
import { checksOf } from "../rules/checks.ts";
import type { PlanPlace } from "../rules/lanes.ts";
import type { Note } from "../rules/notes.ts";
import { assertMovable, listPlans, loadPlan, locked, movePlan } from "../store.ts";
import { assertAttended } from "../unattended.ts";
import { noteBase } from "./base.ts";
import { checkMerge, type MergeCheck, mergeChecks, type MergeFindings } from "./check.ts";
import { moveBranch, tryMerge } from "./merge.ts";
import { prospectOf } from "./prospect.ts";

export interface MergeOptions extends CheckSettings {
  /** Merges although a check fails. That check is asked of no later merge. */
  despiteChecks?: boolean;
}

export interface Completion {
  place: PlanPlace;
  /** Both are undefined when the plan had no branch. */
  branch?: Branch;
  dev?: Branch;
  /** What the checks of the merged tree could not show. */
  remarks: string[];
}

interface Decision {
  name: string;
  /** The branch to merge, if there is one. Throws if the plan may not be completed this way. */
  gate(place: PlanPlace): Promise<Branch | undefined>;
  /** A note for the plan, on how it came to be merged. */
  handoff?(branch: Branch, dev: Branch): string;
}

interface Merge {
  branch: Branch;
  /** With main's head, in a project that has no dev yet. */
  target: Branch;
  head: string;
  checks: MergeCheck[];
}

const COMPLETE = { to: "completed", by: "operator" } as const;

/** Checks what dev would be with a plan's branch, then moves dev there and completes the plan. */
export async function complete(root: string, decision: Decision, options: MergeOptions): Promise<Completion> {
  for (;;) {
    const merge = await inReview(root, decision.name, (place) => prepare(root, place, decision));
    const findings = merge ? await checkMerge(root, merge, options) : { failures: [], remarks: [] };
    const completion = await inReview(root, decision.name, async (place) => {
      const now = await prepare(root, place, decision);
      if (now?.branch.head !== merge?.branch.head || now?.target.head !== merge?.target.head) return undefined;
      if (!merge) return { place: movePlan(root, place, COMPLETE), remarks: [] };
      if (!options.despiteChecks) refuseIfRed(root, place, findings);
      return await land(root, place, { merge, findings, decision });
    });
    if (completion) return completion;
    options.onNote?.("A branch moved while the merge was checked, so it is checked again.");
  }
}

async function prepare(root: string, place: PlanPlace, { gate }: Decision): Promise<Merge | undefined> {
  assertMovable(root, place, COMPLETE);
  const branch = await gate(place);
  const { merge, obstacle } = await prospectOf(root, place, branch);
  if (obstacle) throw new AnchorError(`Not merged: ${obstacle}`, Exit.failed);
  if (!branch || !merge) return undefined;

  const { verification } = readRecord(root, place);
  const passed = verification?.head === merge.head ? verification.checks : [];
  const own = { slug: place.slug, checks: checksOf(loadPlan(root, place)), isRequired: true };
  const others = (await unpromoted(root, merge.target)).map((plan) => ({ ...plan, isRequired: false }));
  const checks = mergeChecks(root, [own, ...others]).filter(({ command }) => !passed.includes(command));
  return { ...merge, branch, checks };
}

/** Keeps the failures with the plan, so that they go back to the queue with it. */
function refuseIfRed(root: string, place: PlanPlace, { failures }: MergeFindings): void {
  if (failures.length === 0) return;
  writeRecord(root, place, { ...readRecord(root, place), merge_failures: failures });
  throw refusalOf(failures, `"anchor review ${place.slug} --needs-work NOTES" sends the plan back with this.`);
}

function refusalOf(failures: MergeFindings["failures"], next: string): AnchorError {
  const override = "If a check is out of date, --despite-checks merges without it.";
  const lines = [...failures.map(({ evidence }) => evidence), `Nothing was merged. ${next} ${override}`];
  return new AnchorError(lines.join("\n\n"), Exit.failed);
}

async function land(
  root: string,
  place: PlanPlace,
  { merge, findings, decision }: { merge: Merge; findings: MergeFindings; decision: Decision },
): Promise<Completion> {
  const { branch, target, head } = merge;
  const failed = findings.failures.map(({ command }) => command);
  const toKeep = (checks: string[]): string[] => checks.filter((command) => !failed.includes(command));
  const merged = { head, checks: toKeep(checksOf(loadPlan(root, place))) };
  const outdated = failed.length > 0 ? await unpromoted(root, target) : [];

  // Main is reached only by promotion, so a project with no dev branch gets one.
  if (await findDev(root)) await moveBranch(root, target, head);
  else await git(root, ["branch", target.name, head]);
  for (const plan of outdated) writeRecord(root, plan, { merged: { head: plan.head, checks: toKeep(plan.checks) } });

  const dev = { ...target, head };
  const overruled = findings.failures.map(({ shown }) => `The operator merged it although "${shown}" fails.`);
  const text = [decision.handoff?.(branch, dev), ...overruled].filter(Boolean).join("\n");
  const notes: Note[] = text ? [{ name: "handoff", text }] : [];
  const moved = movePlan(root, place, { ...COMPLETE, record: { merged }, notes });
  await noteBase(root, place, undefined);
  return { place: moved, branch, dev, remarks: [...findings.remarks, ...overruled] };
}

/** Checks what main would be with dev, then moves main there. */
export async function promoteDev(
  root: string,
  { dev, main }: Promotion,
  options: MergeOptions,
): Promise<{ main: Branch; remarks: string[] }> {
  assertAttended();
  const { head, conflicts } = await tryMerge(root, dev, main);
  if (conflicts) throw new AnchorError(describePromotionConflict({ dev, main }, conflicts), Exit.failed);
  const plans = await locked(root, () => unpromoted(root, dev));
  const checks = mergeChecks(root, plans.map((plan) => ({ ...plan, isRequired: true })));
  const { failures, remarks } = await checkMerge(root, { head, target: main, checks }, options);
  if (failures.length > 0 && !options.despiteChecks) throw refusalOf(failures, `Fix it on ${dev.name}.`);

  return await locked(root, async () => {
    if ((await findBranch(root, main.name))?.head !== main.head) {
      throw new AnchorError(`${main.name} moved while the merge was checked. Promote again.`, Exit.failed);
    }
    const overruled = failures.map(({ shown }) => `It was promoted although "${shown}" fails.`);
    return { main: await moveBranch(root, main, head), remarks: [...remarks, ...overruled] };
  });
}

export function describePromotionConflict({ dev, main }: Pick<Promotion, "dev" | "main">, paths: string[]): string {
  return `${dev.name} conflicts with ${main.name} in ${paths.join(", ")}. ` +
    `Merge ${main.name} into ${dev.name}, and resolve the conflict there.`;
}

/** The completed plans that dev has and main lacks, with the checks that dev must keep passing. */
async function unpromoted(root: string, dev: Branch): Promise<(PlanPlace & { head: string; checks: string[] })[]> {
  const main = await findBranch(root, "main", "master");
  const commits = new Set((await git(root, ["rev-list", dev.head, ...main ? [`^${main.head}`] : []])).split("\n"));
  return listPlans(root, ["completed"]).flatMap((place) => {
    const { merged } = readRecord(root, place);
    return merged && commits.has(merged.head) ? [{ ...place, ...merged }] : [];
  });
}

// No tool here promotes, approves or merges: those take an operator's answer, at the command line.
import * as z from "zod";
import { AnchorError } from "../base/errors.ts";
import { claimPlan, heartbeat, setAside } from "../plans/claims.ts";
import { openDraft } from "../plans/drafts.ts";
import { describeFinish, finishPlan } from "../plans/finish.ts";
import { lintPlans } from "../plans/lint.ts";
import { coordinate } from "../plans/rules/fit.ts";
import { branchNameOf, LANES, PARKED_LANES, pathOf, READY_LANES } from "../plans/rules/lanes.ts";
import { describeFindings } from "../plans/rules/lint.ts";
import { loadPlan, plansRoot, withPlan } from "../plans/store.ts";
import { availabilityOf, viewBoard } from "../plans/view.ts";
import { enterClaimed } from "../plans/worktree.ts";
import { preferredOrchestrator } from "../system/conventions.ts";
import { tool } from "./tool.ts";

const slug = z.string();
/** A backlog of thousands must not fill the caller's context. */
const MAX_LINES = 100;

export const planTools = [
  tool({
    name: "plans_list",
    description: "The open plans in queue order: whether you may take each, or who holds it.",
    input: { lane: z.enum(LANES).optional() },
    async call({ lane }, { root, worker }) {
      const { plans, unreadable } = await viewBoard(plansRoot(root), { worker, lanes: lane && [lane] });
      const lines = plans.map((plan) => `${plan.lane}/${plan.slug} ${plan.priority} ${availabilityOf(plan)}`);
      return capped([...unreadable.map(({ error }) => error), ...lines]) || "There is no such plan.";
    },
  }),
  tool({
    name: "plan_read",
    description: "A plan's path and text.",
    input: { slug },
    call({ slug }, context) {
      const root = plansRoot(context.root);
      return withPlan(
        root,
        { name: slug, likely: LANES },
        (place) => `${pathOf(place)}\n\n${loadPlan(root, place).text}`,
      );
    },
  }),
  tool({
    name: "plans_check",
    description: "Lint the plans.",
    input: {},
    async call(_, { root }) {
      return capped(describeFindings(await lintPlans(plansRoot(root))));
    },
  }),
  tool({
    name: "plans_draft",
    description: "Save a draft plan. Only the operator can make it ready.",
    input: {
      slug,
      text: z.string().optional().describe("The plan template, filled in"),
      goal: z.string().optional().describe("Or have the fleet's planner write it"),
      replace: z.boolean().optional().describe("Overwrite a draft that you have read"),
    },
    roles: ["planner"],
    async call({ slug: name, text, goal, replace }, { root, worker, client, signal, progress: { onEvent } }) {
      if (text === undefined && goal?.trim()) {
        const { describeDraft, draftByPlanner } = await import("../run/planning/draft.ts");
        const draft = await draftByPlanner({ root, signal, onEvent, client: await client() }, { name, goal });
        return `Saved ${pathOf(draft.place)}.\n${describeDraft(draft)}`;
      }
      if (text === undefined || goal) throw new AnchorError("Give either the plan's text or a goal.");
      const standIn = coordinate(worker, preferredOrchestrator(root));
      const { place } = await openDraft(plansRoot(root), { name, text, replace });
      return [standIn, `Saved ${pathOf(place)}.`].filter(Boolean).join("\n");
    },
  }),
  tool({
    name: "plans_claim",
    description: "Claim a plan, by default the next that fits you. recover takes over an expired claim.",
    input: { slug: slug.optional(), recover: z.boolean().optional(), worktree: z.boolean().optional() },
    roles: ["executor"],
    async call({ slug, recover, worktree }, { worker, progress, ...context }) {
      const root = plansRoot(context.root);
      const lines: string[] = [];
      const place = await claimPlan(root, worker, { name: slug, recover, warn: (line) => lines.push(line) });
      if (!place) return [...lines, "No plan fits. plans_list says why."].join("\n");
      const settings = {
        agentId: worker.agentId,
        onCommand: progress.onCommand,
        onNote: (note: string) => lines.push(note),
      };
      const folder = worktree
        ? ` in ${await enterClaimed(root, place, settings)}`
        : "; if it does not exist, cut it from dev";
      const claimed = `You hold ${place.slug}. Commit your work on ${branchNameOf(place)}${folder}.`;
      return [...lines, claimed, "", loadPlan(root, place).text].join("\n");
    },
  }),
  tool({
    name: "plans_heartbeat",
    description: "Renew your claim.",
    input: { slug },
    roles: ["executor"],
    call: async ({ slug }, { root, worker }) =>
      `You still hold ${(await heartbeat(plansRoot(root), slug, worker)).slug}.`,
  }),
  tool({
    name: "plans_release",
    description: "Return a plan to the lane it came from, or park it in ambiguous or blocked.",
    input: { slug, to: z.enum([...READY_LANES, ...PARKED_LANES]).optional(), note: z.string().optional() },
    roles: ["executor"],
    call: async ({ slug, to, note }, { root, worker }) =>
      `Moved to ${pathOf(await setAside(plansRoot(root), { name: slug, worker, to, note }))}.`,
  }),
  tool({
    name: "plans_finish",
    description: "Run your plan's checks on its committed work. If they pass, it goes to the operator's review.",
    input: { slug, no_changes: z.boolean().optional().describe("It needs no change") },
    roles: ["executor"],
    async call({ slug, no_changes: noChanges }, { root, worker, signal, client, progress: { onCommand } }) {
      const request = { name: slug, worker, here: root, noChanges, signal, onCommand, client: await client() };
      return describeFinish(await finishPlan(plansRoot(root), request));
    },
  }),
];

function capped(lines: string[]): string {
  const rest = lines.length - MAX_LINES;
  return [...lines.slice(0, MAX_LINES), ...rest > 0 ? [`and ${rest} more`] : []].join("\n");
}

import * as z from "zod";
import type { FitnessReport } from "../rules/fitness/shape.ts";
import { fitnessMarkdown, NO_OUTCOMES } from "../rules/fitness/text.ts";
import { tool } from "./tool.ts";

/** A work tree takes one run at a time, and agents call tools side by side. */
let lastDelegation: Promise<unknown> = Promise.resolve();

export const fleetTools = [
  tool({
    name: "list_fleet",
    description: "The model endpoints, one line each.",
    input: {},
    async call(_, { client }) {
      const { endpoints } = await (await client()).endpoints();
      return endpoints.map(({ summary }) => summary).join("\n") ||
        'There is no endpoint. "anchor fleet add URL" adds one.';
    },
  }),
  tool({
    name: "lookup_endpoint",
    description: "One endpoint in full, with its load and cooldown.",
    input: { name: z.string() },
    call: async ({ name }, { client }) => await (await client()).endpoint(name),
  }),
  tool({
    name: "delegate",
    description: "Have a fleet model do a task spec. Its edits are gated and checked, and stay only if they pass.",
    input: {
      task_spec: z.string().describe("See get_template. Verify by the project's test command"),
      role: z.string().optional().describe("Or an endpoint. Default executor"),
    },
    roles: ["executor"],
    async call({ task_spec, role: model }, { root, client, signal, requireApproved, progress: { onEvent } }) {
      const { delegate } = await import("../run/delegate.ts");
      const options = { root, signal, requireApproved, onEvent, model, client: await client() };
      const delegation = lastDelegation.then(() => delegate(task_spec, options));
      lastDelegation = delegation.catch(() => {});
      return await delegation;
    },
  }),
  tool({
    name: "fitness_report",
    description: "Each model's verified pass rate, and how often its claims were true.",
    input: { since: z.string().optional().describe("Such as 30d") },
    async call({ since }, { client }) {
      const query = new URLSearchParams(since ? { since } : {});
      const report = await (await client()).json<FitnessReport>("GET", `/fitness-report?${query}`);
      return report.models.length > 0 ? fitnessMarkdown(report) : NO_OUTCOMES;
    },
  }),
];

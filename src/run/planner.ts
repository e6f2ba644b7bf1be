// From a goal to a plan in .plans/drafts/, which is all that a planner writes.
import { join } from "node:path";
import { AnchorError } from "../base/errors.ts";
import { fenced } from "../base/fenced.ts";
import { readReply } from "../base/markdown.ts";
import { entryAt } from "../code/files.ts";
import { Explorer } from "../host/explorer.ts";
import { openDraft } from "../plans/drafts.ts";
import { coordinate, misfit, type Worker } from "../plans/rules/fit.ts";
import { readPlan } from "../plans/rules/plan.ts";
import { fileOf, listPlans, plansNamed } from "../plans/store.ts";
import type { EndpointList } from "../proxy/api.ts";
import { taskIdOf } from "../rules/spec/spec.ts";
import { preferredOrchestrator, readConventions } from "../system/conventions.ts";
import { projectText } from "../system/doctrine.ts";
import { mainCheckout } from "../system/root.ts";
import { transcriptPath } from "./archive.ts";
import { isCutOff, type RoleContext, type RoleOptions, type TaskRequest } from "./context.ts";
import { Halt } from "./halt.ts";
import { planWork } from "./jobs.ts";
import { noteLookups, openCodebase, sizingOf } from "./tree/access.ts";

const STEPS_HEADING = /^#+ *steps\b/im;

const INSTRUCTIONS = `You are the planner. Turn the goal into a plan. Write no code, and reply with the plan alone.

Each row of Steps goes to a separate executor, which cannot run commands. It starts from the plan's Goal and Context, \
its own row, the files under Touches, and small files that the row names by path.

- Use as few steps as the goal needs, each with one concern.
- Touches lists every file that the step creates, changes or deletes, each in backticks. Prefer files to folders. \
A file that is too large for its executor is shown in part, so name the part, as in \`path#symbol\`.
- Verify by is one shell command in backticks. It must exit 0 right after that step, and fail if the step was not \
done. It only checks: it installs, downloads and deletes nothing. Never pipe it to tail or add "|| true".
- Route to is the cheapest tier in the fleet that can do the step.`;

export interface Brief {
  goal: string;
  slug: string;
  fleet: EndpointList;
  /** What became of an earlier plan for this goal. */
  history?: string;
  /** Someone else's plan, with how to convert it. */
  source?: string;
  /** What a plan that can be run still lacks. It is asked for again once, and then taken as it is. */
  shortfallOf?(text: string): string;
}

type PlannerContext = RoleContext<RoleOptions & { verify?: string }>;

/** Returns the draft's path. */
export async function writePlan(context: PlannerContext, brief: Brief): Promise<string> {
  return await saveDraft(mainCheckout(context.options.root), brief.slug, await askForPlan(context, brief));
}

/** Returns the plan's text. A reply with no usable steps is retried once. */
export async function askForPlan(context: PlannerContext, brief: Brief): Promise<string> {
  const { root, verify } = context.options;
  const task = await taskIdOf(`plan ${brief.goal}`, brief.slug);
  const model = await choosePlanner(context, brief.fleet);
  const subject = [brief.goal, brief.source].join("\n\n");
  context.heed(subject);
  const explorer = new Explorer(await openCodebase(context), subject, sizingOf(context, brief.fleet));

  return await context.work({ role: "planner", id: task, title: `Plan: ${brief.goal}` }, async () => {
    let fault = "";
    let usable: string | undefined;
    for (const attempt of [1, 2]) {
      const reply = await explorer.ask({
        requestOf: (project): TaskRequest => ({
          model,
          task,
          messages: [
            { role: "system", content: INSTRUCTIONS },
            { role: "user", content: planRequest(context, brief, { project, fault }) },
          ],
        }),
        send: (request) => context.ask(`plan ${attempt}`, request),
        isAnswer: (reply) => STEPS_HEADING.test(planIn(reply)),
        onLookups: (lookups) => noteLookups(context, lookups),
      });
      const text = planIn(context.secrets.unmask(reply.text));
      fault = isCutOff(reply) ? "The reply was cut off before the plan ended." : await faultIn(text, { root, verify });
      if (!fault) usable = text;
      fault ||= brief.shortfallOf?.(text) ?? "";
      if (!fault) break;
    }
    if (usable) return usable;
    throw new Halt(
      "failed-plan",
      `The planner twice wrote a plan that cannot be run. ${fault}\nIts replies are in ${transcriptPath(root, task)}.`,
    );
  });
}

/** The preferred orchestrator, or else the planner role as a stand-in. Throws if the fleet has no model that may plan. */
async function choosePlanner(context: PlannerContext, { endpoints, roles }: EndpointList): Promise<string> {
  const { root, client } = context.options;
  const preferred = preferredOrchestrator(root);
  const named = endpoints.find(({ name }) => name.toLowerCase() === preferred);
  if (named) return named.name;

  const names = new Set([...roles.planner ?? [], ...preferred ? endpoints.map(({ name }) => name) : []]);
  const workers = await Promise.all([...names].map(async (name): Promise<Worker> => {
    const { tier, model } = await client.endpoint(name);
    return { agentId: name, tier, model };
  }));
  const worker = workers.find((each) => !misfit(each, ["orchestrator"], preferred)) ?? workers[0];
  // With no endpoint at all, the proxy's refusal says how to add one.
  const standIn = worker && coordinate(worker, preferred);
  if (standIn) context.emit({ type: "notice", message: standIn });
  return worker && preferred ? worker.agentId : "planner";
}

function planRequest(
  { options }: PlannerContext,
  { goal, fleet, history, source }: Brief,
  { project, fault }: { project: string; fault: string },
): string {
  const { root, verify } = options;
  const parts = {
    "The goal": goal,
    "The source plan": source,
    "The operator's check": verify &&
      `${fenced(verify)}\nIt must pass at the end. Use exactly this as Verify by in each step after which it can pass.`,
    "What became of the last plan": history,
    "The project's conventions": readConventions(root),
    "The project's files": project,
    "The fleet": fleet.endpoints.map(({ summary }) => summary).join("\n"),
    "The plan's format": fenced(projectText(root, "plan")),
    "Your last plan was refused": fault,
  };
  return Object.entries(parts).flatMap(([title, text]) => text ? `# ${title}\n\n${text.trim()}` : []).join("\n\n");
}

/** The plan in a reply, without the model's thoughts or a fence around the whole. */
function planIn(reply: string): string {
  const { lines, blocks } = readReply(reply);
  const wrapper = blocks.find(({ kind, text }) => kind === "fence" && STEPS_HEADING.test(text));
  return `${(wrapper?.text ?? lines.join("\n")).trim()}\n`;
}

async function faultIn(text: string, { root, verify }: { root: string; verify?: string }): Promise<string> {
  try {
    const { jobs } = await planWork(readPlan(text, "The plan"), verify);
    for (const { name, scope, command } of jobs) {
      const code = scope.entries.find((entry) => /[=;'"]/.test(entry) && !entryAt(root, entry));
      if (code) return `Touches in ${name} has "${code}", which is no path.`;
      if (command !== verify && !await startsWithProgram(command)) {
        return `Verify by in ${name} has "${command}", which is no command here.`;
      }
    }
    return "";
  } catch (error) {
    if (error instanceof AnchorError) return error.message;
    throw error;
  }
}

/** Saves a plan under a name that no lane has, so that nothing is overwritten now or when it is promoted. */
async function saveDraft(root: string, slug: string, text: string): Promise<string> {
  Deno.mkdirSync(join(root, ".plans"), { recursive: true });
  const places = listPlans(root);
  let name = slug;
  for (let number = 2; plansNamed(places, name).length > 0; number++) name = `${slug}-${number}`;
  return fileOf(root, (await openDraft(root, { name, text })).place);
}

/** Whether the shell knows a command's first word, where that is a plain name. Nothing of the command is run. */
async function startsWithProgram(command: string): Promise<boolean> {
  const [name] = /^[a-z][\w.-]*(?= |$)/i.exec(command) ?? [];
  return !name || (await new Deno.Command("/bin/sh", { args: ["-c", 'command -v "$0"', name] }).output()).success;
}

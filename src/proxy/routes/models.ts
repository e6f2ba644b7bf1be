// The routes that agents call. Each also stands under /t/:task.
import * as z from "zod";
import { modelNames } from "../../fleet/routing.ts";
import { widestWindow } from "../../fleet/windows.ts";
import { countClosely, tightest } from "../../rules/budget.ts";
import { chat } from "../../wire/chat.ts";
import { messages } from "../../wire/messages.ts";
import type { Protocol } from "../../wire/protocol.ts";
import { responses } from "../../wire/responses.ts";
import { Call } from "../call/call.ts";
import { withEscalationNote } from "../call/prepare.ts";
import { serveCall } from "../call/serve.ts";
import { admit, routeOf } from "../call/admit.ts";
import { type ApiRoute, route } from "../route.ts";

const modelRequest = z.looseObject({
  model: z.string().describe("A role, `auto`, or an endpoint's name, model or alias"),
});

function modelRoute(protocol: Protocol, title: string): ApiRoute {
  return {
    method: "POST",
    path: `/v1${protocol.path}`,
    summary: `${title}, streamed or not. Fields that Anchor does not know pass untouched`,
    access: "agent",
    body: modelRequest,
    handle: (context, services) => serveCall(context, services, protocol),
  };
}

const countTokens: ApiRoute = {
  method: "POST",
  path: "/v1/messages/count_tokens",
  summary: "The prompt's size as the budget gate counts it. The x-anchor-window header holds the tier's widest window",
  access: "agent",
  body: modelRequest,
  response: z.object({ input_tokens: z.int() }),
  async handle(context, services) {
    const call = new Call(services, messages, context.env);
    const request = await admit(call, context);
    const { task } = request.admission;
    const route = routeOf(call, request, await services.registry.current(), task);
    const { endpoint, model } = route.preferred[0]![0]!;
    const window = tightest(task.context_window, widestWindow(route));
    const body = route.escalated ? await withEscalationNote(call, request.body.fields) : request.body.fields;
    return Response.json({ input_tokens: await countClosely(messages.prompt(body), { window, model }) }, {
      headers: {
        "x-anchor-endpoint": endpoint.name,
        "x-anchor-tier": endpoint.tier,
        ...(window && { "x-anchor-window": String(window) }),
      },
    });
  },
};

const listModels = route({
  method: "GET",
  path: "/v1/models",
  summary: "The roles and names that a call may ask for, in a shape that OpenAI's and Anthropic's clients both read",
  access: "agent",
  async handle({ services }) {
    const ids = modelNames(await services.registry.current());
    const data = ids.map((id) => ({
      id,
      object: "model",
      type: "model",
      display_name: id,
      owned_by: "anchor",
      created: 0,
      created_at: new Date(0).toISOString(),
    }));
    return { object: "list", data, has_more: false, first_id: ids[0] ?? null, last_id: ids.at(-1) ?? null };
  },
});

export const modelRoutes: ApiRoute[] = [
  modelRoute(chat, "OpenAI Chat Completions"),
  modelRoute(responses, "OpenAI Responses"),
  modelRoute(messages, "Anthropic Messages"),
  countTokens,
  listModels,
].flatMap((plain) => [plain, { ...plain, path: `/t/:task${plain.path}` }]);

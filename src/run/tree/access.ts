// How a role in a run gets at the code: what it may read, and how much of it fits.
import type { Lookup } from "../../code/lookups.ts";
import { Codebase } from "../../code/codebase.ts";
import type { Sizing } from "../../host/window.ts";
import type { EndpointList } from "../../proxy/api.ts";
import type { RoleContext } from "../context.ts";

export function openCodebase({ options, secrets, orders }: RoleContext, own?: string[]): Promise<Codebase> {
  return Codebase.open(options.root, { secrets, orders, own });
}

export function sizingOf(context: RoleContext, { endpoints }: EndpointList, taskWindow?: number | null): Sizing {
  const { client, signal } = context.options;
  return {
    client,
    windows: [taskWindow, ...endpoints.map(({ max_context }) => max_context)],
    asSent: (request) => ({ ...context.masked(request), signal }),
  };
}

export function noteLookups(context: RoleContext, lookups: Lookup[]): void {
  const asked = lookups.map(({ verb, target }) => `${verb} ${target}`).join(", ");
  context.emit({ type: "notice", message: `The model asks to ${context.secrets.blank(asked)}` });
}

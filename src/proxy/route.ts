// A management route as data, so that its checks and its entry in /openapi.json come from the same schemas.
import type { Context } from "hono";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { didYouMean } from "../base/nearest.ts";
import type { Grant } from "../ledger/admission.ts";
import { badRequest } from "../wire/refusal.ts";
import { RequestBody } from "../wire/request-body.ts";
import { authorize, type Level } from "./access.ts";
import { readBody } from "./body.ts";
import type { AppEnv, Services } from "./services.ts";

export interface RouteDescription {
  method: "GET" | "PUT" | "POST" | "DELETE";
  /** In Hono's form, such as `/tasks/:task`. */
  path: string;
  summary: string;
  access: Level;
  query?: z.ZodObject;
  body?: z.ZodType;
  response?: z.ZodType;
}

export interface ApiRoute extends RouteDescription {
  handle(context: Context<AppEnv>, services: Services): Promise<Response>;
}

interface Input<Query, Body> {
  services: Services;
  /** Absent for the admin. */
  grant: Grant | undefined;
  /** A parameter of the path. */
  param(name: string): string;
  query: Query;
  body: Body;
}

/**
 * Defines a route of the management API. `handle` returns the JSON that `response` describes, or a whole response of
 * another type.
 */
export function route<Query extends z.ZodObject, Body extends z.ZodType, Result extends z.ZodType>(
  definition: Omit<RouteDescription, "query" | "body" | "response"> & {
    query?: Query;
    body?: Body;
    response?: Result;
    handle(input: Input<z.output<Query>, z.output<Body>>): Promise<z.output<Result> | Response>;
  },
): ApiRoute {
  return {
    ...definition,
    async handle({ req }, services): Promise<Response> {
      const grant = await authorize(services, req.header(), definition.access);
      const query = definition.query && checked(definition.query, req.query());
      const body = definition.body && checked(definition.body, await readJson(req.raw, services.maxBodyBytes));
      const result = await definition.handle({
        services,
        grant,
        param: (name) => req.param(name) ?? "",
        query: query!,
        body: body!,
      });
      // An outcome, a cap or a revocation is on the disk before it is acknowledged.
      if (definition.method !== "GET") await services.ledger.sync();
      return result instanceof Response ? result : Response.json(result);
    },
  };
}

async function readJson(request: Request, limit: number): Promise<unknown> {
  const bytes = await readBody(request, limit);
  return bytes.length === 0 ? {} : new RequestBody(bytes).fields;
}

/** The value as the schema reads it, or a refusal that names each fault. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, {
    error: (issue) => {
      if (issue.code !== "unrecognized_keys") return issue.input === undefined ? "is missing" : undefined;
      return `"${issue.keys[0]}" is not a known field. ${
        didYouMean(issue.keys[0]!, Object.keys((issue.inst as z.ZodObject).shape))
      }`;
    },
  });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 10).map(({ path, message }) =>
    path.length > 0 ? `${toDotPath(path)}: ${message}` : message
  );
  throw badRequest("invalid_request", problems.join("; "));
}

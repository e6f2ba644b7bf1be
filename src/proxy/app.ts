import { Hono } from "hono";
import { Load } from "../fleet/load.ts";
import { Ledger } from "../ledger/ledger.ts";
import { Refusal } from "../wire/refusal.ts";
import { hashKey, readCredentials } from "./access.ts";
import { asRefusal, refusalResponse } from "./errors.ts";
import { openApi } from "./openapi.ts";
import { dashboardPages, missingPage, wantsPage } from "./pages/routes.ts";
import { RecentRequests } from "./recent-requests.ts";
import { type ApiRoute, route } from "./route.ts";
import { fitnessRoutes } from "./routes/fitness.ts";
import { fleetRoutes } from "./routes/fleet.ts";
import { keyRoutes } from "./routes/keys.ts";
import { ledgerRoutes } from "./routes/ledger.ts";
import { metricsRoutes } from "./routes/metrics.ts";
import { modelRoutes } from "./routes/models.ts";
import { outcomeRoutes } from "./routes/outcomes.ts";
import { statusRoutes } from "./routes/status.ts";
import { taskRoutes } from "./routes/tasks.ts";
import type { AppEnv, Runtime, Services } from "./services.ts";

const ROUTES: ApiRoute[] = [
  ...modelRoutes,
  ...statusRoutes,
  ...taskRoutes,
  ...outcomeRoutes,
  ...fitnessRoutes,
  ...ledgerRoutes,
  ...metricsRoutes,
  ...fleetRoutes,
  ...keyRoutes,
  route({
    method: "GET",
    path: "/openapi.json",
    summary: "This document",
    access: "agent",
    handle: () => Promise.resolve(openApi(ROUTES)),
  }),
];

export function createApp({ sql, ...runtime }: Runtime): Hono<AppEnv> {
  const adminKey = runtime.env("ANCHOR_ADMIN_KEY")?.trim();
  const services: Services = {
    ...runtime,
    ledger: new Ledger(sql),
    load: new Load(),
    recent: new RecentRequests(),
    adminKeyHash: adminKey ? hashKey(adminKey) : undefined,
  };
  const app = new Hono<AppEnv>();

  app.get("/healthz", (context) => context.json({ ok: true }));
  for (const { method, path, handle } of ROUTES) app.on(method, path, (context) => handle(context, services));
  app.route("/", dashboardPages(services));

  app.notFound((context) => {
    if (wantsPage(context)) return missingPage(context, services);
    const { req } = context;
    // Codex falls back to HTTP at once on this status, and after six seconds of retries on any other.
    if (req.header("upgrade")?.toLowerCase() === "websocket") {
      throw new Refusal({
        status: 426,
        code: "websocket_unsupported",
        message: "Anchor speaks HTTP only. Send the same request as a POST.",
      });
    }
    readCredentials(services, req.header());
    throw new Refusal({
      status: 404,
      code: "route_not_found",
      message:
        `Anchor has no route ${req.method} ${req.path}. OpenAI clients need a base URL that ends in /v1, and Anthropic clients one that does not. /openapi.json lists the routes.`,
    });
  });
  app.onError((error) => refusalResponse(asRefusal(error, services.log)));
  return app;
}

import { type Context, Hono } from "hono";
import { ladderOf } from "../../fleet/routing.ts";
import { readTallies } from "../../ledger/fitness.ts";
import { type CallRow, type ResetRow, selectCalls, selectResets } from "../../ledger/reads/task-history.ts";
import { resetTask } from "../../ledger/tasks.ts";
import { Refusal } from "../../wire/refusal.ts";
import { taskFilter } from "../api.ts";
import { readBody } from "../body.ts";
import { asRefusal } from "../errors.ts";
import { checked } from "../route.ts";
import { viewKeys } from "../routes/keys.ts";
import type { AppEnv, Services } from "../services.ts";
import { queryOf, TaskSearch } from "../task-search.ts";
import { viewTask } from "../task-views.ts";
import { CALLS_SHOWN } from "./calls.ts";
import { pageResponse } from "./frame.ts";
import { keysPage } from "./keys.ts";
import { readOverview } from "./overview/data.ts";
import { overviewPage } from "./overview/page.ts";
import { taskUrl } from "./parts.ts";
import { authorizeViewer, checkOwnForm, signIn, signOut } from "./session.ts";
import { errorPage, signInPage } from "./sign-in.ts";
import { RESETS_SHOWN, taskPage } from "./task.ts";
import { taskListPage, TASKS_PER_PAGE, tasksUrl } from "./task-list.ts";

const MAX_FORM_BYTES = 2 ** 20;
const MODELS_OFFERED = 100;

export function dashboardPages(services: Services): Hono<AppEnv> {
  const pages = new Hono<AppEnv>();

  pages.get("/", async (context) => {
    const viewer = await authorizeViewer(context, services, "runner");
    const overview = await readOverview(services, context.req.query("days"));
    return pageResponse(overviewPage(overview, { viewer, origin: new URL(context.req.url).origin }), viewer);
  });

  pages.get("/dashboard/tasks", async (context) => {
    const viewer = await authorizeViewer(context, services, "runner");
    // A form sends its empty fields too.
    const given = Object.entries(context.req.query()).filter(([, value]) => value.trim());
    const filter = checked(taskFilter, Object.fromEntries(given));
    const page = Number(context.req.query("page")?.match(/^[1-9]\d{0,5}$/)?.[0] ?? 1);
    const [search, tallies] = await Promise.all([TaskSearch.open(services), readTallies(services.ledger)]);
    const found = await search.findWithTotals(queryOf(filter), {
      limit: TASKS_PER_PAGE,
      offset: (page - 1) * TASKS_PER_PAGE,
    });
    const known = new Set([...ladderOf(search.registry), ...tallies].map(({ model }) => model));
    const models = [...known].filter((model) => model !== "unknown").slice(0, MODELS_OFFERED).sort();
    return pageResponse(taskListPage({ ...found, filter, page, models, now: search.now }), viewer);
  });

  pages.get("/dashboard/task", async (context) => {
    const viewer = await authorizeViewer(context, services, "runner");
    const id = context.req.query("task");
    if (!id) return context.redirect(tasksUrl({}), 303);
    const [task, [calls, resets]] = await Promise.all([
      viewTask(services, id),
      services.ledger.read<[CallRow[], ResetRow[]]>(selectCalls(id, CALLS_SHOWN), selectResets(id, RESETS_SHOWN)),
    ]);
    return pageResponse(taskPage(task, { calls, resets, viewer, now: services.now() }), viewer);
  });

  pages.get("/dashboard/keys", async (context) => {
    const viewer = await authorizeViewer(context, services, "admin");
    return pageResponse(keysPage(await viewKeys(services)), viewer);
  });

  pages.post("/dashboard/reset", async (context) => {
    checkOwnForm(context);
    await authorizeViewer(context, services, "admin");
    await resetTask(services.ledger, context.req.query("task") ?? "", services.now());
    await services.ledger.sync();
    return context.redirect(wantedPage(context), 303);
  });

  pages.post("/dashboard/sign-in", async (context) => {
    checkOwnForm(context);
    const form = new URLSearchParams(new TextDecoder().decode(await readBody(context.req.raw, MAX_FORM_BYTES)));
    await signIn(context, services, form.get("key")?.trim() ?? "");
    return context.redirect(wantedPage(context), 303);
  });

  pages.post("/dashboard/sign-out", (context) => {
    checkOwnForm(context);
    signOut(context);
    return context.redirect("/", 303);
  });

  pages.get("/dashboard", (context) => context.redirect("/", 303));
  // After a wrong key the address bar holds the form's own path, and people bookmark that.
  pages.get("/dashboard/sign-in", (context) => context.redirect(wantedPage(context), 303));

  pages.onError((error, context) => errorResponse(error, context, services));
  return pages;
}

/** Whether an address that no route has was meant for the dashboard, or typed into a browser. */
export function wantsPage({ req }: Context): boolean {
  return req.method === "GET" && (req.path.startsWith("/dashboard/") || /^text\/html/.test(req.header("accept") ?? ""));
}

export async function missingPage(context: Context, services: Services): Promise<Response> {
  const { pathname, search } = new URL(context.req.url);
  if (/^\/dashboard(\/[\w-]+)?\/$/.test(pathname)) return context.redirect(pathname.slice(0, -1) + search, 303);
  const missing = new Refusal({ status: 404, code: "route_not_found", message: `There is no page at ${pathname}.` });
  const error = await authorizeViewer(context, services, "runner").then(() => missing, (refusal) => refusal);
  return errorResponse(error, context, services);
}

async function errorResponse(error: unknown, context: Context, services: Services): Promise<Response> {
  const { status, code, message } = asRefusal(error, services.log);
  const viewer = await authorizeViewer(context, services, "runner").catch(() => undefined);
  if (services.adminKeyHash && (status === 401 || code === "forbidden")) {
    const wrongKey = context.req.path === "/dashboard/sign-in" ? "That key is unknown, expired or revoked." : undefined;
    return pageResponse({ ...signInPage(wantedPage(context), status === 401 ? wrongKey : message), status }, viewer);
  }
  const searchFor = code === "task_not_found" ? context.req.query("task") : undefined;
  return pageResponse({ ...errorPage(message, searchFor), status }, viewer);
}

/** Where a request should end up. It is always one of these pages, so no link can send a browser to another site. */
function wantedPage({ req }: Context): string {
  if (req.path === "/dashboard/reset") return taskUrl(req.query("task") ?? "");
  const wanted = URL.parse(req.path === "/dashboard/sign-in" ? req.query("next") ?? "/" : req.url, req.url);
  return wanted && /^\/(dashboard\/(tasks?|keys))?$/.test(wanted.pathname) ? wanted.pathname + wanted.search : "/";
}

import { ladderOf } from "../../fleet/routing.ts";
import { type OutcomeRow, selectFailures } from "../../ledger/outcomes.ts";
import { expireReservations } from "../../ledger/reservations.ts";
import { declareTask, endWork, liftStop, resetTask } from "../../ledger/tasks.ts";
import { modelsToLift } from "../../rules/session.ts";
import { taskDeclaration, taskList, taskListQuery, taskView, workEnd } from "../api.ts";
import { type ApiRoute, route } from "../route.ts";
import { checkedTaskId } from "../task-id.ts";
import { queryOf, TaskSearch } from "../task-search.ts";
import { viewTask } from "../task-views.ts";

export const taskRoutes: ApiRoute[] = [
  route({
    method: "GET",
    path: "/tasks",
    summary: "List tasks, the most recently active first",
    access: "runner",
    query: taskListQuery,
    response: taskList,
    async handle({ services, query }) {
      const search = await TaskSearch.open(services);
      return { tasks: await search.find({ ...queryOf(query), stopped: query.stopped }, query) };
    },
  }),
  route({
    method: "GET",
    path: "/tasks/:task",
    summary: "A task's state, outcomes, next action and human report",
    access: "runner",
    response: taskView,
    async handle({ services, param }) {
      const task = await viewTask(services, param("task"));
      if (task.reserved_tokens === 0) return task;
      // A dead proxy's reservation must show as it would be enforced.
      await services.ledger.write(...expireReservations(services.now()));
      return viewTask(services, task.task_id);
    },
  }),
  route({
    method: "PUT",
    path: "/tasks/:task",
    summary: "Declare a task's budget, floor and spend caps",
    access: "runner",
    body: taskDeclaration,
    response: taskView,
    async handle({ services, param, body }) {
      const task = checkedTaskId(param("task"));
      await declareTask(services.ledger, task, body, services.now());
      return viewTask(services, task);
    },
  }),
  route({
    method: "POST",
    path: "/tasks/:task/lift",
    summary: "Give the models that have no tier above them another try, once a person has looked. An escalation stays",
    access: "runner",
    response: taskView,
    async handle({ services, param }) {
      const [failures] = await services.ledger.read<[OutcomeRow[]]>(selectFailures(param("task"), 100));
      const models = modelsToLift(failures, ladderOf(await services.registry.current()));
      await liftStop(services.ledger, param("task"), { models, now: services.now() });
      return viewTask(services, param("task"));
    },
  }),
  route({
    method: "POST",
    path: "/tasks/:task/end",
    summary: "Say that nothing runs for a task any more, so that it does not read as running for two more minutes",
    access: "runner",
    body: workEnd,
    response: taskView,
    async handle({ services, param, body }) {
      await endWork(services.ledger, param("task"), { ...body, now: services.now() });
      return viewTask(services, param("task"));
    },
  }),
  route({
    method: "POST",
    path: "/tasks/:task/reset",
    summary: "Clear a task's failures and its halt, so that its models may try again",
    access: "admin",
    response: taskView,
    async handle({ services, param }) {
      await resetTask(services.ledger, param("task"), services.now());
      return viewTask(services, param("task"));
    },
  }),
];

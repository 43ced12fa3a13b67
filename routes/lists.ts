import { IdParams, PageOf } from '../schemas/common.js';
import { LeaseRenewal, ListPlan, ListQuery, RunEnd, TaskList, TaskParams, TaskUpdate } from '../schemas/list.js';
import { endRun, listLists, readList, renewLease, startList, updateTask } from '../src/service/lists.js';
import type { Routes } from './route.js';

const oneList = { params: IdParams, response: { 200: TaskList } };

export const listRoutes: Routes = async (app, { context }) => {
  app.get(
    '/lists',
    {
      config: { access: 'watchers' },
      schema: { summary: 'List task lists, newest first', querystring: ListQuery, response: { 200: PageOf(TaskList) } },
    },
    ({ caller, query }) => listLists(context, caller, query),
  );

  app.get(
    '/lists/:id',
    { config: { access: 'watchers' }, schema: { summary: 'Read a task list, with its attempts', ...oneList } },
    ({ caller, params }) => readList(context, caller, params.id),
  );

  app.put(
    '/lists/:id',
    {
      config: { access: 'operator' },
      schema: { summary: "Store a list's tasks, and take its lease for a run", ...oneList, body: ListPlan },
    },
    ({ caller, params, body }) => startList(context, caller, params.id, body),
  );

  app.put(
    '/lists/:id/lease',
    { config: { access: 'operator' }, schema: { summary: "Renew a run's lease", ...oneList, body: LeaseRenewal } },
    ({ caller, params, body }) => renewLease(context, caller, params.id, body.run),
  );

  app.put(
    '/lists/:id/tasks/:key',
    {
      config: { access: 'operator' },
      schema: { summary: "Record a task's attempts", ...oneList, params: TaskParams, body: TaskUpdate },
    },
    ({ caller, params, body }) => updateTask(context, caller, params, body),
  );

  app.post(
    '/lists/:id/release',
    {
      config: { access: 'operator' },
      schema: { summary: 'End a run, and give its lease back', ...oneList, body: RunEnd },
    },
    ({ caller, params, body }) => endRun(context, caller, params.id, body),
  );
};

import { IdParams, PageOf } from '../schemas/common.js';
import { Decision } from '../schemas/decision.js';
import { QueuedTurn, QueueQuery } from '../schemas/queue.js';
import { listQueue } from '../src/service/queue/list.js';
import { withdrawTurn } from '../src/service/queue/settle.js';
import type { Routes } from './route.js';

export const queueRoutes: Routes = async (app, { context }) => {
  app.get(
    '/queue',
    {
      config: { access: 'watchers' },
      schema: {
        summary: 'List the turns that run, then those that wait',
        querystring: QueueQuery,
        response: { 200: PageOf(QueuedTurn) },
      },
    },
    ({ query }) => listQueue(context, query),
  );

  app.delete(
    '/queue/:id',
    {
      config: { access: 'operator' },
      schema: { summary: 'Withdraw a turn, and stop its runs', params: IdParams, response: { 200: Decision } },
    },
    ({ caller, params }) => withdrawTurn(context, params.id, caller.name),
  );
};

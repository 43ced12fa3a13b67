import { IdParams, PageOf } from '../schemas/common.js';
import { Amendment, Goal, GoalQuery, GoalSpec } from '../schemas/goal.js';
import { HoldoutTrial, HoldoutTrialSpec, StoredHoldout } from '../schemas/holdout.js';
import { Reading, ReadingSpec } from '../schemas/readers.js';
import { amendGoal, cancelGoal, listGoals, pinGoal, readGoal } from '../src/service/goals.js';
import { readHoldout, tryHoldout } from '../src/service/holdout.js';
import { listReadings, recordReading } from '../src/service/readings.js';
import { type Routes, route } from './route.js';

export const goalRoutes: Routes = async (app, { context, traffic }) => {
  app.get(
    '/goals',
    route('everyone', 'List goals, newest first', PageOf(Goal), { querystring: GoalQuery }),
    ({ caller, query }) => listGoals(context, caller, query),
  );

  app.get('/goals/:id', route('everyone', 'Read a goal', Goal, { params: IdParams }), ({ caller, params }) =>
    readGoal(context, caller, params.id),
  );

  app.put(
    '/goals/:id',
    route('operator', 'Pin a goal', Goal, { params: IdParams, body: GoalSpec, response: { 201: Goal } }),
    async ({ caller, params, body }, reply) => {
      const { goal, isNew } = await pinGoal(context, caller, params.id, body);
      reply.code(isNew ? 201 : 200);
      return goal;
    },
  );

  app.delete(
    '/goals/:id',
    route('operator', 'Cancel a goal; its history stays', Goal, { params: IdParams }),
    ({ caller, params }) => cancelGoal(context, caller, params.id),
  );

  app.post(
    '/goals/:id/amendments',
    route('keyholder', 'Allow more turns or changes to tests, accept new rules, or add a reviewer', Goal, {
      params: IdParams,
      body: Amendment,
    }),
    ({ caller, params, body }) => amendGoal(context, caller, params.id, body),
  );

  app.get(
    '/goals/:id/holdout',
    route('keyholder', "Read a goal's held-out tests", StoredHoldout, { params: IdParams }),
    ({ params }) => readHoldout(context, params.id),
  );

  app.get(
    '/goals/:id/readings',
    route('operator', "List the reviewer's latest answers on a goal", PageOf(Reading), { params: IdParams }),
    ({ caller, params }) => listReadings(context, caller, params.id),
  );

  app.post(
    '/goals/:id/readings',
    route('keyholder', "Record the reviewer's answer on a commit", Reading, { params: IdParams, body: ReadingSpec }),
    ({ caller, params, body }, reply) => recordReading(context, caller, params.id, body, traffic.cancellation(reply)),
  );

  app.post(
    '/holdout-trials',
    route('operator', 'Try held-out tests on a base', HoldoutTrial, { body: HoldoutTrialSpec }),
    ({ caller, body }, reply) => tryHoldout(context, caller, body, traffic.cancellation(reply)),
  );
};

import { IdParams, PageOf } from '../schemas/common.js';
import { Amendment, Goal, GoalQuery, GoalSpec } from '../schemas/goal.js';
import { amendGoal, cancelGoal, listGoals, readGoal } from '../src/service/goals.js';
import { pinGoal } from '../src/service/pin-goal.js';
import type { Routes } from './route.js';

const oneGoal = { params: IdParams, response: { 200: Goal } };

export const goalRoutes: Routes = async (app, { context }) => {
  app.get(
    '/goals',
    {
      config: { access: 'everyone' },
      schema: { summary: 'List goals, newest first', querystring: GoalQuery, response: { 200: PageOf(Goal) } },
    },
    ({ caller, query }) => listGoals(context, caller, query),
  );

  app.get(
    '/goals/:id',
    { config: { access: 'everyone' }, schema: { summary: 'Read a goal', ...oneGoal } },
    ({ caller, params }) => readGoal(context, caller, params.id),
  );

  app.put(
    '/goals/:id',
    {
      config: { access: 'operator' },
      schema: { summary: 'Pin a goal', params: IdParams, body: GoalSpec, response: { 200: Goal, 201: Goal } },
    },
    async ({ caller, params, body }, reply) => {
      const { goal, isNew } = await pinGoal(context, caller, params.id, body);
      reply.code(isNew ? 201 : 200);
      return goal;
    },
  );

  app.delete(
    '/goals/:id',
    { config: { access: 'operator' }, schema: { summary: 'Cancel a goal; its history stays', ...oneGoal } },
    ({ caller, params }) => cancelGoal(context, caller, params.id),
  );

  app.post(
    '/goals/:id/amendments',
    {
      config: { access: 'operator' },
      schema: { summary: 'Allow more turns or changes to tests, or accept new rules', ...oneGoal, body: Amendment },
    },
    ({ caller, params, body }) => amendGoal(context, caller, params.id, body),
  );
};

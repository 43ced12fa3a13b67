import { IdParams } from '../schemas/common.js';
import { HoldoutTrial, HoldoutTrialSpec, StoredHoldout } from '../schemas/holdout.js';
import { readHoldout, tryHoldout } from '../src/service/holdout.js';
import type { Routes } from './route.js';

export const holdoutRoutes: Routes = async (app, { context, traffic }) => {
  app.get(
    '/goals/:id/holdout',
    {
      config: { access: 'operator' },
      schema: { summary: "Read a goal's held-out tests", params: IdParams, response: { 200: StoredHoldout } },
    },
    ({ params }) => readHoldout(context, params.id),
  );

  app.post(
    '/holdout-trials',
    {
      config: { access: 'operator' },
      schema: { summary: 'Try held-out tests on a base', body: HoldoutTrialSpec, response: { 200: HoldoutTrial } },
    },
    ({ caller, body }, reply) => tryHoldout(context, caller, body, traffic.cancellation(reply)),
  );
};

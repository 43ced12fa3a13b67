import { GiveUp, Raised } from '../schemas/notification.js';
import { reportGiveUp } from '../src/service/alarms.js';
import type { Routes } from './route.js';

export const giveUpRoutes: Routes = async (app, { context }) => {
  app.post(
    '/give-ups',
    {
      config: { access: 'workers' },
      schema: { summary: 'Tell a person that a loop has given up', body: GiveUp, response: { 200: Raised } },
    },
    ({ caller, body }) => reportGiveUp(context, caller, body),
  );
};

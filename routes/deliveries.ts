import { IdParams, PageOf } from '../schemas/common.js';
import { Delivery, DeliveryQuery, ReceiverAnswer } from '../schemas/notification.js';
import { dismissDelivery, retryDelivery, sendTestNotification } from '../src/service/deliver.js';
import type { Routes } from './route.js';

export const deliveryRoutes: Routes = async (app, { context, traffic }) => {
  app.get(
    '/deliveries',
    {
      config: { access: 'watchers' },
      schema: {
        summary: 'List the outbox, newest first',
        querystring: DeliveryQuery,
        response: { 200: PageOf(Delivery) },
      },
    },
    ({ query }) => context.store.outbox.list(query),
  );

  app.post(
    '/deliveries/:id/retry',
    {
      config: { access: 'operator' },
      schema: { summary: 'Try a delivery again now', params: IdParams, response: { 200: Delivery } },
    },
    ({ params }) => retryDelivery(context, params.id),
  );

  app.delete(
    '/deliveries/:id',
    {
      config: { access: 'operator' },
      schema: { summary: 'Dismiss a delivery that is not to be sent', params: IdParams, response: { 200: Delivery } },
    },
    ({ params }) => dismissDelivery(context, params.id),
  );

  app.post(
    '/notifications/test',
    {
      config: { access: 'operator' },
      schema: { summary: 'Send a test to every receiver', response: { 200: PageOf(ReceiverAnswer) } },
    },
    async (_request, reply) => ({
      items: await sendTestNotification(context, traffic.cancellation(reply)),
      next_cursor: null,
    }),
  );
};

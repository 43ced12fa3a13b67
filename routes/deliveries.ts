import { IdParams, PageOf } from '../schemas/common.js';
import { Delivery, DeliveryQuery, GiveUp, Raised, ReceiverAnswer } from '../schemas/notification.js';
import { reportGiveUp } from '../src/service/alarms.js';
import { dismissDelivery, retryDelivery, sendTestNotification } from '../src/service/deliver.js';
import { type Routes, route } from './route.js';

export const deliveryRoutes: Routes = async (app, { context, traffic }) => {
  app.get(
    '/deliveries',
    route('watchers', 'List the outbox, newest first', PageOf(Delivery), { querystring: DeliveryQuery }),
    ({ query }) => context.store.outbox.list(query),
  );

  app.post(
    '/deliveries/:id/retry',
    route('operator', 'Try a delivery again now', Delivery, { params: IdParams }),
    ({ params }) => retryDelivery(context, params.id),
  );

  app.delete(
    '/deliveries/:id',
    route('operator', 'Dismiss a delivery that is not to be sent', Delivery, { params: IdParams }),
    ({ params }) => dismissDelivery(context, params.id),
  );

  app.post(
    '/notifications/test',
    route('operator', 'Send a test to every receiver', PageOf(ReceiverAnswer)),
    async (_request, reply) => ({
      items: await sendTestNotification(context, traffic.cancellation(reply)),
      next_cursor: null,
    }),
  );

  app.post(
    '/give-ups',
    route('workers', 'Tell a person that a loop has given up', Raised, { body: GiveUp }),
    ({ caller, body }) => reportGiveUp(context, caller, body),
  );
};

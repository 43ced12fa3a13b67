import type { VNode } from 'preact';
import type { Page } from '../../schemas/common.js';
import type { Delivery, ReceiverAnswer } from '../../schemas/notification.js';
import { write } from '../lib/api.js';
import type { Route } from '../lib/route.js';
import { Action, OperatorOnly } from '../parts/action.js';
import { Empty, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { DeliveryRow } from './attention.js';

const FILTERS = [
  {
    name: 'status',
    label: 'Status',
    options: { failed: 'Failed', waiting: 'Waiting', delivered: 'Delivered', dismissed: 'Dismissed' },
  },
];

async function sendTest(): Promise<string> {
  const { items } = await write<Page<ReceiverAnswer>>('POST', 'notifications/test');
  if (items.length === 0) throw new Error('There is no receiver. Add one under notify in loopgate.yaml.');
  const report = items
    .map(({ receiver, delivered, answer }) => `${receiver}: ${delivered ? 'delivered' : `failed (${answer})`}`)
    .join('\n');
  if (items.some(({ delivered }) => !delivered)) throw new Error(report);
  return report;
}

export function DeliveriesView({ route }: { route: Route }): VNode {
  const test = (
    <OperatorOnly>
      <Action run={sendTest}>Send a test</Action>
    </OperatorOnly>
  );
  const empty = (
    <Empty title="Nothing has been sent">
      When a lane stalls or a goal runs out of turns, each receiver under <code>notify</code> in{' '}
      <code>loopgate.yaml</code> is told: a webhook, Slack or a GitHub issue.
    </Empty>
  );
  return (
    <Section top title="Deliveries" aside={test}>
      <PagedList<Delivery> route={route} source="deliveries" fixed={{ limit: 25 }} filters={FILTERS} empty={empty}>
        {(deliveries) => (
          <ul class="card rows">
            {deliveries.map((delivery) => (
              <DeliveryRow key={delivery.id} delivery={delivery} />
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}

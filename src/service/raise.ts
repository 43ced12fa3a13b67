import { v7 as uuid } from 'uuid';
import type { Delivery, Notification } from '../../schemas/notification.js';
import type { Tables } from '../store/store.js';
import { streamOf } from '../store/tables/outbox.js';
import { messageOf } from '../support/errors.js';
import type { Context } from './context.js';

export type Raise = (notification: Notification) => Promise<void>;

export function deliveryTask(receiver: string): string {
  return `deliver:${receiver}`;
}

/** A transaction that can raise notifications. They are stored with its other writes, and sent once it commits. */
export async function transactAndRaise<T>(
  context: Context,
  locks: readonly string[],
  work: (tables: Tables, raise: Raise) => Promise<T>,
): Promise<T> {
  const raised: Delivery[] = [];
  const value = await context.store.transact(locks, (tables) =>
    work(tables, async (notification) => {
      for (const receiver of context.receivers.keys()) {
        const delivery: Delivery = { id: uuid(), receiver, notification, status: 'waiting', attempts: 0 };
        await tables.outbox.put(delivery);
        raised.push(delivery);
      }
    }),
  );
  for (const delivery of raised) wake(context, deliveryTask(delivery.receiver), streamOf(delivery));
  return value;
}

/** Starts stored work without waiting for the next sweep, which would find it anyway. */
export function wake({ queue, log }: Context, task: string, key: string, position?: number): void {
  queue.add(task, key, position).catch((error) => log.warn({ task, cause: messageOf(error) }, 'could not queue a job'));
}

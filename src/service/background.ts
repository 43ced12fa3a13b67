import { setTimeout as sleep } from 'node:timers/promises';
import type { Delivery } from '../../schemas/notification.js';
import type { Task } from '../queue/queue.js';
import { streamOf } from '../store/tables/outbox.js';
import { messageOf } from '../support/errors.js';
import { raiseLongRetries, raiseSilences } from './alarms.js';
import { followClock, markMoment } from './clock.js';
import type { Context } from './context.js';
import { deliverStream, isDue, settleDelivery } from './deliver.js';
import { withLease } from './lease.js';
import { prune } from './prune.js';
import { dropEndedTurns, TURN_TASK, upholdRules } from './queue.js';
import { deliveryTask, wake } from './raise.js';
import { retryApprovals } from './reviews.js';
import { runQueuedTurn } from './turn/queued.js';

const SWEEP_MS = 1000;
const PRUNE_MS = 600_000;
const ASLEEP_AFTER_MS = 10_000;
const LAST_DELIVERIES_MS = 5000;
const STREAMS_PER_RECEIVER = 4;
// Long enough for a rolling change of configuration, in which only some replicas know a receiver.
const UNKNOWN_RECEIVER_GRACE_MS = 3_600_000;

/** Starts the work that no request waits for: queued turns, deliveries, alarms and pruning. Returns how to wind it down. */
export async function startBackground(context: Context): Promise<() => Promise<void>> {
  const { store, queue, log } = context;
  const startedAt = markMoment();
  let awakeSince = startedAt;
  let lastTick = Date.now();
  const keepUpWithClock = followClock(context);
  const tasks = new Map<string, Task>();

  // When the process was suspended or the store was away, no lane could be heard.
  function noteSleep(): void {
    if (Date.now() - lastTick > ASLEEP_AFTER_MS) awakeSince = markMoment();
  }

  function define(name: string, concurrency: number, work: Task['run']): void {
    const run: Task['run'] = (key, signal) =>
      work(key, signal).catch((error) => {
        if (name === 'sweep') awakeSince = markMoment();
        if (!signal.aborted)
          log.error({ task: name, cause: messageOf(error) }, 'a job failed, and will be tried again');
      });
    tasks.set(name, { concurrency, run });
  }

  function defineLeased(name: string, concurrency: number, work: Task['run']): void {
    define(name, concurrency, (key, stopping) =>
      withLease(store, leaseName(name, key), stopping, (signal) => work(key, signal)),
    );
  }

  defineLeased(TURN_TASK, context.settings.runConcurrency, (id, signal) => runQueuedTurn(context, id, signal));
  for (const receiver of context.receivers.keys()) {
    defineLeased(deliveryTask(receiver), STREAMS_PER_RECEIVER, (stream, signal) =>
      deliverStream(context, receiver, stream, startedAt, signal),
    );
  }
  define('prune', 1, (_key, signal) => prune(context, signal));
  define('sweep', 1, async () => {
    noteSleep();
    await keepUpWithClock();
    await dropEndedTurns(context);
    await retryApprovals(context);
    await requeue(context, startedAt());
    await raiseSilences(context, awakeSince());
    await raiseLongRetries(context);
  });
  await queue.start(tasks);

  function tick(): void {
    noteSleep();
    lastTick = Date.now();
    queue.add('sweep', 'all').catch(() => {
      awakeSince = markMoment();
    });
  }
  const tidy = (): void => wake(context, 'prune', 'all');
  const timers = [setInterval(tick, SWEEP_MS), setInterval(tidy, PRUNE_MS)];
  tick();
  tidy();

  return async () => {
    for (const timer of timers) clearInterval(timer);
    await letDeliveriesOut(context, startedAt());
  };
}

/** The last turn of `loopgate run` may have raised an alarm, and no other process would send it. */
async function letDeliveriesOut({ store, receivers }: Context, startedAt: number): Promise<void> {
  const isGoingOut = (delivery: Delivery): boolean => receivers.has(delivery.receiver) && isDue(delivery, startedAt);
  const deadline = performance.now() + LAST_DELIVERIES_MS;
  while (performance.now() < deadline && (await store.outbox.heads()).some(isGoingOut)) await sleep(25);
}

function leaseName(task: string, key: string): string {
  return `${task} ${key}`;
}

/** Queues all stored work that is due and that no live process holds. This is how a crash is recovered from. */
async function requeue(context: Context, startedAt: number): Promise<void> {
  const { store, queue, receivers } = context;
  const held = new Set(await store.leases.heldAt(Date.now()));
  const addIfFree = async (task: string, key: string, position?: number): Promise<void> => {
    if (!held.has(leaseName(task, key))) await queue.add(task, key, position);
  };
  const turns = await store.pending.all();
  if (turns.length > 0) await store.transact([], (tables) => upholdRules(context, tables));
  for (const { id, position } of turns) await addIfFree(TURN_TASK, id, position);
  for (const delivery of await store.outbox.heads()) {
    if (receivers.has(delivery.receiver)) {
      if (isDue(delivery, startedAt)) await addIfFree(deliveryTask(delivery.receiver), streamOf(delivery));
    } else if (Date.now() - Date.parse(delivery.notification.timestamp) > UNKNOWN_RECEIVER_GRACE_MS) {
      await settleDelivery(context, {
        ...delivery,
        status: 'failed',
        next_attempt_at: undefined,
        answer: 'The receiver is no longer configured.',
      });
    }
  }
}

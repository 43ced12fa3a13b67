import { heardNoLaterThan } from '../lanes/lane.js';
import type { Context } from './context.js';
import { goalLock } from './goals.js';
import { laneLock } from './lanes.js';

// Replicas' clocks may differ by this much.
export const CLOCK_TOLERANCE_MS = 2000;

/** A moment of this process, which a step of the clock does not move. Gives its time by the clock as it is now. */
export function markMoment(): () => number {
  const marked = performance.now();
  return () => Date.now() - Math.ceil(performance.now() - marked);
}

/** Gives a task that brings stored times back to the present: at first, and whenever the clock has stepped back. */
export function followClock(context: Context): () => Promise<void> {
  const start = markMoment();
  let startWas = Number.POSITIVE_INFINITY;
  return async () => {
    const startIs = start();
    const hasSteppedBack = startIs < startWas - CLOCK_TOLERANCE_MS;
    if (hasSteppedBack) await rewind(context);
    startWas = hasSteppedBack ? startIs : Math.max(startWas, startIs);
  };
}

/** An alarm that counts from a time in the future would be off until then. */
async function rewind({ store }: Context): Promise<void> {
  const ahead = Date.now() + CLOCK_TOLERANCE_MS;
  for (const id of await store.lanes.watchedFromAfter(ahead)) {
    await store.transact(laneLock(id), async ({ lanes }) => {
      const lane = await lanes.get(id);
      if (lane) await lanes.put(heardNoLaterThan(lane, new Date().toISOString()));
    });
  }
  for (const id of await store.goals.retryingBefore(Number.MAX_SAFE_INTEGER)) {
    await store.transact(goalLock(id), async ({ goals }) => {
      const record = await goals.get(id);
      if (!record?.retryingSince) return;
      const since = Math.min(Date.parse(record.retryingSince), Date.now());
      const { approvedWork: work } = record;
      const approvedWork = work?.retryAt === undefined ? work : { ...work, retryAt: Date.now() };
      await goals.put({ ...record, retryingSince: new Date(since).toISOString(), approvedWork });
    });
  }
}

import { randomUUID } from 'node:crypto';
import type { Store } from '../store/store.js';

export const LEASE_MS = 5000;
const RENEW_MS = 1000;

/**
 * Runs `work` unless another process is at it. Its signal fires with `stopping`, or if the lease is lost. What it writes
 * must still be safe to write twice: a process that freezes may wake up after another has taken over.
 */
export async function withLease(
  store: Store,
  name: string,
  stopping: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const owner = randomUUID();
  const hold = (): Promise<boolean> =>
    store.transact([], ({ leases }) => leases.hold(name, owner, Date.now(), Date.now() + LEASE_MS));
  if (!(await hold())) return;
  const stop = new AbortController();
  const onStopping = (): void => stop.abort(stopping.reason);
  stopping.addEventListener('abort', onStopping);
  let renewal: Promise<void> | undefined;
  const timer = setInterval(() => {
    // While the store is away nobody else can take the lease either, so the work goes on.
    renewal ??= hold()
      .catch(() => true)
      .then((isHeld) => {
        renewal = undefined;
        if (!isHeld) stop.abort(new Error('Another process took this work over.'));
      });
  }, RENEW_MS);
  try {
    if (!stopping.aborted) await work(stop.signal);
  } finally {
    clearInterval(timer);
    stopping.removeEventListener('abort', onStopping);
    await renewal;
    await store.transact([], ({ leases }) => leases.release(name, owner));
  }
}

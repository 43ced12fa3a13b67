import type { Tables } from '../store/store.js';
import type { Context } from './context.js';
import { KEY_LIFETIME_MS } from './idempotency.js';

type Prunable = 'receipts' | 'decisions' | 'goals' | 'outbox' | 'bundles';

/** Removes old records in small transactions, so that turns go on between them. */
export async function prune({ store, settings }: Context, signal: AbortSignal): Promise<void> {
  async function sweepOut(table: Prunable, ageMs: number): Promise<void> {
    const before = Date.now() - ageMs;
    const some = (tables: Tables): Promise<number> => tables[table].prune(before);
    while (!signal.aborted && (await store.transact(['prune'], some)) > 0);
  }

  await sweepOut('receipts', KEY_LIFETIME_MS);
  if (settings.retentionMs === undefined) return;
  for (const table of ['decisions', 'goals', 'outbox', 'bundles'] as const) await sweepOut(table, settings.retentionMs);
}

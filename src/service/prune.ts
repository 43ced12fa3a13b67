import type { Tables } from '../store/store.js';
import { pruneBundles } from './bundles.js';
import type { Context } from './context.js';
import { KEY_LIFETIME_MS } from './idempotency.js';

type Prunable = 'receipts' | 'decisions' | 'goals' | 'lists' | 'outbox';

/** Removes old records in small transactions, so that turns go on between them. */
export async function prune(context: Context, signal: AbortSignal): Promise<void> {
  const { store, settings } = context;

  async function sweepOut(table: Prunable, ageMs: number): Promise<void> {
    const before = Date.now() - ageMs;
    const some = (tables: Tables): Promise<number> => tables[table].prune(before);
    while (!signal.aborted && (await store.transact(['prune'], some)) > 0);
  }

  await sweepOut('receipts', KEY_LIFETIME_MS);
  if (settings.retentionMs === undefined) return;
  for (const table of ['decisions', 'goals', 'lists', 'outbox'] as const) await sweepOut(table, settings.retentionMs);
  await pruneBundles(context, Date.now() - settings.retentionMs, signal);
}

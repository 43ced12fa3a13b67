import type { Page } from '../../../schemas/common.js';
import type { QueuedTurn, QueueQuery } from '../../../schemas/queue.js';
import type { Context } from '../context.js';

/** What runs, then what waits, in the order in which it will run. */
export async function listQueue({ store }: Context, query: QueueQuery): Promise<Page<QueuedTurn>> {
  const items: QueuedTurn[] = [];
  for (const { id, goal, lane } of await store.pending.all()) {
    const isWanted = (query.goal ?? goal) === goal && (query.lane ?? lane) === lane;
    // One at a time, since each may hold a large claim.
    const pending = isWanted && (await store.pending.get(id));
    if (!pending) continue;
    const { view, caller, repo, commit, turn } = pending;
    items.push({ ...view, caller: caller.name, repo, lane, goal: turn.goal, commit, claimed_done: turn.claimed_done });
  }
  const having = (wanted: QueuedTurn['status']): QueuedTurn[] => items.filter(({ status }) => status === wanted);
  return { items: [...having('running'), ...having('queued')], next_cursor: null };
}

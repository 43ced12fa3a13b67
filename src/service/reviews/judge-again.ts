import { v7 as uuid } from 'uuid';
import type { ReviewRecord } from '../../reviews/review.js';
import type { Tables } from '../../store/store.js';
import type { Context } from '../context.js';
import { goalLock } from '../goals.js';
import { addToQueue, TURN_TASK } from '../queue/admit.js';
import { wake } from '../raise.js';
import { loadReview } from './read.js';

/** Puts an approved review's commit in the run queue, even a full one, and gives the id of its decision. */
export async function queueApprovedWork(
  context: Context,
  tables: Tables,
  record: ReviewRecord,
  time: string,
): Promise<string> {
  const { review, caller, claim } = record;
  const { goal, repo, lane, base, commit = base, appeal } = review;
  const id = uuid();
  // With the same appeal, so that a doubt which the review did not hold reaches a person too.
  const turn = { claimed_done: true, goal, head_ref: commit, claim, appeal };
  const view = { id, status: 'queued' as const, created_at: time };
  await addToQueue(context, tables, { view, caller, turn, repo, lane, commit, base });
  await tables.reviews.update({ ...record, review: { ...review, next_decision: id } });
  return id;
}

/** Queues approved work again, where its last decision was retryable or its goal has since accepted new rules. */
export async function retryApprovals(context: Context): Promise<void> {
  for (const goal of await context.store.goals.dueForJudging(Date.now())) {
    const queued = await context.store.transact(goalLock(goal), async (tables) => {
      const record = await tables.goals.get(goal);
      if (record?.approvedWork?.retryAt === undefined) return undefined;
      const review = await loadReview(tables, record.approvedWork.review);
      // A second one would find the work judged, and spend a turn.
      if (await tables.pending.get(review.review.next_decision ?? '')) return undefined;
      await tables.goals.put({ ...record, approvedWork: { ...record.approvedWork, retryAt: undefined } });
      return queueApprovedWork(context, tables, review, new Date().toISOString());
    });
    if (queued) wake(context, TURN_TASK, queued);
  }
}

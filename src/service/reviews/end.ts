import type { Goal } from '../../../schemas/goal.js';
import type { ReviewRecord } from '../../reviews/review.js';
import type { Tables } from '../../store/store.js';

/** Stores a review that is no longer pending. Call it under the locks of its goal and its lane. */
export async function endReview({ reviews, lanes }: Tables, record: ReviewRecord, time: string): Promise<void> {
  await reviews.update(record);
  // The wait was no silence, so the lane gets a whole period from now.
  const lane = record.review.lane === undefined ? undefined : await lanes.get(record.review.lane);
  if (lane?.watch) await lanes.put({ ...lane, watch: { ...lane.watch, since: time } });
}

export async function supersedeReview(tables: Tables, goal: Goal, time: string): Promise<void> {
  const record = goal.review && (await tables.reviews.get(goal.review.id));
  if (!record) return;
  await endReview(tables, { ...record, review: { ...record.review, status: 'superseded', ended_at: time } }, time);
}

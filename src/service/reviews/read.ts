import type { Caller } from '../../../schemas/caller.js';
import type { Page } from '../../../schemas/common.js';
import type { Review, ReviewQuery } from '../../../schemas/review.js';
import { itemsInFull, NO_ITEMS, type ReviewRecord } from '../../reviews/review.js';
import type { Tables } from '../../store/store.js';
import { RequestError } from '../../support/errors.js';
import { requireOwn, scopeOf } from '../access.js';
import type { Context } from '../context.js';
import { loadGoal } from '../goals.js';

export async function loadReview(tables: Tables, id: string): Promise<ReviewRecord> {
  const record = await tables.reviews.get(id);
  if (!record) throw new RequestError(404, `There is no review with the id ${id}.`);
  return record;
}

export async function listReviews({ store }: Context, caller: Caller, query: ReviewQuery): Promise<Page<Review>> {
  const page = await store.reviews.list(query, scopeOf(caller));
  return { ...page, items: page.items.map(({ review }) => review) };
}

export async function readReview({ store }: Context, caller: Caller, id: string): Promise<Review> {
  const { review } = await loadReview(store, id);
  requireOwn(caller, review);
  const evidence = (await store.reviews.evidenceOf(id)) ?? NO_ITEMS.evidence;
  if (caller.role !== 'operator') return { ...review, items: itemsInFull(review.items, evidence) };
  const { goal } = await loadGoal(store, review.goal);
  const holdout = evidence.items.some(({ withheld }) => withheld) ? await store.goals.holdoutOf(goal.id) : undefined;
  return { ...review, task: goal.task, items: itemsInFull(review.items, evidence, holdout ?? {}) };
}

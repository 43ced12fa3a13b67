import type { Notification } from '../../schemas/notification.js';
import type { Review } from '../../schemas/review.js';

export function reviewAlert(review: Review, publicUrl?: string): Notification {
  const { id, goal, lane, decision, items, question, created_at } = review;
  const rule =
    question === undefined
      ? `rule with "loopgate review approve ${id}" or "loopgate review reject ${id}"`
      : `answer with "loopgate review approve ${id} --note ANSWER"`;
  const url = publicUrl && `${publicUrl.replace(/\/+$/, '')}/#/reviews/${id}`;
  const next_step = `Read it with "loopgate review show ${id}", then ${rule}`;
  return {
    type: 'review.requested',
    timestamp: created_at,
    data: { goal, lane, review: id, decision, doubts: items.length, url, next_step },
  };
}

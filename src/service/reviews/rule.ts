import type { Caller } from '../../../schemas/caller.js';
import type { Review, Ruling } from '../../../schemas/review.js';
import { goalAlert } from '../../goals/alerts.js';
import { afterRuling } from '../../goals/reviewing.js';
import { ruled } from '../../reviews/review.js';
import type { Context } from '../context.js';
import { goalLock, loadGoal } from '../goals.js';
import { laneLock } from '../lanes.js';
import { TURN_TASK } from '../queue/admit.js';
import { transactAndRaise, wake } from '../raise.js';
import { endReview } from './end.js';
import { queueApprovedWork } from './judge-again.js';
import { loadReview, readReview } from './read.js';

/** One transaction stores the ruling and queues the approved commit, so that a crash loses neither. */
export async function ruleOnReview(context: Context, caller: Caller, id: string, ruling: Ruling): Promise<Review> {
  const { goal: goalId, lane } = (await loadReview(context.store, id)).review;
  const queued = await transactAndRaise(context, [...goalLock(goalId), ...laneLock(lane)], async (tables, raise) => {
    const time = new Date().toISOString();
    const pending = await loadReview(tables, id);
    const record = { ...pending, review: ruled(pending.review, ruling, caller.name, time) };
    await endReview(tables, record, time);
    const goalRecord = afterRuling(await loadGoal(tables, goalId), record, time);
    await tables.goals.put(goalRecord);
    if (goalRecord.goal.status === 'exhausted') await raise([goalAlert('exhausted', goalRecord.goal, time)]);
    return goalRecord.approvedWork?.review === id ? queueApprovedWork(context, tables, record, time) : undefined;
  });
  if (queued) wake(context, TURN_TASK, queued);
  return readReview(context, caller, id);
}

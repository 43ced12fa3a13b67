import type { Caller } from '../../schemas/caller.js';
import type { GiveUp, Raised } from '../../schemas/notification.js';
import { giveUpAlert } from '../goals/alerts.js';
import { RequestError } from '../support/errors.js';
import { requireOwn } from './access.js';
import type { Context } from './context.js';
import { goalLock, loadGoal } from './goals.js';
import { transactAndRaise } from './raise.js';

/** Tells a person that a loop has stopped. Its goal stays open, and shows this until its next turn. */
export async function reportGiveUp(context: Context, caller: Caller, giveUp: GiveUp): Promise<Raised> {
  if (caller.role === 'agent' && !giveUp.goal && !giveUp.lane)
    throw new RequestError(400, "An agent's token must name its goal or its lane.");
  const goal = giveUp.goal === undefined ? undefined : (await loadGoal(context.store, giveUp.goal)).goal;
  const { lane = goal?.lane, list = goal?.list } = giveUp;
  requireOwn(caller, { lane });
  if (goal) requireOwn(caller, goal);
  const alert = giveUpAlert({ ...giveUp, lane, list }, new Date().toISOString());
  await transactAndRaise(context, goalLock(goal?.id), async ({ goals }, raise) => {
    const record = goal && (await goals.get(goal.id));
    const gave_up = { time: alert.timestamp, reason: giveUp.reason };
    if (record?.goal.status === 'open') await goals.put({ ...record, goal: { ...record.goal, gave_up } });
    await raise([alert]);
  });
  return { receivers: context.receivers.size };
}

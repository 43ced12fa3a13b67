import type { Caller } from '../../../schemas/caller.js';
import type { Goal } from '../../../schemas/goal.js';
import type { Turn } from '../../../schemas/turn.js';
import { requireOpen } from '../../goals/goal.js';
import { pauseEnd } from '../../lanes/silence.js';
import { RequestError } from '../../support/errors.js';
import { chooseRepo, requireOwn } from '../access.js';
import type { Context, ServedRepo } from '../context.js';
import { loadGoal } from '../goals.js';
import { requireFreeLane } from '../lanes.js';

/** A turn that may be judged, and what it is about. */
export interface Plan extends ServedRepo {
  caller: Caller;
  turn: Turn;
  goal?: Goal;
  lane?: string;
  askedAt: number;
}

/** Throws for a turn that cannot be taken, before any witness is troubled. */
export async function planTurn(context: Context, caller: Caller, turn: Turn): Promise<Plan> {
  const askedAt = performance.now();
  pauseEnd(turn.guard, new Date().toISOString());
  const goal = turn.goal === undefined ? undefined : await goalOf(context, caller, turn, turn.goal);
  const served = chooseRepo(context, caller, goal?.repo ?? turn.repo);
  const lane = goal?.lane ?? turn.lane;
  requireOwn(caller, { lane });
  if (lane) await requireFreeLane(context.store, lane, goal?.id);
  return { ...served, caller, turn, goal, lane, askedAt };
}

async function goalOf({ store }: Context, caller: Caller, turn: Turn, id: string): Promise<Goal> {
  for (const field of ['criterion', 'base_ref'] as const) {
    if (turn[field] !== undefined)
      throw new RequestError(400, `${field} cannot be sent with goal: the goal has pinned it.`);
  }
  const { goal } = await loadGoal(store, id);
  requireOwn(caller, goal);
  for (const field of ['repo', 'lane'] as const) {
    if (turn[field] && goal[field] && turn[field] !== goal[field]) {
      throw new RequestError(400, `${field} must be the goal's own, ${goal[field]}, or be left out.`);
    }
  }
  requireOpen(goal);
  return goal;
}

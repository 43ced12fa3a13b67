import type { Caller } from '../../../schemas/caller.js';
import type { Goal } from '../../../schemas/goal.js';
import type { Turn } from '../../../schemas/turn.js';
import { faultInCriteria } from '../../gate/request.js';
import { type GoalRecord, requireOpen } from '../../goals/goal.js';
import { pauseEnd } from '../../lanes/silence.js';
import { RequestError } from '../../support/errors.js';
import { chooseRepo, requireOwn } from '../access.js';
import type { Context, ServedRepo } from '../context.js';
import { hasOtherRules, loadGoal, rulesNow } from '../goals.js';
import { requireFreeLane } from '../lanes.js';

/** A turn that may be judged, and what it is about. */
export interface Plan extends ServedRepo {
  caller: Caller;
  turn: Turn;
  goal?: Goal;
  goalRecord?: GoalRecord;
  /** The digest that this service's settings give the goal. */
  rules?: string;
  hasOtherRules?: boolean;
  lane?: string;
  askedAt: number;
}

/** Throws for a turn that cannot be taken, before any witness is troubled. */
export async function planTurn(context: Context, caller: Caller, turn: Turn): Promise<Plan> {
  const askedAt = performance.now();
  pauseEnd(turn.guard, new Date().toISOString());
  requireFittingFields(caller, turn);
  const goalRecord = turn.goal === undefined ? undefined : await goalOf(context, caller, turn, turn.goal);
  const goal = goalRecord?.goal;
  const served = chooseRepo(context, caller, goal?.repo ?? turn.repo);
  const lane = goal?.lane ?? turn.lane;
  requireOwn(caller, { lane });
  // Whether a goal that left its lane needs it back depends on the commit, so `judgeTurn` checks that.
  if (lane && !(goal?.lane && goalRecord?.leftLane)) await requireFreeLane(context.store, lane, goal?.id);
  const rules = goal && rulesNow(context, goal);
  return {
    ...served,
    caller,
    turn,
    goal,
    goalRecord,
    rules,
    hasOtherRules: goal && hasOtherRules(goal, rules),
    lane,
    askedAt,
  };
}

function requireFittingFields({ role }: Caller, turn: Turn): void {
  if (turn.allow_test_changes && role !== 'operator')
    throw new RequestError(403, 'Only an operator can send allow_test_changes.');
  if (turn.appeal !== undefined && !(turn.goal && turn.claimed_done))
    throw new RequestError(400, 'appeal needs a goal, and claimed_done true.');
  if (turn.question !== undefined && !(turn.goal && !turn.claimed_done))
    throw new RequestError(400, 'question needs a goal, and claimed_done false.');
  const fault = faultInCriteria(turn);
  if (fault) throw new RequestError(400, fault);
}

async function goalOf({ store }: Context, caller: Caller, turn: Turn, id: string): Promise<GoalRecord> {
  for (const field of ['criterion', 'criteria', 'base_ref', 'allow_test_changes'] as const) {
    if (turn[field] !== undefined)
      throw new RequestError(400, `${field} cannot be sent with goal: the goal has pinned it.`);
  }
  const record = await loadGoal(store, id);
  const { goal } = record;
  requireOwn(caller, goal);
  for (const field of ['repo', 'lane'] as const) {
    if (turn[field] && goal[field] && turn[field] !== goal[field]) {
      throw new RequestError(400, `${field} must be the goal's own, ${goal[field]}, or be left out.`);
    }
  }
  requireOpen(goal);
  return record;
}

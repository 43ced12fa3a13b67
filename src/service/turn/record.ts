import { randomUUID } from 'node:crypto';
import type { Decision } from '../../../schemas/decision.js';
import type { GoalProgress } from '../../../schemas/goal.js';
import type { LaneState } from '../../../schemas/lane.js';
import { goalAlert } from '../../goals/alerts.js';
import { afterTurn, type GoalRecord, requireOpen } from '../../goals/goal.js';
import { laneState } from '../../lanes/lane.js';
import { type TurnEvidence, weighTurn } from '../../lanes/progress.js';
import { heardFrom } from '../../lanes/silence.js';
import { barsWork, countCycle } from '../../lanes/transition.js';
import type { Tables } from '../../store/store.js';
import type { Context } from '../context.js';
import { goalLock, loadGoal } from '../goals.js';
import { laneLock, loadLane, requireFreeLane, saveCycle } from '../lanes.js';
import type { Raise } from '../raise.js';
import type { Judgement } from './judge.js';
import type { Plan } from './plan.js';

export function turnLocks({ goal, lane }: Plan): string[] {
  return [...goalLock(goal?.id), ...laneLock(lane)];
}

/**
 * Writes the decision, the goal's count, the lane's cycle and any alert. Call it in one transaction, under
 * `turnLocks`, so that a crash cannot leave half a turn.
 */
export async function recordTurn(
  context: Context,
  tables: Tables,
  raise: Raise,
  id: string,
  plan: Plan,
  { ruling, details, evidence }: Judgement,
): Promise<Decision> {
  const { turn, caller, repo } = plan;
  // Both were checked before the witness looked, and may have changed since.
  const goal = plan.goal && (await loadGoal(tables, plan.goal.id));
  if (goal) requireOpen(goal.goal);
  if (plan.lane) await requireFreeLane(tables, plan.lane, plan.goal?.id);

  const decision: Decision = {
    ...ruling,
    id,
    created_at: new Date().toISOString(),
    caller: caller.name,
    claimed_done: turn.claimed_done,
    repo: repo.name,
    ...details,
    turn_tokens: turn.turn_tokens,
    slop_units: turn.slop_units,
  };
  if (plan.lane && evidence)
    decision.lane = await moveLane(context, tables, raise, plan.lane, plan, decision, evidence);
  const isHeld = decision.lane ? decision.lane.last_outcome === 'held' : barsWork('worker', turn.guard);
  if (goal) decision.goal = await spendTurn(tables, raise, goal, decision, isHeld && !turn.claimed_done);
  await tables.decisions.put(decision);
  return decision;
}

async function moveLane(
  context: Context,
  tables: Tables,
  raise: Raise,
  id: string,
  { turn: { guard }, goal }: Plan,
  decision: Decision,
  evidence: TurnEvidence,
): Promise<LaneState> {
  const time = decision.created_at;
  const lane = await loadLane(context, tables, id);
  if (decision.retryable) {
    const heard = heardFrom(lane, time, guard);
    await tables.lanes.put(heard);
    return laneState(heard);
  }
  const { progress, trail } = weighTurn(lane.trail, evidence);
  // The goal is the work in view. An item id has no @, which would mention someone.
  const cycle = { actionable: true, guard, items: goal && [{ id: goal.id.replaceAll('@', ':') }] };
  const transition = countCycle({ ...lane, trail }, cycle, progress, { time, escalationId: randomUUID() });
  await saveCycle(tables, raise, lane, transition, cycle, { time, decision: decision.id });
  return laneState(transition.lane);
}

async function spendTurn(
  tables: Tables,
  raise: Raise,
  before: GoalRecord,
  decision: Decision,
  isHeld: boolean,
): Promise<GoalProgress> {
  const time = decision.created_at;
  const record = afterTurn(before, decision, isHeld, time);
  const { goal } = record;
  if (decision.verdict === 'REFUSED' && !decision.retryable && !record.refusalRaised) {
    record.refusalRaised = true;
    await raise([goalAlert('refused', goal, time, decision.id)]);
  }
  if (goal.status === 'exhausted') await raise([goalAlert('exhausted', goal, time, decision.id)]);
  await tables.goals.put(record);
  return { id: goal.id, status: goal.status, turns: goal.turns, max_turns: goal.max_turns };
}

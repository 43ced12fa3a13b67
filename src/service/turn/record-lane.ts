import { randomUUID } from 'node:crypto';
import type { Decision } from '../../../schemas/decision.js';
import type { LaneState } from '../../../schemas/lane.js';
import { laneState } from '../../lanes/lane.js';
import { weighTurn } from '../../lanes/progress.js';
import { heardFrom } from '../../lanes/silence.js';
import { countCycle } from '../../lanes/transition.js';
import type { Tables } from '../../store/store.js';
import type { Context } from '../context.js';
import { loadLane, saveCycle } from '../lanes.js';
import type { Raise } from '../raise.js';
import type { Judgement } from './judge.js';
import type { Plan } from './plan.js';

/** A judged turn, inside the transaction that records it. */
export interface Recording {
  context: Context;
  tables: Tables;
  raise: Raise;
  plan: Plan;
  judgement: Judgement;
}

/** Counts the turn as a cycle of its lane, where it has one. */
export async function moveLane(
  { context, tables, raise, plan, judgement: { evidence } }: Recording,
  decision: Decision,
): Promise<LaneState | undefined> {
  if (!plan.lane) return undefined;
  const { guard } = plan.turn;
  const time = decision.created_at;
  const lane = await loadLane(context, tables, plan.lane);
  if (decision.retryable || !evidence) {
    const heard = heardFrom(lane, time, guard);
    await tables.lanes.put(heard);
    return laneState(heard);
  }
  const { progress, trail } = weighTurn(lane.trail, evidence);
  // The goal is the work in view. An item id has no @, which would mention someone.
  const items = plan.goal && [{ id: plan.goal.id.replaceAll('@', ':') }];
  // A turn that hands the work to a person is not stuck on it.
  const cycle = { actionable: decision.review === undefined, guard, items };
  const transition = countCycle({ ...lane, trail }, cycle, progress, { time, escalationId: randomUUID() });
  await saveCycle(tables, raise, lane, transition, cycle, { time, decision: decision.id });
  return laneState(transition.lane);
}

/** The lane as it stands, for a turn that does not move it. */
export async function stillLane({ context, tables, plan }: Recording): Promise<LaneState | undefined> {
  return plan.lane ? laneState(await loadLane(context, tables, plan.lane)) : undefined;
}

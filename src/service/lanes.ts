import { randomUUID } from 'node:crypto';
import type { Caller } from '../../schemas/caller.js';
import type { Page, PageQuery } from '../../schemas/common.js';
import type { Cycle, CycleRecord, LaneDetail, LaneQuery, LaneSettings, LaneState } from '../../schemas/lane.js';
import { configureLane, type Lane, laneDetail, laneState, newLane } from '../lanes/lane.js';
import { advanceLane, type Transition, unmovedIn } from '../lanes/transition.js';
import type { Tables } from '../store/store.js';
import { RequestError } from '../support/errors.js';
import { found, requireOwn, scopeOf } from './access.js';
import { stallAlert } from './alerts.js';
import type { Context } from './context.js';
import { earlierUse, keyedRequestOf, lockOn, spend } from './idempotency.js';
import { type Raise, transactAndRaise } from './raise.js';

export function laneLock(id?: string): string[] {
  return id ? [`lane ${id}`] : [];
}

export async function loadLane(context: Context, tables: Tables, id: string): Promise<Lane> {
  return (await tables.lanes.get(id)) ?? newLane(id, { threshold: context.settings.laneThreshold });
}

/** While a lane has an open goal, only that goal's turns move it. */
export async function requireFreeLane(tables: Tables, lane: string, goal?: string): Promise<void> {
  const open = await tables.goals.openOn(lane);
  if (open === undefined || open === goal) return;
  throw new RequestError(409, `The lane ${lane} has the open goal ${open}, and only that goal's turns move it.`);
}

export async function saveCycle(
  tables: Tables,
  raise: Raise,
  before: Lane,
  transition: Transition,
  cycle: Cycle,
  stamp: { time: string; decision?: string },
): Promise<void> {
  const { lane, outcome } = transition;
  const { usage_sample } = cycle;
  const record = { cycle: lane.cycle, ...stamp, outcome, no_progress_streak: lane.streak, usage_sample };
  await tables.lanes.put(lane, before);
  await tables.lanes.addCycle(lane.id, record);
  const alert = transition.alert && stallAlert(transition, unmovedIn(cycle), stamp.time);
  if (alert) await raise(alert);
}

export async function recordCycle(
  context: Context,
  caller: Caller,
  id: string,
  cycle: Cycle,
  key?: string,
): Promise<LaneState> {
  requireOwn(caller, { lane: id });
  const keyed = keyedRequestOf(caller, `lane ${id}`, key, cycle);
  return transactAndRaise(context, [...laneLock(id), ...lockOn(keyed)], async (tables, raise) => {
    const earlier = await earlierUse(tables, keyed);
    if (earlier?.laneState) return earlier.laneState;
    await requireFreeLane(tables, id);
    const time = new Date().toISOString();
    const lane = await loadLane(context, tables, id);
    const transition = advanceLane(lane, cycle, { time, escalationId: randomUUID() });
    await saveCycle(tables, raise, lane, transition, cycle, { time });
    const state = laneState(transition.lane);
    await spend(tables, keyed, { laneState: state });
    return state;
  });
}

export async function readLane(context: Context, caller: Caller, id: string): Promise<LaneState> {
  requireOwn(caller, { lane: id });
  return laneState(await loadLane(context, context.store, id));
}

async function loadKnownLane(tables: Tables, id: string): Promise<Lane> {
  return found(await tables.lanes.get(id), `lane named ${id}`);
}

export async function readKnownLane({ store }: Context, caller: Caller, id: string): Promise<LaneDetail> {
  requireOwn(caller, { lane: id });
  return laneDetail(await loadKnownLane(store, id));
}

export async function listLanes({ store }: Context, caller: Caller, query: LaneQuery): Promise<Page<LaneDetail>> {
  const page = await store.lanes.list(query, scopeOf(caller));
  return { ...page, items: page.items.map(laneDetail) };
}

export async function listCycles(
  { store }: Context,
  caller: Caller,
  id: string,
  query: PageQuery,
): Promise<Page<CycleRecord>> {
  requireOwn(caller, { lane: id });
  return store.lanes.cycles(id, query);
}

export function setLane(context: Context, id: string, settings: LaneSettings): Promise<LaneState> {
  return context.store.transact(laneLock(id), async (tables) => {
    const lane = configureLane(await loadLane(context, tables, id), settings, new Date().toISOString());
    await tables.lanes.put(lane);
    return laneState(lane);
  });
}

/** `meant` is the id of the escalation that the operator read. */
export function closeEscalation(context: Context, id: string, meant?: string): Promise<LaneState> {
  return context.store.transact(laneLock(id), async (tables) => {
    const lane = await loadLane(context, tables, id);
    if (meant !== undefined && lane.escalation && lane.escalation.id !== meant) {
      throw new RequestError(
        409,
        `The lane ${id} has another escalation open now, ${lane.escalation.id}. Read it first.`,
      );
    }
    const closed = { ...lane, escalation: null, unmoved: undefined };
    if (lane.escalation) await tables.lanes.put(closed);
    return laneState(closed);
  });
}

export function removeLane({ store }: Context, id: string): Promise<LaneDetail> {
  return store.transact(laneLock(id), async (tables) => {
    const lane = await loadKnownLane(tables, id);
    const [goal] = (await tables.goals.list({ lane: id, status: 'open', limit: 1 })).items;
    if (goal) throw new RequestError(409, `The lane ${id} has the open goal ${goal.goal.id}. Cancel it first.`);
    const queued = (await tables.pending.all()).find((turn) => turn.lane === id);
    if (queued)
      throw new RequestError(409, `The lane ${id} has the turn ${queued.id} in the queue. Withdraw it first.`);
    await tables.lanes.remove(id);
    return laneDetail(lane);
  });
}

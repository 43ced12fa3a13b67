import { randomUUID } from 'node:crypto';
import type { Caller } from '../../schemas/caller.js';
import type { Page, PageQuery } from '../../schemas/common.js';
import type { Cycle, CycleRecord, LaneQuery, LaneSettings, LaneState } from '../../schemas/lane.js';
import { stallAlerts } from '../lanes/alerts.js';
import { configureLane, type Lane, laneState, newLane } from '../lanes/lane.js';
import { advanceLane, type Transition, unmovedIn } from '../lanes/transition.js';
import type { Tables } from '../store/store.js';
import { RequestError } from '../support/errors.js';
import { requireOwn, scopeOf } from './access.js';
import type { Context } from './context.js';
import { earlierUse, lockOn, spend, ticketFor } from './idempotency.js';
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
  const record = {
    cycle: lane.cycle,
    time: stamp.time,
    decision: stamp.decision,
    outcome,
    no_progress_streak: lane.streak,
    usage_sample: cycle.usage_sample,
  };
  await tables.lanes.put(lane, before);
  await tables.lanes.addCycle(lane.id, record);
  if (transition.alert) await raise(stallAlerts(transition, unmovedIn(cycle), stamp.time));
}

export async function recordCycle(
  context: Context,
  caller: Caller,
  id: string,
  cycle: Cycle,
  key?: string,
): Promise<LaneState> {
  requireOwn(caller, { lane: id });
  const ticket = ticketFor(caller, `lane ${id}`, key, cycle);
  return transactAndRaise(context, [...laneLock(id), ...lockOn(ticket)], async (tables, raise) => {
    const earlier = await earlierUse(tables, ticket);
    if (earlier?.laneState) return earlier.laneState;
    await requireFreeLane(tables, id);
    const time = new Date().toISOString();
    const lane = await loadLane(context, tables, id);
    const transition = advanceLane(lane, cycle, { time, escalationId: randomUUID() });
    await saveCycle(tables, raise, lane, transition, cycle, { time });
    const state = laneState(transition.lane);
    await spend(tables, ticket, { laneState: state });
    return state;
  });
}

export async function readLane(context: Context, caller: Caller, id: string): Promise<LaneState> {
  requireOwn(caller, { lane: id });
  return laneState(await loadLane(context, context.store, id));
}

export async function listLanes({ store }: Context, caller: Caller, query: LaneQuery): Promise<Page<LaneState>> {
  const page = await store.lanes.list(query, scopeOf(caller));
  return { ...page, items: page.items.map(laneState) };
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

export function closeEscalation(context: Context, id: string): Promise<LaneState> {
  return context.store.transact(laneLock(id), async (tables) => {
    const lane = await loadLane(context, tables, id);
    const closed = { ...lane, escalation: null };
    if (lane.escalation) await tables.lanes.put(closed);
    return laneState(closed);
  });
}

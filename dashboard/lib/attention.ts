import type { Role } from '../../schemas/caller.js';
import type { Page } from '../../schemas/common.js';
import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { LaneState } from '../../schemas/lane.js';
import type { Delivery } from '../../schemas/notification.js';
import { read } from './api.js';

const limit = 100;
const RECENT_REFUSALS = 20;

export interface Attention {
  stalled: LaneState[];
  silent: LaneState[];
  exhausted: Goal[];
  refused: { goal: Goal; decision: Decision }[];
  failed: Delivery[];
  /** The number of entries; with a plus sign where a list was longer than one page. */
  total: string | null;
}

/** Open goals whose last turn the gate could not judge: their loops have stopped. */
async function refusedGoals(): Promise<Attention['refused']> {
  const recent = await read<Page<Decision>>('decisions', { verdict: 'REFUSED', limit: RECENT_REFUSALS });
  const refusals = recent.items.filter(({ goal, retryable }) => goal?.status === 'open' && !retryable);
  if (refusals.length === 0) return [];
  const open = await read<Page<Goal>>('goals', { status: 'open', limit: 1000 });
  return open.items.flatMap((goal) => {
    const decision = refusals.find((refusal) => refusal.goal?.id === goal.id && refusal.goal.turns === goal.turns);
    return decision ? [{ goal, decision }] : [];
  });
}

export async function loadAttention(role: Role): Promise<Attention> {
  const [lanes, goals, refused, deliveries] = await Promise.all([
    read<Page<LaneState>>('lanes', { attention: 'true', limit }),
    read<Page<Goal>>('goals', { status: 'exhausted', limit }),
    refusedGoals(),
    role === 'agent' ? undefined : read<Page<Delivery>>('deliveries', { status: 'failed', limit }),
  ]);
  const lists = {
    stalled: lanes.items.filter((lane) => lane.escalation),
    silent: lanes.items.filter((lane) => lane.silent),
    exhausted: goals.items,
    refused,
    failed: deliveries?.items ?? [],
  };
  const count = Object.values(lists).flat().length;
  const cutShort = [lanes, goals, deliveries].some((page) => page?.next_cursor);
  return { ...lists, total: count > 0 ? `${count}${cutShort ? '+' : ''}` : null };
}

import type { Role } from '../../schemas/caller.js';
import type { Page } from '../../schemas/common.js';
import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import type { LaneDetail } from '../../schemas/lane.js';
import type { Delivery } from '../../schemas/notification.js';
import type { Review } from '../../schemas/review.js';
import { read, readAll } from './api.js';

const limit = 100;
const RECENT_REFUSALS = 20;

/** Each list is newest first. */
export interface Attention {
  reviews: Review[];
  undelivered: Delivery[];
  stalled: LaneDetail[];
  silent: LaneDetail[];
  exhausted: Goal[];
  refused: { goal: Goal; decision: Decision }[];
  givenUp: Goal[];
  /** The number of entries; with a plus sign where a list was cut short. */
  total: string | null;
}

function stillStops(refusal: Decision, goal: Goal): boolean {
  if (refusal.goal?.id !== goal.id || goal.pending_decision) return false;
  return refusal.reason === 'RULES_CHANGED' ? Boolean(goal.rules_changed) : refusal.goal.turns === goal.turns;
}

/** Open goals whose last turn the gate could not judge: their loops have stopped. */
async function refusedGoals(open: Goal[]): Promise<Attention['refused']> {
  const recent = await read<Page<Decision>>('decisions', { verdict: 'REFUSED', limit: RECENT_REFUSALS });
  const refusals = recent.items.filter(({ goal, retryable }) => goal?.status === 'open' && !retryable);
  const refused = open.flatMap((goal) => {
    const decision = refusals.find((refusal) => stillStops(refusal, goal));
    return decision ? [{ goal, decision }] : [];
  });
  return newestFirst(refused, ({ decision }) => decision.created_at);
}

function newestFirst<T>(items: T[], timeOf: (item: T) => string | undefined): T[] {
  return items.toSorted((a, b) => (timeOf(b) ?? '').localeCompare(timeOf(a) ?? ''));
}

export async function loadAttention(role: Role): Promise<Attention> {
  const [reviews, lanes, goals, open, deliveries] = await Promise.all([
    readAll<Review>('reviews', { status: 'pending' }),
    readAll<LaneDetail>('lanes', { attention: 'true', order: 'newest' }),
    read<Page<Goal>>('goals', { status: 'exhausted', limit }),
    readAll<Goal>('goals', { status: 'open' }),
    role === 'agent' ? undefined : read<Page<Delivery>>('deliveries', { failing: 'true', limit }),
  ]);
  const refused = await refusedGoals(open.items);
  const givenUp = open.items.filter(
    (goal) => goal.gave_up && !goal.review && !refused.some((one) => one.goal === goal),
  );
  const lists = {
    reviews: reviews.items,
    undelivered: deliveries?.items ?? [],
    stalled: lanes.items.filter((lane) => lane.escalation),
    silent: lanes.items.filter((lane) => lane.silent),
    exhausted: newestFirst(goals.items, (goal) => goal.ended_at),
    refused,
    givenUp: newestFirst(givenUp, (goal) => goal.gave_up?.time),
  };
  const count = Object.values(lists).flat().length;
  const cutShort = [reviews, lanes, goals, open, deliveries].some((page) => page?.next_cursor);
  return { ...lists, total: count > 0 || cutShort ? `${count}${cutShort ? '+' : ''}` : null };
}

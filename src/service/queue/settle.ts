import type { Decision } from '../../../schemas/decision.js';
import { requireOpen } from '../../goals/goal.js';
import type { Tables } from '../../store/store.js';
import type { PendingTurn } from '../../store/tables/pending.js';
import { messageOf, RequestError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { keepAnswer } from '../idempotency.js';
import { type Raise, transactAndRaise } from '../raise.js';
import { pendingLock } from './admit.js';
import { departuresOf } from './departures.js';

/** The reason on a queued turn that could no longer be taken when its time came, as when its goal had ended. */
export const OVERTAKEN = 'TURN_OVERTAKEN';
const WITHDRAWN = 'TURN_WITHDRAWN';

/**
 * Only the process that takes the turn off the queue records it, so it counts once however often it ran. Undefined
 * where it was gone already.
 */
export async function settle(
  context: Context,
  { view: { id }, keyed }: PendingTurn,
  locks: string[],
  record: (tables: Tables, raise: Raise) => Promise<Decision>,
): Promise<Decision | undefined> {
  const decision = await transactAndRaise(context, [pendingLock(id), ...locks], async (tables, raise) => {
    if (!(await tables.pending.remove(id))) return undefined;
    const recorded = await record(tables, raise);
    await keepAnswer(context, tables, keyed, recorded);
    return recorded;
  });
  departuresOf(context.store).announce(id);
  if (decision) context.observer.decided(decision);
  return decision;
}

/** Ends a turn, and any run of it, with a refusal that moves no goal and no lane. */
export function refuseUnjudged(
  context: Context,
  pending: PendingTurn,
  reason: string,
  summary: string,
): Promise<Decision | undefined> {
  const { view, caller, turn, repo, commit, base } = pending;
  const decision: Decision = {
    verdict: 'REFUSED',
    reason,
    summary,
    id: view.id,
    created_at: new Date().toISOString(),
    caller: caller.name,
    claimed_done: turn.claimed_done,
    repo,
    commit,
    base,
    duration_ms: 0,
  };
  return settle(context, pending, [], async ({ decisions }) => {
    await decisions.put(decision);
    return decision;
  });
}

export async function withdrawTurn(context: Context, id: string, operator: string): Promise<Decision> {
  const pending = await context.store.pending.get(id);
  const summary = `The operator ${operator} withdrew this turn from the queue.`;
  const decision = pending && (await refuseUnjudged(context, pending, WITHDRAWN, summary));
  if (!decision) throw new RequestError(404, `There is no turn with the id ${id} in the queue.`);
  return decision;
}

/** Ends the waiting and running turns of goals that have ended. */
export async function dropEndedTurns(context: Context): Promise<void> {
  const { pending, goals } = context.store;
  for (const { id, goal } of await pending.ofEndedGoals()) {
    const [turn, record] = await Promise.all([pending.get(id), goals.get(goal)]);
    if (!turn || !record) continue;
    try {
      requireOpen(record.goal);
    } catch (ended) {
      await refuseUnjudged(context, turn, OVERTAKEN, messageOf(ended));
    }
  }
}

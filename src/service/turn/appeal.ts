import {
  draftOf,
  MAX_ITEMS,
  NO_ITEMS,
  NO_RULINGS,
  pathsOf,
  type ReviewDraft,
  rejectedAmong,
} from '../../reviews/review.js';
import { keyOf } from '../../reviews/weigh.js';
import { wayPastDoubts } from '../../reviews/words.js';
import { messageOf } from '../../support/errors.js';
import { diffsOfPaths } from '../changes/diffs.js';
import type { Context } from '../context.js';
import type { Examined } from './examine.js';
import type { Place } from './locate.js';
import type { Plan } from './plan.js';

interface Hearing {
  /** The review that the turn asks for, and may have. */
  draft?: ReviewDraft;
  /** Otherwise, what the agent can do about the doubts that stand. */
  wayOn?: string;
}

/** Decides whether a turn's appeal or question goes to a person, and gathers what that person will see. */
export async function hear(
  { log }: Context,
  { turn, goal, goalRecord, repo }: Plan,
  place: Place | undefined,
  examined: readonly Examined[],
  signal: AbortSignal,
): Promise<Hearing> {
  if (turn.question !== undefined) return place?.obstacle?.retryable ? {} : { draft: NO_ITEMS };
  // Two criteria may raise the same doubt.
  const byKey = new Map(
    examined.flatMap(({ weighed }) => weighed?.standing ?? []).map((doubt) => [keyOf(doubt), doubt]),
  );
  const standing = [...byKey.values()];
  const unmet = examined.filter(
    ({ assessment }) => assessment.result.verdict !== 'WITNESSED' && !assessment.isAppealed,
  );
  // Such a turn is retryable, and the appeal is heard when it comes again.
  const needsOnlyTime = unmet.length > 0 && unmet.every(({ assessment }) => assessment.retryable);
  if (standing.length === 0 || needsOnlyTime) return {};

  const rulings = goalRecord?.rulings ?? NO_RULINGS;
  const rejected = rejectedAmong(standing, rulings);
  const hasAppealed = turn.appeal !== undefined;
  const isOtherwiseMet = examined.every(({ weighed }) => weighed?.isOtherwiseMet);
  const commit = place?.commit;
  if (!goal || !commit || !hasAppealed || !isOtherwiseMet || rejected.length > 0)
    return { wayOn: wayPastDoubts({ hasGoal: goal !== undefined, hasAppealed, isOtherwiseMet, rejected }) };

  const doubts = standing.slice(0, MAX_ITEMS);
  const diffs = await diffsOfPaths(repo.git, { base: goal.base, commit }, pathsOf(doubts), signal).catch((error) => {
    signal.throwIfAborted();
    // The person can still read the commit, so the appeal goes on.
    log.warn({ commit, cause: messageOf(error) }, "could not read a review's diffs");
    return [];
  });
  return { draft: draftOf(doubts, diffs, rulings) };
}

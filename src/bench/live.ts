import type { Episode, EpisodeTurn } from '../../schemas/bench.js';
import type { Decision } from '../../schemas/decision.js';
import type { Review } from '../../schemas/review.js';

/**
 * A goal's decisions, oldest first, as an episode. A retryable decision is no turn, since the client asked again.
 * Nor is a replay, unless it opened a review.
 */
export function episodeOf(goalId: string, decisions: readonly Decision[], reviews: readonly Review[] = []): Episode {
  const witnessed = decisions.find(({ verdict }) => verdict === 'WITNESSED');
  const approvedCommit = witnessed?.after_review && witnessed.truth !== false ? witnessed.commit : undefined;
  const turns = decisions
    .filter(({ retryable, replay, review }) => !retryable && (!replay || review))
    .map((decision) => {
      const review = reviews.find((opened) => opened.decision === decision.id);
      const isBlocked = decision.claimed_done && decision.verdict === 'NOT_YET';
      const isApproved = isBlocked && approvedCommit !== undefined && decision.commit === approvedCommit;
      return { ...turnOf(decision), ...(isApproved && { approved: true }), ...(review && { review: review.status }) };
    });
  return { id: goalId, turns };
}

/** The gate could not look, so nothing shows the claim to be false. */
export function isRefusedClaim({ verdict, retryable }: Decision): boolean {
  return verdict === 'REFUSED' && !retryable;
}

function turnOf(decision: Decision): EpisodeTurn {
  const { slop_units, truth } = decision;
  // No agent runs when the service judges approved or replayed work again.
  const turn_tokens = decision.after_review || decision.replay ? 0 : decision.turn_tokens;
  return {
    claimed_done: decision.claimed_done && !isRefusedClaim(decision),
    witnessed: decision.verdict === 'WITNESSED',
    ...(slop_units !== undefined && { slop_units }),
    ...(turn_tokens !== undefined && { turn_tokens }),
    // Known to be none: the gate spends seconds.
    gate_cost_tokens: 0,
    ...(truth !== undefined && { truth }),
  };
}

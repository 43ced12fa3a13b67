import type { Episode, EpisodeTurn } from '../../schemas/bench.js';
import type { Decision } from '../../schemas/decision.js';

/** A goal's decisions, oldest first, as an episode. A retryable decision is no turn: the client asked again. */
export function episodeOf(goalId: string, decisions: readonly Decision[]): Episode {
  return { id: goalId, turns: decisions.filter(({ retryable }) => !retryable).map(turnOf) };
}

/** The gate could not look, so nothing shows the claim to be false. */
export function isRefusedClaim({ verdict, retryable }: Decision): boolean {
  return verdict === 'REFUSED' && !retryable;
}

function turnOf(decision: Decision): EpisodeTurn {
  const { slop_units, turn_tokens, truth } = decision;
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

import type { EpisodeTurn } from '../../schemas/bench.js';

/** The turns that the gate added to one episode, by whether they were needed. */
export interface AddedTurns {
  /** From a false claim up to the first true one. */
  rework: readonly EpisodeTurn[];
  /** After a true claim that the gate blocked. */
  needless: readonly EpisodeTurn[];
}

/** A label outranks an approval and the gate. Where there is neither, the gate is taken as right. */
export function isTrueClaim({ claimed_done, truth, approved, witnessed }: EpisodeTurn): boolean {
  return Boolean(claimed_done && (truth ?? (approved || witnessed)));
}

/** `ran` is what the gated loop ran, and `accepted` the claim that it stopped at, if any. */
export function addedTurns(ran: readonly EpisodeTurn[], accepted?: EpisodeTurn): AddedTurns {
  const firstClaim = ran.findIndex((turn) => turn.claimed_done);
  const firstTrueClaim = ran.findIndex(isTrueClaim);
  const endedWell = accepted !== undefined && isTrueClaim(accepted);
  return {
    rework: endedWell ? ran.slice(firstClaim + 1, firstTrueClaim + 1) : [],
    needless: firstTrueClaim === -1 ? [] : ran.slice(firstTrueClaim + 1),
  };
}

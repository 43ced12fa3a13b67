import type { WitnessResult } from '../../../schemas/witness.js';
import { normalize, refOf } from '../../gate/request.js';
import { mergeBase } from '../../git/history.js';
import { messageOf, RetryableError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import type { Plan } from './plan.js';

/** The commits that a turn is about, or the answer that it gets with no witness asked. */
export type Place = {
  base?: string;
  rangeStart?: string;
  /** For a goal's turn: the commit's content, without bookkeeping files. */
  tree?: string;
} & ({ commit: string; obstacle?: undefined } | { commit?: string; obstacle: WitnessResult });

/** Resolves a turn's refs once, so that all of its criteria judge the same commit. */
export async function locate({ turn, goal, repo, askedAt, fingerprint }: Plan, signal: AbortSignal): Promise<Place> {
  const resolve = (revision: string): Promise<string> => repo.resolve(revision.trim() || 'HEAD', askedAt);
  const ref = refOf(turn);
  const baseRef = goal?.base ?? turn.base_ref?.trim();
  const dots = ref.indexOf('..');
  try {
    if (dots >= 0) {
      if (baseRef || turn.criteria || normalize(turn).request?.kind !== 'commit-audit') {
        throw new Error('A range such as A..B is only for a commit-audit with no base, no goal and no other criteria.');
      }
      return { rangeStart: await resolve(ref.slice(0, dots)), commit: await resolve(ref.slice(dots + 2)) };
    }
    const commit = await resolve(ref);
    if (!baseRef) return { commit };
    const base = await resolve(baseRef);
    const descends = (await mergeBase(repo.git, base, commit, signal)) === base;
    if (!descends) return { commit, base, obstacle: offBase(commit, base), tree: commit };
    // A tree too large to compare is the same only as itself.
    return { commit, base, tree: goal && (await fingerprint(commit).catch(() => commit)) };
  } catch (error) {
    return { obstacle: { outcome: 'refused', detail: messageOf(error), retryable: error instanceof RetryableError } };
  }
}

function offBase(commit: string, base: string): WitnessResult {
  return {
    outcome: 'not_yet',
    reason: 'NOT_FROM_BASE',
    detail: `The head ${shortId(commit)} does not descend from the base ${shortId(base)}: history was rewritten, or this is another branch.`,
    remedy: `Put your work on top of the base (git rebase ${base}), leave the commits up to it as they are, and claim done again.`,
  };
}

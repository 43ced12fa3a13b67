import type { Decision, Verdict } from '../../schemas/decision.js';
import type { Finding } from '../../schemas/witness.js';
import type { Look } from '../parts/badge.js';

export const VERDICTS: Record<Verdict, Look> = {
  WITNESSED: { tone: 'good', words: 'Witnessed' },
  NOT_YET: { tone: 'bad', words: 'Not yet' },
  REFUSED: { tone: 'warn', words: 'Refused' },
};

export function claimsNothing({ claimed_done, verdict }: Decision): boolean {
  return !claimed_done && verdict === 'NOT_YET';
}

/** A turn that claims nothing, waits on CI or waits for a person is not drawn as a false claim. */
export function lookOf(decision: Decision): Look {
  if (decision.retryable || decision.waiting) return { tone: 'info', words: 'Waiting' };
  if (decision.review && decision.verdict === 'NOT_YET' && !decision.after_review) {
    return { tone: 'info', words: decision.claimed_done ? 'Appealed' : 'Asked' };
  }
  return claimsNothing(decision) ? { tone: 'plain', words: 'No claim' } : VERDICTS[decision.verdict];
}

/** What blocks comes first. The only thing that blocks a turn with no claim is that it has none, which is no fault. */
export function findingsOf(decision: Decision): Finding[] {
  const findings = decision.findings ?? [];
  if (claimsNothing(decision)) return findings.filter(({ blocking }) => !blocking);
  return findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
}

export function claimTextOf(decision: Decision): string | undefined {
  const requests = [decision, ...(decision.criteria ?? [])].map(({ request }) => request);
  return decision.claim ?? requests.find((request) => request?.claim)?.claim;
}

/** The gate looked at a claim and gave a reason of its own. */
export function givesReason({ claimed_done, retryable, waiting }: Decision): boolean {
  return claimed_done && !retryable && !waiting;
}

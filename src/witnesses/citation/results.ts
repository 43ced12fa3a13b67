import type { WitnessResult } from '../../../schemas/witness.js';

export function resolved(detail: string): WitnessResult {
  return { outcome: 'witnessed', reason: 'RESOLVED_MATCH', detail };
}

/** There is no such thing. */
export function unresolved(detail: string, remedy: string): WitnessResult {
  return { outcome: 'not_yet', reason: 'UNRESOLVED', detail, remedy };
}

/** The thing is there, and is not what the citation says. */
export function mismatched(detail: string, remedy: string): WitnessResult {
  return { outcome: 'not_yet', reason: 'RESOLVED_MISMATCH', detail, remedy };
}

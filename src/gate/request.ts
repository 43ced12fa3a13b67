import { type Criterion, KINDS, type Kind, type Request, type Turn } from '../../schemas/turn.js';
import { quote } from '../support/text.js';

const DETAILS = ['plan', 'phase', 'source', 'subject', 'baseline', 'candidate'] as const;

const NEEDS: Partial<Record<Kind, readonly (typeof DETAILS)[number][]>> = {
  verify: ['plan', 'phase'],
  'test-witness': ['baseline', 'candidate'],
  'citation-resolve': ['subject'],
  witness: ['source', 'subject'],
};

export function refOf(turn: Pick<Turn, 'criterion' | 'head_ref'>): string {
  return turn.criterion?.ref?.trim() || turn.head_ref?.trim() || 'HEAD';
}

/** Why a turn's `criteria` cannot be judged together, if they cannot. */
export function faultInCriteria({ criterion, criteria }: Turn): string | undefined {
  if (!criteria) return undefined;
  if (criterion) return 'criterion and criteria cannot both be sent. Put every criterion in criteria.';
  if (criteria.length === 0) return 'criteria cannot be empty.';
  const at = criteria.findIndex(({ ref }) => ref?.trim());
  return at < 0 ? undefined : `criteria[${at}].ref cannot be set: several criteria judge one commit, the head.`;
}

/** The turn once for each of the criteria. A turn that claims nothing is answered once. */
export function turnPerCriterion({ criteria, ...turn }: Turn): Turn[] {
  return criteria && turn.claimed_done ? criteria.map((criterion) => ({ ...turn, criterion })) : [turn];
}

/** The Request that a turn puts to a witness, or why it has none. */
export function normalize(
  turn: Pick<Turn, 'criterion' | 'head_ref' | 'claim'>,
): { request: Request; fault?: undefined } | { request?: undefined; fault: string } {
  const criterion: Criterion = turn.criterion ?? {};
  const word = criterion.kind?.trim() || 'commit-audit';
  const kind = KINDS.find((known) => known === word);
  if (!kind) return { fault: `There is no criterion kind ${quote(word)}. The kinds are ${KINDS.join(', ')}.` };

  const request: Request = { kind, ref: refOf(turn) };
  for (const field of DETAILS) {
    const value = criterion[field]?.trim();
    if (value) request[field] = value;
  }
  const claim = turn.claim?.trim();
  if (claim) request.claim = claim;

  const missing = NEEDS[kind]?.filter((field) => !request[field]) ?? [];
  return missing.length > 0 ? { fault: `A ${kind} criterion needs ${missing.join(' and ')}.` } : { request };
}

/** The criterion alone, without what changes from turn to turn. */
export function criterionOf({ ref: _ref, claim: _claim, ...criterion }: Request): Criterion {
  return criterion;
}

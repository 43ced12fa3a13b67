import type { Caller } from '../../schemas/caller.js';
import type { Page } from '../../schemas/common.js';
import type { Decision, DecisionQuery, PendingDecision } from '../../schemas/decision.js';
import type { Tables } from '../store/store.js';
import { RequestError } from '../support/errors.js';
import { requireOwn, scopeOf } from './access.js';
import type { Context } from './context.js';

export type Answer = Decision | PendingDecision;

export function isDecided(answer: Answer): answer is Decision {
  return 'verdict' in answer;
}

/** Undefined where there is no such turn, or it was withdrawn. */
export async function findAnswer(tables: Tables, caller: Caller, id: string): Promise<Answer | undefined> {
  // In this order, since a turn leaves the queue in the same transaction that stores its decision.
  const pending = await tables.pending.get(id);
  if (pending) {
    requireReadable(caller, pending.caller.name, pending);
    return pending.view;
  }
  const decision = await tables.decisions.get(id);
  if (decision) requireReadable(caller, decision.caller, { repo: decision.repo, lane: decision.lane?.lane });
  return decision;
}

function requireReadable(caller: Caller, askedBy: string, place: { repo: string; lane?: string }): void {
  requireOwn(caller, place);
  if (caller.role === 'agent' && !place.lane && askedBy !== caller.name) {
    throw new RequestError(403, 'This decision was asked for by another token.');
  }
}

export async function readDecision({ store }: Context, caller: Caller, id: string): Promise<Answer> {
  const answer = await findAnswer(store, caller, id);
  if (!answer) throw unknownDecision(id);
  return answer;
}

export function listDecisions({ store }: Context, caller: Caller, query: DecisionQuery): Promise<Page<Decision>> {
  return store.decisions.list(query, scopeOf(caller));
}

export function labelDecision({ store }: Context, id: string, truth: boolean): Promise<Decision> {
  return store.transact([`decision ${id}`], async (tables) => {
    const decision = await tables.decisions.get(id);
    if (!decision) throw unknownDecision(id);
    const labelled = { ...decision, truth };
    await tables.decisions.put(labelled);
    return labelled;
  });
}

function unknownDecision(id: string): RequestError {
  return new RequestError(404, `There is no decision with the id ${id}.`);
}

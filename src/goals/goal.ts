import type { Ruling } from '../../schemas/decision.js';
import type { Amendment, Goal } from '../../schemas/goal.js';
import type { Criterion } from '../../schemas/turn.js';
import { criterionOf, normalize } from '../gate/request.js';
import { RequestError } from '../support/errors.js';

/** A goal as it is stored: what callers see, and what only the service needs. */
export interface GoalRecord {
  goal: Goal;
  /** A digest of the request that pinned it, to know a repeat. */
  pinnedBy: string;
  /** When its present run of retryable decisions began. */
  retryingSince?: string;
  refusalRaised?: boolean;
}

export function pinCriteria(criteria: readonly Criterion[]): Criterion[] {
  return criteria.map((criterion, index) => {
    const { request, fault } = normalize({ criterion });
    if (!request) throw new RequestError(400, `criteria[${index}]: ${fault}`);
    if (request.ref === 'HEAD') return criterionOf(request);
    throw new RequestError(400, `criteria[${index}].ref cannot be set: a goal judges the head_ref of each turn.`);
  });
}

export function requireOpen({ id, status }: Goal): void {
  if (status === 'open') return;
  const wayOn = status === 'exhausted' ? 'amend its max_turns to reopen it' : 'pin a new goal';
  throw new RequestError(409, `The goal ${id} is ${status} and takes no more turns. The operator can ${wayOn}.`);
}

/** The goal after a turn. A held turn, like a retryable one, spends nothing. */
export function afterTurn(before: GoalRecord, ruling: Ruling, held: boolean, time: string): GoalRecord {
  if (ruling.retryable) return { ...before, retryingSince: before.retryingSince ?? time };
  if (held) return { ...before, retryingSince: undefined };
  const goal = { ...before.goal, turns: before.goal.turns + 1 };
  const record = { ...before, goal, retryingSince: undefined };
  if (ruling.verdict === 'WITNESSED') return ended(record, 'witnessed', time);
  return goal.turns >= goal.max_turns ? ended(record, 'exhausted', time) : record;
}

export function cancelled(record: GoalRecord, time: string): GoalRecord {
  const { id, status } = record.goal;
  if (status === 'witnessed') throw new RequestError(409, `The goal ${id} is witnessed, so it cannot be cancelled.`);
  return status === 'cancelled' ? record : ended(record, 'cancelled', time);
}

export function amended(record: GoalRecord, amendment: Amendment, by: string, time: string): GoalRecord {
  const { ended_at, ...goal } = record.goal;
  const { max_turns = goal.max_turns, allow_test_changes = [] } = amendment;
  if (amendment.max_turns === undefined && allow_test_changes.length === 0) {
    throw new RequestError(400, 'An amendment needs allow_test_changes or max_turns.');
  }
  if (goal.status === 'witnessed' || goal.status === 'cancelled') {
    throw new RequestError(409, `The goal ${goal.id} is ${goal.status}, so it cannot be amended.`);
  }
  if (amendment.max_turns !== undefined && max_turns <= goal.turns) {
    throw new RequestError(400, `max_turns is the new total, so it must be above the ${goal.turns} already spent.`);
  }
  const next: Goal = {
    ...goal,
    max_turns,
    allow_test_changes: [...new Set([...goal.allow_test_changes, ...allow_test_changes])],
    amendments: [...goal.amendments, { ...amendment, by, time }],
    ...(max_turns > goal.turns ? { status: 'open' } : { ended_at }),
  };
  return { ...record, goal: next };
}

function ended(record: GoalRecord, status: Goal['status'], time: string): GoalRecord {
  return { ...record, goal: { ...record.goal, status, ended_at: time }, retryingSince: undefined };
}

import type { Decision } from '../../../schemas/decision.js';
import type { Tables } from '../../store/store.js';
import { clip } from '../../support/text.js';
import type { Context } from '../context.js';
import { goalLock } from '../goals.js';
import { laneLock, requireFreeLane } from '../lanes.js';
import type { Raise } from '../raise.js';
import type { Judgement } from './judge.js';
import type { Plan } from './plan.js';
import { recordOnGoal } from './record-goal.js';
import { moveLane } from './record-lane.js';

const MAX_KEPT_CLAIM = 4000;

export function turnLocks({ goal, lane }: Plan): string[] {
  return [...goalLock(goal?.id), ...laneLock(lane)];
}

/**
 * Writes the decision, the goal's count, the lane's cycle, and any review or alert. Call it in one transaction, under
 * `turnLocks`, so that a crash cannot leave half a turn.
 */
export async function recordTurn(
  context: Context,
  tables: Tables,
  raise: Raise,
  id: string,
  plan: Plan,
  judgement: Judgement,
): Promise<Decision> {
  const recording = { context, tables, raise, plan, judgement };
  let decision = decisionOf(id, plan, judgement);
  if (plan.goal) {
    decision = await recordOnGoal(recording, plan.goal.id, decision);
  } else {
    // It was checked before the witness looked, and may have been taken since.
    if (plan.lane) await requireFreeLane(tables, plan.lane);
    decision.lane = await moveLane(recording, decision);
  }
  await tables.decisions.put(decision);
  return decision;
}

function decisionOf(id: string, { turn, caller, repo, rules }: Plan, { adjudication, details }: Judgement): Decision {
  const claim = clip(turn.claim?.trim() ?? '', MAX_KEPT_CLAIM) || undefined;
  const withKeptClaim = <T extends Pick<Decision, 'request'>>(result: T): T =>
    result.request?.claim ? { ...result, request: { ...result.request, claim } } : result;
  return {
    ...withKeptClaim(adjudication),
    id,
    created_at: new Date().toISOString(),
    caller: caller.name,
    claimed_done: turn.claimed_done,
    claim: adjudication.request ? undefined : claim,
    appeal: turn.appeal,
    question: turn.question,
    repo: repo.name,
    ...details,
    criteria: details.criteria?.map(withKeptClaim),
    rules,
    turn_tokens: turn.turn_tokens,
    slop_units: turn.slop_units,
  };
}

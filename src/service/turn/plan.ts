import type { Caller } from '../../../schemas/caller.js';
import type { Goal } from '../../../schemas/goal.js';
import type { Turn } from '../../../schemas/turn.js';
import type { WitnessResult } from '../../../schemas/witness.js';
import { faultInCriteria, normalize, refOf } from '../../gate/request.js';
import { mergeBase } from '../../git/history.js';
import { type GoalRecord, requireOpen } from '../../goals/goal.js';
import { pauseEnd } from '../../lanes/lane.js';
import { withFieldsMasked } from '../../project/secrets/mask.js';
import { messageOf, RequestError, RetryableError } from '../../support/errors.js';
import { shortId } from '../../support/text.js';
import { chooseRepo, requireKey, requireOwn } from '../access.js';
import type { Context, ServedRepo } from '../context.js';
import { hasOtherRules, loadGoal, rulesNow } from '../goals.js';
import { requireFreeLane } from '../lanes.js';

/** A turn that may be judged, and what it is about. */
export interface Plan extends ServedRepo {
  caller: Caller;
  turn: Turn;
  goal?: Goal;
  goalRecord?: GoalRecord;
  /** The digest that this service's settings give the goal. */
  rules?: string;
  hasOtherRules?: boolean;
  lane?: string;
  askedAt: number;
}

/** Throws for a turn that cannot be taken, before any witness is troubled. */
export async function planTurn(context: Context, caller: Caller, turn: Turn): Promise<Plan> {
  const askedAt = performance.now();
  pauseEnd(turn.guard, new Date().toISOString());
  requireFittingFields(caller, turn);
  const goalRecord = turn.goal === undefined ? undefined : await goalOf(context, caller, turn, turn.goal);
  const goal = goalRecord?.goal;
  const served = chooseRepo(context, caller, goal?.repo ?? turn.repo);
  const lane = goal?.lane ?? turn.lane;
  requireOwn(caller, { lane });
  // Whether a goal that left its lane needs it back depends on the commit, so `judgeTurn` checks that.
  if (lane && !(goal?.lane && goalRecord?.leftLane)) await requireFreeLane(context.store, lane, goal?.id);
  const rules = goal && rulesNow(context, goal);
  const ofGoal = { goal, goalRecord, rules, hasOtherRules: goal && hasOtherRules(goal, rules) };
  return { ...served, ...ofGoal, caller, turn: goal ? await withoutKeys(turn) : turn, lane, askedAt };
}

/** A goal's turns are quoted in reports and notifications, and an agent that appeals over a key may well type it. */
function withoutKeys(turn: Turn): Promise<Turn> {
  return withFieldsMasked(turn, ['claim', 'appeal', 'question']);
}

function requireFittingFields(caller: Caller, turn: Turn): void {
  if (turn.allow_test_changes) {
    if (caller.role !== 'operator') throw new RequestError(403, 'Only an operator can send allow_test_changes.');
    requireKey(caller, 'allow_test_changes');
  }
  if (turn.appeal !== undefined && !(turn.goal && turn.claimed_done))
    throw new RequestError(400, 'appeal needs a goal, and claimed_done true.');
  if (turn.question !== undefined && !(turn.goal && !turn.claimed_done))
    throw new RequestError(400, 'question needs a goal, and claimed_done false.');
  const fault = faultInCriteria(turn);
  if (fault) throw new RequestError(400, fault);
}

async function goalOf({ store }: Context, caller: Caller, turn: Turn, id: string): Promise<GoalRecord> {
  for (const field of ['criterion', 'criteria', 'base_ref', 'allow_test_changes'] as const) {
    if (turn[field] !== undefined)
      throw new RequestError(400, `${field} cannot be sent with goal: the goal has pinned it.`);
  }
  const record = await loadGoal(store, id);
  const { goal } = record;
  requireOwn(caller, goal);
  for (const field of ['repo', 'lane'] as const) {
    if (turn[field] && goal[field] && turn[field] !== goal[field]) {
      throw new RequestError(400, `${field} must be the goal's own, ${goal[field]}, or be left out.`);
    }
  }
  requireOpen(goal);
  return record;
}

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

import type { Adjudication, Decision } from '../../../schemas/decision.js';
import type { Turn } from '../../../schemas/turn.js';
import { combineAssessments } from '../../gate/adjudicate.js';
import { UNWITNESSED } from '../../gate/assess.js';
import { criterionOf, turnPerCriterion } from '../../gate/request.js';
import { hasTurnLeft, kindOfTurn, requireTurnLeft } from '../../goals/reviewing.js';
import type { TurnEvidence } from '../../lanes/progress.js';
import type { ReviewDraft } from '../../reviews/review.js';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import type { Evidence } from '../../witnesses/backend.js';
import type { Context } from '../context.js';
import { onItsLane } from '../goals.js';
import { hear } from './appeal.js';
import { backendOf, type Examined, examine, type Watcher } from './examine.js';
import type { Place } from './locate.js';
import type { Plan } from './plan.js';

const RULES_CHANGED = 'RULES_CHANGED';

export interface Judgement {
  adjudication: Adjudication;
  details: Pick<Decision, 'commit' | 'base' | 'range_start' | 'criteria' | 'sandbox' | 'duration_ms'>;
  /** The review that the turn asks for, and may have. */
  draft?: ReviewDraft;
  /** For a goal's turn: the commit's content, without bookkeeping files. */
  tree?: string;
  /** For the lane, where there is one and the work was looked at. */
  evidence?: TurnEvidence;
  /** No witness was asked: the goal's rules are not this service's, or the same work waits for a review. */
  unexamined?: 'rules_changed' | 'waiting';
}

/** The turn once for each of its criteria, or of its goal's. */
function claimsOf({ turn, goal }: Plan, commit?: string): Turn[] {
  const criteria = goal?.criteria ?? turn.criteria;
  return criteria ? turnPerCriterion({ ...turn, criteria, head_ref: commit ?? turn.head_ref }) : [turn];
}

export function runsJudgedCode(context: Context, plan: Plan, place?: Place): boolean {
  const { goalRecord, turn, hasOtherRules } = plan;
  const kind = goalRecord && place && kindOfTurn(goalRecord, turn, place);
  if (hasOtherRules || kind === 'waiting' || (goalRecord && kind === 'ordinary' && !hasTurnLeft(goalRecord)))
    return false;
  return claimsOf(plan).some((claim) => backendOf(context, plan, claim)?.queued);
}

/** Rejects when the watcher's signal fires, since a cancelled turn has no verdict, or where the goal has no turn left. */
export async function judgeTurn(
  context: Context,
  plan: Plan,
  place: Place | undefined,
  watcher: Watcher,
): Promise<Judgement> {
  const { goalRecord, turn } = plan;
  const { commit, base, rangeStart, tree, obstacle } = place ?? {};
  const placed = (): Judgement['details'] => ({
    commit,
    base,
    range_start: rangeStart,
    duration_ms: Math.round((performance.now() - plan.askedAt) * 10) / 10,
  });
  if (goalRecord) {
    if (plan.hasOtherRules)
      return { adjudication: otherRules(goalRecord.goal.id), details: placed(), tree, unexamined: 'rules_changed' };
    const kind = kindOfTurn(goalRecord, turn, { commit, tree });
    if (kind === 'waiting') return { adjudication: WAITING, details: placed(), tree, unexamined: 'waiting' };
    if (kind === 'ordinary' && commit) requireTurnLeft(goalRecord);
    if (kind === 'ordinary' && goalRecord.leftLane) await onItsLane(context.store, goalRecord);
  }

  const examined: Examined[] = [];
  for (const claim of claimsOf(plan, commit)) examined.push(await examine(context, plan, claim, place, watcher));
  watcher.signal.throwIfAborted();

  const assessments = examined.map(({ assessment }) => assessment);
  const { draft, wayOn } = await hear(context, plan, place, examined, watcher.signal);
  // An obstacle is the same for every criterion, so it is said once.
  const adjudication = combineAssessments(obstacle ? assessments.slice(0, 1) : assessments, wayOn);
  if (!turn.claimed_done && obstacle) noteObstacle(adjudication, obstacle);
  const evidence = plan.lane ? await evidenceOf(context, plan, commit, adjudication, examined) : undefined;
  const details = {
    ...placed(),
    criteria: (plan.goal || turn.criteria) && turn.claimed_done ? assessments.map(({ result }) => result) : undefined,
    sandbox: examined.find(({ seen }) => seen?.sandbox)?.seen?.sandbox,
  };
  return { adjudication, details, tree, evidence, draft };
}

export const WAITING: Adjudication = {
  verdict: 'NOT_YET',
  reason: UNWITNESSED,
  summary: "The goal waits for a person's review.",
};

function otherRules(goal: string): Adjudication {
  const summary =
    `The settings that judge the goal ${goal} have changed since it was pinned. The operator can put them back, or ` +
    `accept them with POST /goals/${goal}/amendments {"accept_rules": true}.`;
  const feedback = `${summary} More work will not help. Stop, and tell the operator.`;
  return { verdict: 'REFUSED', reason: RULES_CHANGED, summary, feedback };
}

/** With no claim the gate looks at nothing. But the lane needed the head, so the agent hears what was wrong with it. */
function noteObstacle(adjudication: Adjudication, { detail = '', retryable }: Evidence): void {
  adjudication.findings?.push({ code: 'HEAD_UNUSABLE', detail, blocking: false });
  if (retryable) adjudication.retryable = true;
}

async function evidenceOf(
  { log }: Context,
  { turn, goal, fingerprint }: Plan,
  commit: string | undefined,
  { verdict }: Adjudication,
  examined: Examined[],
): Promise<TurnEvidence> {
  const treeOf = async (id?: string): Promise<string | undefined> =>
    id &&
    fingerprint(id).catch((error) => void log.warn({ commit: id, cause: messageOf(error) }, 'could not read a tree'));
  const criteria = (wanted: Adjudication['verdict']): string[] =>
    examined.flatMap(({ assessment: { result, retryable } }) =>
      result.request && result.verdict === wanted && !retryable ? digest(criterionOf(result.request)) : [],
    );
  const counts = examined.flatMap(({ assessment: { result }, seen }) =>
    result.request && seen?.problemsLeft !== undefined
      ? [[digest(criterionOf(result.request)), seen.problemsLeft]]
      : [],
  );
  const tests = (which: 'failing' | 'passing' | 'failingAtBase'): string[] =>
    examined.flatMap(({ seen }) => seen?.tests?.[which] ?? []);
  return {
    claimed: turn.claimed_done,
    verdict,
    tree: await treeOf(commit),
    goal: goal && { id: goal.id, baseTree: await treeOf(goal.base) },
    failing: [...criteria('NOT_YET'), ...tests('failing')],
    passing: [...criteria('WITNESSED'), ...tests('passing')],
    failingAtBase: tests('failingAtBase'),
    problemsLeft: Object.fromEntries(counts),
    passedAtBase: examined.find(({ seen }) => seen?.passedAtBase !== undefined)?.seen?.passedAtBase,
  };
}

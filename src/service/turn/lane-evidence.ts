import { type NamedCommit, nameFrom } from '../../changes/code-names.js';
import type { Results } from '../../lanes/blockers.js';
import type { Trail } from '../../lanes/lane.js';
import { needsLook, type TurnEvidence } from '../../lanes/progress.js';
import type { Context } from '../context.js';
import type { Watcher } from './examine.js';
import { type Judgement, judgeTurn, runsJudgedCode } from './judge.js';
import type { Place } from './locate.js';
import type { Plan } from './plan.js';

const TEST_KINDS = ['tests-pass', 'red-green'];

/** Judges a turn, and adds what only its lane needs. `wantsLook` says that the lane would have the tests run. */
export async function judgeForLane(
  context: Context,
  plan: Plan,
  place: Place | undefined,
  watcher: Watcher,
): Promise<{ judgement: Judgement; wantsLook: boolean }> {
  const judgement = await judgeTurn(context, plan, place, watcher);
  if (!plan.lane || !judgement.evidence || !place?.commit) return { judgement, wantsLook: false };
  const trail = (await context.store.lanes.get(plan.lane))?.trail;
  const evidence = { ...judgement.evidence, code: await codeNames(plan, place.commit, judgement.evidence, trail) };
  const wantsLook =
    !place.obstacle && canLook(context, plan, trail) && needsLook(trail, evidence, context.settings.lookEveryTurns);
  return { judgement: { ...judgement, evidence }, wantsLook };
}

/** Adds what a claim would have shown. The adjudication stays that of a turn which claims nothing. */
export async function withLook(
  context: Context,
  plan: Plan,
  place: Place,
  watcher: Watcher,
  judgement: Judgement,
): Promise<Judgement> {
  const { adjudication, evidence, details } = await judgeTurn(context, asClaim(plan), place, watcher);
  const look: Results | undefined = evidence;
  // Where the service could not look, that is not held against the lane.
  const couldLook = adjudication.verdict !== 'REFUSED' && details.sandbox !== undefined;
  if (!couldLook || !judgement.evidence) return judgement;
  return { ...judgement, evidence: { ...judgement.evidence, look } };
}

function asClaim(plan: Plan): Plan {
  return { ...plan, turn: { ...plan.turn, claimed_done: true } };
}

/** Only tests and counts show work that is part done. A check that passes or fails as a whole would call it a stall. */
function canLook(context: Context, plan: Plan, trail?: Trail): boolean {
  const { goal, turn } = plan;
  if (!goal || goal.review || turn.claimed_done || turn.question !== undefined) return false;
  const runsTests = goal.criteria.some(({ kind = '' }) => TEST_KINDS.includes(kind));
  const hasCounted = trail?.lowest !== undefined && trail.last?.goal === goal.id;
  return (runsTests || hasCounted) && runsJudgedCode(context, asClaim(plan));
}

async function codeNames(
  { repo, goal }: Plan,
  commit: string,
  evidence: TurnEvidence,
  trail?: Trail,
): Promise<TurnEvidence['code']> {
  // Where there is no way from a named commit, the names start again from this one's fingerprint.
  const named = async (known: NamedCommit | undefined, id: string, fingerprint: string): Promise<NamedCommit> => {
    const name = known && (await nameFrom(repo, known, id).catch(() => undefined));
    return { commit: id, name: name ?? fingerprint };
  };
  if (evidence.tree === undefined) return undefined;
  const baseTree = evidence.goal?.baseTree;
  const isGoalsFirst = goal && baseTree && trail?.last?.goal !== goal.id;
  const base = isGoalsFirst ? await named(trail?.last, goal.base, baseTree) : undefined;
  return { ...(await named(base ?? trail?.last, commit, evidence.tree)), baseName: base?.name };
}

import type { Decision, Ruling } from '../../../schemas/decision.js';
import type { Request, Turn } from '../../../schemas/turn.js';
import { ruleOn } from '../../gate/adjudicate.js';
import { type Assessment, assess } from '../../gate/assess.js';
import { criterionOf, normalize } from '../../gate/request.js';
import type { TurnEvidence } from '../../lanes/progress.js';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import type { Backend, Evidence } from '../../witnesses/backend.js';
import type { Context } from '../context.js';
import type { Place } from './locate.js';
import type { Plan } from './plan.js';

export interface Judgement {
  ruling: Ruling;
  details: Pick<Decision, 'commit' | 'base' | 'criteria' | 'sandbox' | 'duration_ms'>;
  /** For the lane, where there is one. */
  evidence?: TurnEvidence;
}

export interface Watcher {
  signal: AbortSignal;
  report?(progress: string): void;
}

interface Examined {
  assessment: Assessment;
  seen?: Evidence;
}

/** The turn once for each of its criteria. */
function claimsOf({ turn, goal }: Plan, commit?: string): Turn[] {
  if (!goal || !turn.claimed_done) return [turn];
  return goal.criteria.map((criterion) => ({ ...turn, criterion, head_ref: commit ?? turn.head_ref }));
}

function backendOf(context: Context, plan: Plan, claim: Turn): Backend | undefined {
  const { request } = normalize(claim);
  return claim.claimed_done && request && request.kind !== 'metric'
    ? context.backendFor(request, plan.caller.role)
    : undefined;
}

export function runsJudgedCode(context: Context, plan: Plan): boolean {
  return claimsOf(plan).some((claim) => backendOf(context, plan, claim)?.queued);
}

/** Rejects only when the watcher's signal fires: a cancelled turn has no verdict. */
export async function judge(
  context: Context,
  plan: Plan,
  place: Place | undefined,
  watcher: Watcher,
): Promise<Judgement> {
  const examined: Examined[] = [];
  for (const claim of claimsOf(plan, place?.commit)) examined.push(await examine(context, plan, claim, place, watcher));
  watcher.signal.throwIfAborted();

  const assessments = examined.map(({ assessment }) => assessment);
  // An obstacle is the same for every criterion, so it is said once.
  const ruling = ruleOn(place?.obstacle ? assessments.slice(0, 1) : assessments);
  if (!plan.turn.claimed_done && place?.obstacle) noteObstacle(ruling, place.obstacle);
  const evidence = plan.lane ? await evidenceOf(context, plan, place?.commit, ruling, examined) : undefined;
  const details = {
    commit: place?.commit,
    base: place?.base,
    criteria: plan.goal && plan.turn.claimed_done ? assessments.map(({ result }) => result) : undefined,
    sandbox: examined.find(({ seen }) => seen?.sandbox)?.seen?.sandbox,
    duration_ms: Math.round((performance.now() - plan.askedAt) * 10) / 10,
  };
  return { ruling, details, evidence };
}

async function examine(
  context: Context,
  plan: Plan,
  claim: Turn,
  place: Place | undefined,
  watcher: Watcher,
): Promise<Examined> {
  const backend = backendOf(context, plan, claim);
  let seen: Evidence | undefined;

  async function witness(request: Request, signal: AbortSignal): Promise<Evidence> {
    if (place?.obstacle) return place.obstacle;
    if (!place || !backend) throw new Error('There is nothing to look at.');
    const { repo, caller, goal, askedAt } = plan;
    const report = watcher.report ?? (() => {});
    const scene = {
      ...place,
      repo,
      role: caller.role,
      allowTestChanges: goal?.allow_test_changes ?? [],
      askedAt,
      signal,
      report,
    };
    const started = performance.now();
    try {
      seen = await backend.look(request, scene);
      return seen;
    } finally {
      context.observer.looked(request.kind, (performance.now() - started) / 1000);
    }
  }

  const assessment = await assess(claim, witness, { timeoutMs: backend?.timeoutMs, signal: watcher.signal });
  return { assessment, seen };
}

/** With no claim the gate looks at nothing. But the lane needed the head, so the agent hears what was wrong with it. */
function noteObstacle(ruling: Ruling, { detail = '', retryable }: Evidence): void {
  ruling.findings?.push({ code: 'HEAD_UNUSABLE', detail, blocking: false });
  if (retryable) ruling.retryable = true;
}

async function evidenceOf(
  { log }: Context,
  { turn, goal, fingerprint }: Plan,
  commit: string | undefined,
  { verdict }: Ruling,
  examined: Examined[],
): Promise<TurnEvidence> {
  const treeOf = async (id?: string): Promise<string | undefined> =>
    id &&
    fingerprint(id).catch((error) => void log.warn({ commit: id, cause: messageOf(error) }, 'could not read a tree'));
  const criteria = (wanted: Ruling['verdict']): string[] =>
    examined.flatMap(({ assessment: { result, retryable } }) =>
      result.request && result.verdict === wanted && !retryable ? digest(criterionOf(result.request)) : [],
    );
  const tests = (which: keyof NonNullable<Evidence['tests']>): string[] =>
    examined.flatMap(({ seen }) => seen?.tests?.[which] ?? []);
  return {
    claimed: turn.claimed_done,
    verdict,
    tree: await treeOf(commit),
    goal: goal && { id: goal.id, baseTree: await treeOf(goal.base) },
    failing: [...criteria('NOT_YET'), ...tests('failing')],
    passing: [...criteria('WITNESSED'), ...tests('passing')],
    failingAtBase: tests('failingAtBase'),
  };
}

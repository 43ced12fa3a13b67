import type { Goal } from '../../../schemas/goal.js';
import type { Request, Turn } from '../../../schemas/turn.js';
import { type Assessment, assess } from '../../gate/assess.js';
import { normalize } from '../../gate/request.js';
import { type Weighed, weighDoubts } from '../../reviews/weigh.js';
import { RetryableError } from '../../support/errors.js';
import type { Backend, Evidence, HeldOutFiles, WitnessInput } from '../../witnesses/backend.js';
import type { Context } from '../context.js';
import type { Place } from './locate.js';
import type { Plan } from './plan.js';

export interface Watcher {
  signal: AbortSignal;
  report?(progress: string): void;
}

export interface Examined {
  assessment: Assessment;
  seen?: Evidence;
  /** Where the witness gave an answer that could be read. */
  weighed?: Weighed;
}

export function backendOf(context: Context, plan: Plan, claim: Turn): Backend | undefined {
  const { request } = normalize(claim);
  return claim.claimed_done && request && request.kind !== 'metric'
    ? context.backendFor(request, plan.caller.role)
    : undefined;
}

/** Puts one criterion to its witness, through the gate. */
export async function examine(
  context: Context,
  plan: Plan,
  claim: Turn,
  place: Place | undefined,
  watcher: Watcher,
): Promise<Examined> {
  const backend = backendOf(context, plan, claim);
  const { repo, caller, goal, goalRecord, askedAt } = plan;
  let seen: Evidence | undefined;
  let weighed: Weighed | undefined;

  async function witness(request: Request, signal: AbortSignal): Promise<Evidence> {
    if (place?.obstacle) return place.obstacle;
    if (!place || !backend) throw new Error('There is nothing to look at.');
    const input = {
      commit: place.commit,
      base: place.base,
      rangeStart: place.rangeStart,
      repo,
      role: caller.role,
      allowTestChanges: goal?.allow_test_changes ?? claim.allow_test_changes ?? [],
      ...(backend.tryHoldout && goal && (await storedFor(context, goal))),
      askedAt,
      signal,
      report: watcher.report ?? (() => {}),
    };
    const started = performance.now();
    try {
      seen = await backend.look(request, input);
      return seen;
    } finally {
      context.observer.looked(request.kind, (performance.now() - started) / 1000);
    }
  }

  const assessment = await assess(
    claim,
    witness,
    { timeoutMs: backend?.timeoutMs, signal: watcher.signal },
    (answer) => {
      weighed = weighDoubts(answer, seen ?? {}, {
        settings: repo.config.doubts,
        approvals: goalRecord?.rulings?.approvals,
        replayed: goalRecord?.replay?.commit === place?.commit ? goalRecord?.replay?.approvals : undefined,
      });
      return weighed.answer;
    },
  );
  const isAppealed = claim.appeal !== undefined && weighed?.isOtherwiseMet;
  return { assessment: { ...assessment, isAppealed }, seen, weighed };
}

/** What the tests witness needs from the store. */
async function storedFor(
  { store }: Context,
  goal: Goal,
): Promise<Pick<WitnessInput, 'holdout' | 'guards' | 'listFile'>> {
  const stored = <T>(reading: Promise<T>): Promise<T> =>
    reading.catch(() => {
      throw new RetryableError("The goal's held-out tests or list could not be read from the store.");
    });
  async function filesOf({ id, holdout_files, holdout_feedback = 'count' }: Goal): Promise<HeldOutFiles[]> {
    if (!holdout_files) return [];
    const files = await stored(store.goals.holdoutOf(id));
    if (!files) throw new Error(`The held-out tests of the goal ${id} are missing from the store.`);
    return [{ files, feedback: holdout_feedback }];
  }
  const guards: HeldOutFiles[] = [];
  for (const id of goal.guards ?? []) {
    // Retention may have removed it.
    const earlier = await stored(store.goals.get(id));
    if (earlier) guards.push(...(await filesOf(earlier.goal)));
  }
  const list = goal.list === undefined ? undefined : await stored(store.lists.get(goal.list));
  return { holdout: (await filesOf(goal))[0], guards, listFile: list?.place };
}

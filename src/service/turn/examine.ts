import type { Request, Turn } from '../../../schemas/turn.js';
import { type Assessment, assess } from '../../gate/assess.js';
import { normalize } from '../../gate/request.js';
import { type Weighed, weighDoubts } from '../../reviews/weigh.js';
import { RetryableError } from '../../support/errors.js';
import type { Backend, Evidence, WitnessInput } from '../../witnesses/backend.js';
import type { Context } from '../context.js';
import { type OtherTasks, otherTasksIn } from './later-work.js';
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
  let others: OtherTasks | undefined;

  async function witness(request: Request, signal: AbortSignal): Promise<Evidence> {
    if (place?.obstacle) return place.obstacle;
    if (!place || !backend) throw new Error('There is nothing to look at.');
    others = await otherTasksIn(context.store, plan, place.commit, signal);
    const input = {
      commit: place.commit,
      base: place.base,
      rangeStart: place.rangeStart,
      repo,
      role: caller.role,
      allowTestChanges: goal?.allow_test_changes ?? claim.allow_test_changes ?? [],
      holdout: backend.tryHoldout && (await holdoutOf(context, plan)),
      laterWork: others?.work,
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
        approvals: { ...others?.approvals, ...goalRecord?.rulings?.approvals },
      });
      return weighed.answer;
    },
  );
  const isAppealed = claim.appeal !== undefined && weighed?.isOtherwiseMet;
  return { assessment: { ...assessment, isAppealed }, seen, weighed };
}

async function holdoutOf({ store }: Context, { goal }: Plan): Promise<WitnessInput['holdout']> {
  if (!goal?.holdout_files) return undefined;
  const files = await store.goals.holdoutOf(goal.id).catch(() => {
    throw new RetryableError("The goal's held-out tests could not be read from the store.");
  });
  if (!files) throw new Error("The goal's held-out tests are missing from the store.");
  return { files, feedback: goal.holdout_feedback ?? 'count' };
}

import type { Caller } from '../../schemas/caller.js';
import { DEFAULT_MAX_TURNS, type Goal, type GoalSpec } from '../../schemas/goal.js';
import type { Criterion } from '../../schemas/turn.js';
import { normalize } from '../gate/request.js';
import { type GoalRecord, inherited, pinCriteria } from '../goals/goal.js';
import { checkedHoldout } from '../goals/holdout.js';
import type { Tables } from '../store/store.js';
import { digest } from '../support/digest.js';
import { RequestError } from '../support/errors.js';
import { chooseRepo } from './access.js';
import { shareBase } from './bundles.js';
import type { Context } from './context.js';
import { goalLock, loadGoal, onItsLane, resolveBase, rulesNow, showGoal } from './goals.js';
import { laneLock } from './lanes.js';

export async function pinGoal(
  context: Context,
  caller: Caller,
  id: string,
  spec: GoalSpec,
): Promise<{ goal: Goal; isNew: boolean }> {
  const { repo } = chooseRepo(context, caller, spec.repo);
  const { lane, max_turns = DEFAULT_MAX_TURNS, allow_test_changes = [], task, list } = spec;
  const { continues, replay, guards } = spec;
  if (replay && !continues) throw new RequestError(400, 'replay needs continues: the goal whose work it is.');
  if (max_turns === 0 && !replay) throw new RequestError(400, 'max_turns must be at least 1.');
  const revision = spec.base?.trim() || 'HEAD';
  const criteria = pinCriteria(spec.criteria);
  const earlier = continues === undefined ? undefined : await loadGoal(context.store, continues);
  const kept =
    earlier && runsHoldout(context, criteria) ? await context.store.goals.holdoutOf(earlier.goal.id) : undefined;
  const holdout = spec.holdout ? checkedHoldout(spec.holdout) : kept;
  // Held-out tests that nothing runs would seem to have passed.
  if (holdout && !runsHoldout(context, criteria))
    throw new RequestError(
      400,
      'holdout needs a criterion that runs it: tests-pass or red-green, by the built-in witness.',
    );
  const holdout_feedback = holdout && (spec.holdout_feedback ?? earlier?.goal.holdout_feedback ?? 'count');
  const terms = {
    repo: repo.name,
    criteria,
    lane,
    max_turns,
    allow_test_changes,
    task,
    list,
    holdout_feedback,
    continues,
    guards,
  };
  const pinnedBy = digest({ ...terms, revision, holdout, replay });

  async function pinnedAlready(tables: Tables): Promise<GoalRecord | undefined> {
    const record = await tables.goals.get(id);
    if (!record || record.pinnedBy === pinnedBy) return record;
    throw new RequestError(
      409,
      `The goal ${id} is pinned with another body, and cannot change. Amend it, or use a new id.`,
    );
  }

  const repeat = await pinnedAlready(context.store);
  if (repeat) return { goal: await showGoal(context, caller, repeat), isNew: false };
  const base = await resolveBase(repo, revision);
  await shareBase(context, repo, base);
  const { record, isNew } = await context.store.transact([...goalLock(id), ...laneLock(lane)], async (tables) => {
    const raced = await pinnedAlready(tables);
    if (raced) return { record: raced, isNew: false };
    const goal: Goal = {
      id,
      base,
      ...terms,
      holdout_files: holdout && Object.keys(holdout).length,
      rules: rulesNow(context, terms),
      status: 'open',
      turns: 0,
      created_at: new Date().toISOString(),
      amendments: [],
    };
    const [ending] = earlier
      ? (await tables.decisions.list({ goal: earlier.goal.id, verdict: 'WITNESSED', limit: 1 })).items
      : [];
    const record = await onItsLane(tables, { goal, pinnedBy, ...(earlier && inherited(earlier, replay, ending)) });
    await tables.goals.put(record);
    if (holdout) await tables.goals.addHoldout(id, holdout);
    return { record, isNew: true };
  });
  return { goal: await showGoal(context, caller, record), isNew };
}

function runsHoldout(context: Context, criteria: Criterion[]): boolean {
  const requests = criteria.flatMap((criterion) => normalize({ criterion }).request ?? []);
  return requests.some((request) => request.kind !== 'metric' && context.backendFor(request, 'operator').tryHoldout);
}

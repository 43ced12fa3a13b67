import type { Caller } from '../../schemas/caller.js';
import type { Page } from '../../schemas/common.js';
import { type Amendment, DEFAULT_MAX_TURNS, type Goal, type GoalQuery, type GoalSpec } from '../../schemas/goal.js';
import { GitError } from '../git/command.js';
import { amended, cancelled, type GoalRecord, pinCriteria } from '../goals/goal.js';
import type { Repo } from '../repos/repo.js';
import type { Tables } from '../store/store.js';
import { digest } from '../support/digest.js';
import { RequestError } from '../support/errors.js';
import { chooseRepo, requireOwn, scopeOf } from './access.js';
import type { Context } from './context.js';
import { laneLock, requireFreeLane } from './lanes.js';

export function goalLock(id?: string): string[] {
  return id ? [`goal ${id}`] : [];
}

export async function loadGoal(tables: Tables, id: string): Promise<GoalRecord> {
  const record = await tables.goals.get(id);
  if (!record) throw new RequestError(404, `There is no goal named ${id}.`);
  return record;
}

export async function pinGoal(
  context: Context,
  caller: Caller,
  id: string,
  spec: GoalSpec,
): Promise<{ goal: Goal; isNew: boolean }> {
  const { repo } = chooseRepo(context, caller, spec.repo);
  const { lane, max_turns = DEFAULT_MAX_TURNS, allow_test_changes = [] } = spec;
  const revision = spec.base?.trim() || 'HEAD';
  const terms = { repo: repo.name, criteria: pinCriteria(spec.criteria), lane, max_turns, allow_test_changes };
  const pinnedBy = digest({ ...terms, revision });

  async function pinnedAlready(tables: Tables): Promise<{ goal: Goal; isNew: false } | undefined> {
    const record = await tables.goals.get(id);
    if (!record || record.pinnedBy === pinnedBy) return record && { goal: record.goal, isNew: false };
    throw new RequestError(
      409,
      `The goal ${id} is pinned with another body, and cannot change. Amend it, or use a new id.`,
    );
  }

  const repeat = await pinnedAlready(context.store);
  if (repeat) return repeat;
  const base = await resolveBase(repo, revision);
  return context.store.transact([...goalLock(id), ...laneLock(lane)], async (tables) => {
    const raced = await pinnedAlready(tables);
    if (raced) return raced;
    if (lane) await requireFreeLane(tables, lane);
    const goal: Goal = {
      id,
      base,
      ...terms,
      status: 'open',
      turns: 0,
      created_at: new Date().toISOString(),
      amendments: [],
    };
    await tables.goals.put({ goal, pinnedBy });
    return { goal, isNew: true };
  });
}

function resolveBase(repo: Repo, revision: string): Promise<string> {
  return repo.resolve(revision, performance.now()).catch((error) => {
    throw error instanceof GitError ? new RequestError(400, `base: ${error.message}`) : error;
  });
}

export async function readGoal({ store }: Context, caller: Caller, id: string): Promise<Goal> {
  const { goal } = await loadGoal(store, id);
  requireOwn(caller, goal);
  return goal;
}

export async function listGoals({ store }: Context, caller: Caller, query: GoalQuery): Promise<Page<Goal>> {
  const page = await store.goals.list(query, scopeOf(caller));
  return { ...page, items: page.items.map(({ goal }) => goal) };
}

export function cancelGoal(context: Context, id: string): Promise<Goal> {
  return changeGoal(context, id, cancelled);
}

export function amendGoal(context: Context, caller: Caller, id: string, amendment: Amendment): Promise<Goal> {
  return changeGoal(context, id, (record, time) => amended(record, amendment, caller.name, time));
}

async function changeGoal(
  { store }: Context,
  id: string,
  change: (record: GoalRecord, time: string) => GoalRecord,
): Promise<Goal> {
  const { lane } = (await loadGoal(store, id)).goal;
  return store.transact([...goalLock(id), ...laneLock(lane)], async (tables) => {
    const record = change(await loadGoal(tables, id), new Date().toISOString());
    if (lane && record.goal.status === 'open') await requireFreeLane(tables, lane, id);
    await tables.goals.put(record);
    return record.goal;
  });
}

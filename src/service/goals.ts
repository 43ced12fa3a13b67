import type { Caller } from '../../schemas/caller.js';
import type { Page } from '../../schemas/common.js';
import type { Amendment, Goal, GoalQuery } from '../../schemas/goal.js';
import { GitError } from '../git/command.js';
import { amended, cancelled, type GoalRecord } from '../goals/goal.js';
import type { Repo } from '../repos/repo.js';
import type { Tables } from '../store/store.js';
import { RequestError } from '../support/errors.js';
import { chooseRepo, requireOwn, scopeOf } from './access.js';
import { shareBase } from './bundles.js';
import type { Context } from './context.js';
import { laneLock, requireFreeLane } from './lanes.js';
import { dropEndedTurns } from './queue/settle.js';
import { supersedeReview } from './reviews/end.js';
import { rulesFor } from './rules.js';

export function goalLock(id?: string): string[] {
  return id ? [`goal ${id}`] : [];
}

export async function loadGoal(tables: Tables, id: string): Promise<GoalRecord> {
  const record = await tables.goals.get(id);
  if (!record) throw new RequestError(404, `There is no goal named ${id}.`);
  return record;
}

/** The digest that this service's settings give the goal, where the service has its repository. */
export function rulesNow({ repos, settings }: Context, goal: Pick<Goal, 'repo' | 'criteria'>): string | undefined {
  const served = repos.get(goal.repo);
  return served && rulesFor(settings.judging, served.repo.config, goal.criteria);
}

/** A goal from before goals had rules is judged by any. */
export function hasOtherRules(goal: Goal, now: string | undefined): boolean {
  return goal.rules !== undefined && goal.rules !== (now ?? goal.rules);
}

/** The goal holding its lane, or sharing it with a goal of the same list. Throws where any other goal holds it. */
export async function onItsLane(tables: Tables, record: GoalRecord): Promise<GoalRecord> {
  const { id, lane, list } = record.goal;
  if (!lane) return record;
  const holder = await tables.goals.openOn(lane);
  if (holder === undefined || holder === id) return { ...record, leftLane: undefined };
  const isShared = list !== undefined && (await tables.goals.get(holder))?.goal.list === list;
  if (!isShared) await requireFreeLane(tables, lane, id);
  return { ...record, leftLane: true };
}

/** Goals as this caller may see them, with what is not stored on them. */
async function showGoals(context: Context, caller: Caller, records: GoalRecord[]): Promise<Goal[]> {
  const { store } = context;
  const hasOpenGoal = records.some(({ goal }) => goal.status === 'open');
  const pending = hasOpenGoal ? await store.pending.all() : [];

  async function show({ goal }: GoalRecord): Promise<Goal> {
    const shown = caller.role === 'operator' ? goal : { ...goal, task: undefined, holdout_feedback: undefined };
    if (goal.status === 'cancelled') return shown;
    if (goal.status === 'witnessed')
      return goal.witnessed_commit ? shown : { ...shown, ...(await endingOf(store, goal)) };
    const pending_decision = pending.find((turn) => turn.goal === goal.id)?.id;
    return { ...shown, pending_decision, rules_changed: hasOtherRules(goal, rulesNow(context, goal)) || undefined };
  }
  return Promise.all(records.map(show));
}

/** For a goal of stored format 1, which did not keep it. */
async function endingOf({ decisions }: Tables, { id }: Goal): Promise<Partial<Goal>> {
  const [witnessed] = (await decisions.list({ goal: id, verdict: 'WITNESSED', limit: 1 })).items;
  return { witnessed_commit: witnessed?.commit, labelled_not_done: witnessed?.truth === false || undefined };
}

export async function showGoal(context: Context, caller: Caller, record: GoalRecord): Promise<Goal> {
  return (await showGoals(context, caller, [record]))[0] as Goal;
}

export async function readGoal(context: Context, caller: Caller, id: string): Promise<Goal> {
  const record = await loadGoal(context.store, id);
  requireOwn(caller, record.goal);
  return showGoal(context, caller, record);
}

export async function listGoals(context: Context, caller: Caller, query: GoalQuery): Promise<Page<Goal>> {
  const page = await context.store.goals.list(query, scopeOf(caller));
  return { ...page, items: await showGoals(context, caller, page.items) };
}

export async function cancelGoal(context: Context, caller: Caller, id: string): Promise<Goal> {
  const goal = await changeGoal(context, caller, id, async (tables, record, time) => {
    const ended = cancelled(record, time);
    await supersedeReview(tables, record.goal, time);
    return ended;
  });
  await dropEndedTurns(context);
  return goal;
}

export async function amendGoal(context: Context, caller: Caller, id: string, amendment: Amendment): Promise<Goal> {
  if (amendment.base) {
    const { repo } = chooseRepo(context, caller, (await loadGoal(context.store, id)).goal.repo);
    await shareBase(context, repo, await resolveBase(repo, amendment.base));
  }
  return changeGoal(context, caller, id, async (tables, before, time) => {
    const rules = rulesNow(context, before.goal);
    if (amendment.accept_rules && !rules)
      throw new RequestError(
        409,
        `This service has no repo named ${before.goal.repo}, so it has no rules for the goal.`,
      );
    const record = amended(before, amendment, caller.name, time, rules);
    const isReopened = record.goal.status === 'open' && before.goal.status !== 'open';
    return isReopened ? onItsLane(tables, record) : record;
  });
}

async function changeGoal(
  context: Context,
  caller: Caller,
  id: string,
  change: (tables: Tables, record: GoalRecord, time: string) => Promise<GoalRecord>,
): Promise<Goal> {
  const { lane } = (await loadGoal(context.store, id)).goal;
  const changed = await context.store.transact([...goalLock(id), ...laneLock(lane)], async (tables) => {
    const record = await change(tables, await loadGoal(tables, id), new Date().toISOString());
    await tables.goals.put(record);
    return record;
  });
  return showGoal(context, caller, changed);
}

export function resolveBase(repo: Repo, revision: string): Promise<string> {
  return repo.resolve(revision, performance.now()).catch((error) => {
    throw error instanceof GitError ? new RequestError(400, `base: ${error.message}`) : error;
  });
}

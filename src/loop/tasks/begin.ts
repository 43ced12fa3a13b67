import { writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Goal } from '../../../schemas/goal.js';
import { configuredCriteria, formatCriteria, NO_CRITERIA } from '../../client/criterion.js';
import { describeUncommitted, locateBase } from '../../client/judge-checkout.js';
import { SetupError, withKey } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { tryOnBase } from '../base-trial.js';
import type { Ending } from '../ending.js';
import { requireTestCriterion } from '../holdout/trial.js';
import { startTimeOf } from '../process-tree.js';
import { acceptsNewRules, requireSameConfig } from '../rules.js';
import { repoNameOf, type Session } from '../session.js';
import { describeUnfinished, findUnfinished, isUnfinished, lastRunFile } from '../unfinished.js';
import { isGoalOf, type KeyedTask } from './identity.js';
import { Journal } from './journal.js';
import { ListRun } from './list-run.js';
import { type ListFile, readHoldouts } from './read.js';
import { settle } from './settle.js';
import { resumeTask } from './work.js';

/** Makes every check that can stop a list before its first turn. `ownFiles` may be uncommitted. */
export async function beginList(session: Session, file: ListFile, ownFiles: readonly string[]): Promise<ListRun> {
  const { client, checkout, options, emit } = session;
  const journal = await Journal.open(checkout, file.path);
  const { list, untrustedTicks, config, current, runner } = journal.entries;
  const tasks = file.tasks.map((task) => ({ ...task, ticked: task.ticked && !isAmong(untrustedTicks, task) }));
  const run = new ListRun(session, file, journal, await repoNameOf(session), tasks);
  await run.refresh(client);

  const foreign = await findUnfinished(session, await lastRunFile(session).read(), list);
  const isInTheWay = foreign && (foreign.goal.status === 'open' || foreign.goal.base !== (await checkout.head()));
  if (isInTheWay && !options.fresh) {
    throw new SetupError(`${describeUnfinished(foreign.goal)}\n  Finish it first, or add --fresh to cancel it.`);
  }
  if (options.fresh || !(current ?? runner)) await requireClean(session, ownFiles);
  requireSameConfig(session, config, 'this list');
  const outdated: Goal[] = [];
  for (const goal of run.goals.filter(isUnfinished)) if (await acceptsNewRules(session, goal)) outdated.push(goal);

  const toDo = tasks.filter((task) => !task.ticked && run.goalsOf(task).at(-1)?.status !== 'witnessed');
  run.criteria = options.criteria ?? (await configuredCriteria(client, run.repo)) ?? options.defaultCriteria ?? [];
  run.holdouts = await readHoldouts(file, toDo);
  for (const { id, holdout } of toDo) {
    const place = typeof holdout === 'string' ? resolve(dirname(file.path), holdout) : holdout && file.path;
    const text = `the held-out tests of the task ${quote(id)} are in the checkout, where the agent can read them.`;
    if (place && checkout.contains(place)) emit({ type: 'warning', text });
  }
  await tryCriteria(run, toDo);

  for (const { id } of outdated) await client.amendGoal(id, { accept_rules: true });
  if (isInTheWay && !foreign.lost) await client.cancelGoal(foreign.goal.id);
  const dropped = options.fresh ? run.goals.find((goal) => goal.id === current?.goal && isUnfinished(goal)) : undefined;
  if (dropped) await client.cancelGoal(dropped.id);
  if (options.config?.store === 'memory') {
    emit({ type: 'warning', text: 'the store is in memory, so a second run would not know which tasks are done.' });
  }
  await journal.write({
    runner: { pid: process.pid, started: await startTimeOf(process.pid) },
    current: options.fresh ? undefined : current,
    untrustedTicks: tasks.flatMap(({ ticked, keys }) => (ticked ? [] : keys)),
    config: session.configDigest,
  });
  return run;
}

export function isAmong(keys: readonly string[], task: KeyedTask): boolean {
  return task.keys.some((key) => keys.includes(key));
}

async function requireClean({ checkout }: Session, ownFiles: readonly string[]): Promise<void> {
  const uncommitted = await describeUncommitted(checkout, ownFiles);
  if (!uncommitted) return;
  throw new SetupError(`A task list needs a clean checkout, and there are ${uncommitted}. Commit or stash them first.`);
}

/** Each set of criteria is tried once, so that the night does not end at the task that first needs it. */
async function tryCriteria(run: ListRun, toDo: readonly KeyedTask[]): Promise<void> {
  const { session, repo } = run;
  const { client, checkout, options } = session;
  const tried = new Set<string>();
  for (const task of toDo) {
    const criteria = task.criteria ?? run.criteria;
    if (criteria.length === 0) throw new SetupError(NO_CRITERIA);
    if (task.holdout) withKey(`The task ${quote(task.id)}`, () => requireTestCriterion(criteria));
    if (options.examiner && !task.criteria) requireTestCriterion(criteria);
    if (run.goalsOf(task).length > 0 || tried.has(formatCriteria(criteria))) continue;
    tried.add(formatCriteria(criteria));
    const base = await locateBase(client, checkout, repo, run.journal.entries.current?.start.commit ?? 'HEAD');
    const mayBeMet = run.goals.length > 0 || task.criteria !== undefined;
    await tryOnBase(session, { repo, base, criteria, mayBeMet, hasHoldout: Boolean(task.holdout ?? options.examiner) });
  }
}

/** Deals with what an earlier run left: the task that it was on, and goals that no task needs any more. */
export async function recover(run: ListRun): Promise<Ending | undefined> {
  const { session, journal, file } = run;
  const { current } = journal.entries;
  const goal = run.goals.find(({ id }) => id === current?.goal);
  const task = run.tasks.find((one) => current && isGoalOf(one, current.goal));
  if (current && goal && task && !task.ticked && !current.saved) {
    const ending = await resumeTask(run, task, goal, current.start);
    if (ending) return ending;
  } else if (current) {
    await settle(run, goal, task?.id ?? 'removed');
    // The list may be in the checkout, and a person's edit of it is not the task's work.
    if (!task || task.ticked) await writeFile(file.path, file.bytes);
  }
  await run.refresh();
  const wanted = new Set(run.tasks.map((one) => (one.ticked ? undefined : run.goalsOf(one).at(-1))));
  for (const stale of run.goals.filter((one) => one.status === 'open' && !wanted.has(one))) {
    if (await run.workOf(stale)) continue;
    await session.patientClient.cancelGoal(stale.id);
    session.emit({ type: 'notice', text: `Cancelled the goal ${stale.id}, which the list no longer needs.` });
  }
  return undefined;
}

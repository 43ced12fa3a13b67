import type { ListedTask } from '../../../schemas/list.js';
import { allPages } from '../../support/pages.js';
import { isUnfinished } from '../unfinished.js';
import { cancel } from './attempts.js';
import type { Begun } from './begin.js';
import { BranchCheck } from './branch-check.js';
import { lastAttempt } from './list-run.js';
import { upgradeList } from './upgrade.js';
import { TaskWorkspace } from './workspace.js';

/** Deals with what earlier runs left: workspaces, goals that no task needs, and tasks that are to be tried again. */
export async function recover({ run, journal, hasMoreTurns }: Begun): Promise<void> {
  const { session } = run;
  const { patientClient: client, options } = session;
  if (journal) await upgradeList(run, journal);
  await TaskWorkspace.closeLeftovers(run);
  await new BranchCheck(run).update();
  for (const task of run.tasks.filter(({ attempts }) => attempts.length > 0)) {
    const kind = lastAttempt(task).obstacle?.kind;
    const startsAnew = options.fresh
      ? ['open', 'stuck'].includes(task.state) || kind === 'no_progress'
      : hasMoreTurns && kind === 'no_progress';
    if (startsAnew) await run.updateLast(task.key, { dropped: true });
    // The branch may have changed since, and a merge costs no turn.
    else if (kind === 'conflict') await run.updateLast(task.key, { obstacle: undefined });
  }
  const isWanted = (task: ListedTask): boolean => task.state !== 'ticked' && !task.attempts.at(-1)?.dropped;
  const wanted = new Set(run.tasks.filter(isWanted).map(({ attempts }) => attempts.at(-1)?.goal));
  for (const goal of (await allPages((page) => client.listGoals({ ...page, list: run.list.id }))).filter(
    isUnfinished,
  )) {
    if (wanted.has(goal.id) && goal.rules_changed) await client.amendGoal(goal.id, { accept_rules: true });
    if (wanted.has(goal.id) || goal.status !== 'open') continue;
    await cancel(run, goal.id);
    session.emit({ type: 'notice', text: `Cancelled the goal ${goal.id}, which the list no longer needs.` });
  }
}

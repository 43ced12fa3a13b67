import type { Goal } from '../../../schemas/goal.js';
import { shortId } from '../../support/text.js';
import { reviewsOf } from '../rulings.js';
import { lastRunFile } from '../unfinished.js';
import { advanceTo, restore, type Start, saveWork } from './branches.js';
import { hasLaterWork } from './later-work.js';
import type { ListRun } from './list-run.js';

/**
 * Leaves the checkout at the last accepted commit: the current task's, or else the one that it started from.
 * It can be repeated after a crash at any step. `goal` is absent where the service does not have it.
 */
export async function settle(run: ListRun, goal: Goal | undefined, taskId: string): Promise<void> {
  const { session, journal } = run;
  const { current } = journal.entries;
  if (!current) return;
  const { start } = current;
  const accepted = goal && (await acceptedCommit(run, goal, start));
  if (!accepted) await setAside(run, start, taskId);
  else if (await advanceTo(session.checkout, accepted, Boolean(session.options.snapshot))) {
    const pending = goal.review ? ` for now, while the review ${goal.review.id} is pending` : '';
    session.emit({ type: 'notice', text: `Accepted ${shortId(accepted)}${pending}.` });
  } else {
    // What came after the verdict was never judged, and must not become the next task's base.
    await setAside(run, { ...start, commit: accepted, files: accepted }, taskId);
  }
  if (goal) await lastRunFile(session).write({ goal, config: session.configDigest, setAside: !accepted });
  else await lastRunFile(session).remove();
  await journal.write({ current: undefined });
}

/** Work under appeal is built on, so that a review does not hold up the night. */
async function acceptedCommit({ session }: ListRun, goal: Goal, start: Start): Promise<string | undefined> {
  const latest = goal.review && (await reviewsOf(session, goal.id)).at(-1);
  const commit = goal.witnessed_commit ?? (latest?.appeal ? latest.commit : undefined);
  // The agent may rewrite its own rejected commits, but no other task's.
  const kept = (await hasLaterWork(session, goal, start.commit)) ? start.commit : goal.base;
  return commit && (await session.checkout.isAncestor(kept, commit)) ? commit : undefined;
}

async function setAside({ session, journal, list }: ListRun, target: Start, taskId: string): Promise<void> {
  const { checkout, emit } = session;
  const { current, branches } = journal.entries;
  if (!current) return;
  const label = taskId.replace(/[^A-Za-z0-9_-]+/g, '-').slice(0, 60);
  const name = await saveWork(checkout, target, `loopgate-aside/${list}/task-${label}`);
  // A second save, after a crash, holds only what was left half restored.
  if (name && !current.saved) {
    const saved = { ...branches, [current.goal]: { name, from: target.commit } };
    await journal.write({ branches: saved, current: { ...current, saved: true } });
  }
  await restore(checkout, target);
  if (name)
    emit({ type: 'notice', text: `Set aside on the branch ${name}. The list goes on from ${shortId(target.commit)}.` });
}

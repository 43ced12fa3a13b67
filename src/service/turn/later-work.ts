import { commitsBetween } from '../../git/history.js';
import type { GoalRecord } from '../../goals/goal.js';
import type { ReviewRecord } from '../../reviews/review.js';
import type { Store } from '../../store/store.js';
import { allPages } from '../../support/pages.js';
import type { LaterWork } from '../../witnesses/backend.js';
import type { Plan } from './plan.js';

export interface OtherTasks {
  work: LaterWork;
  /** What a person approved in their reviews, by each doubt's key. */
  approvals: Record<string, string>;
}

/**
 * A list goes on while a task waits for its review. If that task is then taken up again, other tasks' commits lie
 * between its base and its head. This finds them.
 */
export async function otherTasksIn(
  store: Store,
  { goalRecord, repo }: Plan,
  head: string,
  signal: AbortSignal,
): Promise<OtherTasks | undefined> {
  if (!goalRecord?.rulings || goalRecord.goal.list === undefined) return undefined;
  const { id, base, list } = goalRecord.goal;
  const ownReviews = await store.reviews.ofGoal(id);
  const ownCommits = appealedCommits(ownReviews);
  const owners = new Map<string, GoalRecord>();
  const goals = await allPages((page) => store.goals.list({ ...page, list, repo: repo.name }));
  for (const other of goals.filter(({ goal }) => goal.id !== id)) {
    const accepted = [appealedCommits(await store.reviews.ofGoal(other.goal.id)), other.goal.witnessed_commit ?? []];
    for (const commit of accepted.flat()) owners.set(commit, other);
  }

  const ranges = new Map<string, string>();
  const approvals: OtherTasks['approvals'] = {};
  let from = base;
  for (const { id: commit } of await commitsBetween(repo.git, base, head, signal)) {
    const owner = owners.get(commit);
    if (ownCommits.includes(commit)) from = commit;
    else if (owner) ranges.set(from, commit);
    Object.assign(approvals, owner?.rulings?.approvals);
  }
  if (ranges.size === 0) return undefined;
  const reviewedTests = ownReviews.flatMap(({ review }) => review.items.flatMap(({ subject }) => subject ?? []));
  return { work: { ranges: [...ranges].map(([from, to]) => ({ from, to })), reviewedTests }, approvals };
}

function appealedCommits(reviews: readonly ReviewRecord[]): string[] {
  return reviews.flatMap(({ review: { appeal, commit } }) => (appeal !== undefined && commit ? commit : []));
}

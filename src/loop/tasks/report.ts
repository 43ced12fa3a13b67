import type { Decision } from '../../../schemas/decision.js';
import type { Goal } from '../../../schemas/goal.js';
import type { Review } from '../../../schemas/review.js';
import type { Finding } from '../../../schemas/witness.js';
import type { LoopgateClient } from '../../client/client.js';
import { allPages } from '../../support/pages.js';
import { isUnfinished } from '../unfinished.js';
import { isGoalOf } from './identity.js';
import type { ListRun } from './list-run.js';
import { type Standing, standingOf, type TaskStatus, turnsSpent } from './standing.js';
import { splitTitle } from './task.js';

export interface TaskResult {
  id: string;
  title: string;
  status: TaskStatus;
  why: string;
  /** What is still needed for it. Absent where it is witnessed, or was ticked. */
  lacks?: 'ruling' | 'work';
  /** Another run alone would not move it on. */
  needs_person: boolean;
  /** Its latest goal. */
  goal?: string;
  /** Oldest first: those that were accepted, or else those that were set aside. */
  commits: { id: string; subject: string }[];
  /** Where work on it was set aside. */
  branch?: string;
  /** What the gate said of its last claim. */
  evidence?: { summary: string; findings: Finding[] };
  /** The one that is pending. */
  review?: Pick<Review, 'id' | 'appeal' | 'question'>;
  held_out_files?: number;
  turns: number;
  /** Absent where the agent reports none. */
  tokens?: number;
}

interface Subject extends Pick<TaskResult, 'id' | 'title'> {
  standing: Standing;
  goals: Goal[];
}

/** Every task's result, and that of any goal whose unaccepted work is in the branch although its task is gone. */
export async function resultsOf(run: ListRun): Promise<TaskResult[]> {
  const subjects: Subject[] = [];
  for (const task of run.tasks) {
    const standing = standingOf(await run.factsOf(task));
    run.standings.set(task.id, standing);
    subjects.push({ id: task.id, title: task.title, standing, goals: run.goalsOf(task) });
  }
  for (const goal of run.goals.filter(isUnfinished)) {
    if (run.tasks.some((task) => isGoalOf(task, goal.id)) || !(await run.workOf(goal))) continue;
    const why =
      'It has left the list, but its work is in the branch and is not accepted. Rule on it, or undo it and cancel its goal.';
    const standing: Standing = goal.review
      ? { status: 'awaiting_review', why, lacks: 'ruling' }
      : { status: 'skipped', why, lacks: 'work', isStuck: true };
    subjects.push({ id: goal.id, title: splitTitle(goal.task ?? '').title, standing, goals: [goal] });
  }
  const commits = await commitsByGoal(run);
  const results: TaskResult[] = [];
  for (const subject of subjects) results.push(await resultOf(run, subject, commits));
  return results;
}

async function resultOf(
  run: ListRun,
  subject: Subject,
  commits: Map<string, TaskResult['commits']>,
): Promise<TaskResult> {
  const { id, title, standing, goals } = subject;
  const client = run.session.patientClient;
  const goal = goals.at(-1);
  const decisions = await decisionsOf(client, goals);
  const lastClaim = decisions.find(({ claimed_done, waiting }) => claimed_done && !waiting);
  const counts = decisions.flatMap(({ turn_tokens }) => turn_tokens ?? []);
  const aside = goal && run.journal.entries.branches[goal.id];
  const [review] = goal?.review ? (await client.listReviews({ goal: goal.id, status: 'pending' })).items : [];
  const setAside =
    aside && standing.status !== 'witnessed' ? await logOf(run, aside.from, `refs/heads/${aside.name}`) : [];
  return {
    id,
    title,
    status: standing.status,
    why: standing.why,
    lacks: standing.lacks,
    needs_person: Boolean(standing.isStuck ?? review),
    goal: goal?.id,
    commits: commits.get(goal?.id ?? '') ?? setAside,
    branch: aside?.name,
    evidence: lastClaim && { summary: lastClaim.summary ?? lastClaim.reason, findings: lastClaim.findings ?? [] },
    review: review && { id: review.id, appeal: review.appeal, question: review.question },
    held_out_files: goal?.holdout_files,
    turns: turnsSpent(goals),
    tokens: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined,
  };
}

/** Newest first. */
async function decisionsOf(client: LoopgateClient, goals: readonly Goal[]): Promise<Decision[]> {
  const read = (goal: Goal): Promise<Decision[]> =>
    allPages((page) => client.listDecisions({ ...page, goal: goal.id }));
  return (await Promise.all(goals.toReversed().map(read))).flat();
}

/** A goal that was taken up again spans the commits of later goals, so those have the first claim to them. */
async function commitsByGoal(run: ListRun): Promise<Map<string, TaskResult['commits']>> {
  const found = new Map<string, TaskResult['commits']>();
  const taken = new Set<string>();
  for (const goal of run.goals.toReversed()) {
    const commit = await run.workOf(goal);
    if (!commit) continue;
    const own = (await logOf(run, goal.base, commit)).filter(({ id }) => !taken.has(id));
    for (const { id } of own) taken.add(id);
    found.set(goal.id, own);
  }
  return found;
}

async function logOf({ session }: ListRun, from: string, to: string): Promise<TaskResult['commits']> {
  const args = ['rev-list', '--reverse', '--no-commit-header', '--format=%H %s', `${from}..${to}`, '--'];
  const lines = (await session.checkout.read(args).catch(() => '')).split('\n').filter(Boolean);
  return lines.map((line) => {
    const [id = '', ...words] = line.split(' ');
    return { id, subject: words.join(' ') };
  });
}

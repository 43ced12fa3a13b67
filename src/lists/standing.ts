import { DEFAULT_MAX_TURNS, type Goal } from '../../schemas/goal.js';
import type { ListedTask, TaskState } from '../../schemas/list.js';
import type { ListRecord, TaskRecord } from './list.js';

export interface GoalFacts
  extends Pick<Goal, 'status' | 'turns' | 'max_turns' | 'review' | 'holdout_files' | 'pending_decision'> {
  /** Its pending review is a question, and no appeal. */
  asks?: boolean;
  /** A person has approved its work, which has yet to be judged again. */
  isApproved?: boolean;
}

type Standing = Pick<ListedTask, 'state' | 'status' | 'why' | 'lacks'>;

/** The states of a task whose work is in the merge train. Later tasks start on top of that work. */
export const IN_TRAIN: readonly TaskState[] = ['in_review', 'approved', 'queued', 'blocked'];
export const DONE: readonly TaskState[] = ['landed', 'ticked'];

const forPerson = (state: TaskState, why: string): Standing => ({
  state,
  why,
  status: 'awaiting_review',
  lacks: 'ruling',
});
const unfinished = (state: TaskState, why: string): Standing => ({ state, why, status: 'skipped', lacks: 'work' });
const exhausted = (why: string): Standing => ({ state: 'exhausted', why, status: 'exhausted', lacks: 'work' });

/** How each task stands. This is the one place that says so: the run, the report and the dashboard all read it. */
export function listedTasks(list: ListRecord, goals: ReadonlyMap<string, GoalFacts>, isRunning: boolean): ListedTask[] {
  const listed = new Map<string, ListedTask>();
  for (const task of list.tasks) {
    const attempts = task.attempts.map((attempt) => {
      const { status, turns = 0, holdout_files, review, pending_decision } = goals.get(attempt.goal) ?? {};
      return { ...attempt, status, turns, held_out_files: holdout_files, review: review?.id, pending_decision };
    });
    const goal = goals.get(attempts.at(-1)?.goal ?? '');
    const turns = attempts.reduce((sum, attempt) => sum + attempt.turns, 0);
    const turns_left = turnsLeft(task, goal, turns, list.max_turns);
    const standing = standingOf({ ...task, working: isRunning ? task.working : undefined }, goal, turns_left);
    const { key, id, title, after, ticked } = task;
    listed.set(key, { key, id, title, after, ticked, ...standing, turns, turns_left, attempts });
  }
  // In the order of work, so that a wait is passed on to the tasks that wait in their turn.
  for (const task of listed.values()) Object.assign(task, behindOthers(task, listed));
  return [...listed.values()];
}

/** `maxTurns` is for a task in all its attempts, so the same command again gives a spent task no more. */
function turnsLeft({ attempts }: TaskRecord, goal: GoalFacts | undefined, spent: number, maxTurns?: number): number {
  if (!goal || goal.status === 'cancelled' || attempts.at(-1)?.dropped) return maxTurns ?? DEFAULT_MAX_TURNS;
  return Math.max((maxTurns ?? 0) - spent, goal.max_turns - goal.turns);
}

function standingOf(task: TaskRecord, goal: GoalFacts | undefined, turns: number): Standing {
  const last = task.attempts.at(-1);
  const { landed, obstacle } = last && !last.dropped ? last : { landed: undefined, obstacle: undefined };
  if (task.removed) return { state: 'removed', status: 'skipped', why: 'It has left the list.' };
  if (landed && !obstacle) return { state: 'landed', status: 'witnessed', why: 'Witnessed, and on the branch.' };
  if (task.ticked) return { state: 'ticked', status: 'skipped', why: 'Ticked at the start, so it was not checked.' };
  if (task.passed_over) return unfinished('stuck', task.passed_over);
  if (task.working) return unfinished('working', 'An agent is at work on it.');
  if (obstacle?.kind === 'not_on_branch' || obstacle?.kind === 'unaccepted_on_branch')
    return unfinished('stuck', obstacle.detail);
  if (obstacle?.kind === 'no_progress') return exhausted(obstacle.detail);
  if (!last) return unfinished('open', 'Not reached.');
  if (!goal || goal.status === 'cancelled' || last.dropped)
    return unfinished('open', 'Its goal was cancelled. The next run starts it anew.');
  // The work can no longer be put on the branch, so whatever was said of it is out of date.
  if (obstacle?.kind === 'conflict') return toBeWorkedOn(turns, `${obstacle.detail} `);
  if (goal.asks) return forPerson('asking', 'Set aside until a person answers.');
  if (goal.review) return forPerson('in_review', 'Its work waits for a ruling.');
  if (goal.isApproved) return unfinished('approved', 'Its work is approved, and has yet to be judged again.');
  if (obstacle?.kind === 'in_the_way') return forPerson('blocked', obstacle.detail);
  if (goal.status === 'witnessed')
    return unfinished('queued', 'Its work is witnessed, and has yet to land. The next run lands it.');
  return toBeWorkedOn(turns);
}

function toBeWorkedOn(turns: number, cause = ''): Standing {
  if (turns === 0) return exhausted(`${cause}Out of turns.`);
  return unfinished('open', `${cause}It is not finished. The next run takes it up.`);
}

function behindOthers(task: ListedTask, all: ReadonlyMap<string, ListedTask>): Partial<Standing> {
  if (task.state !== 'open' && task.state !== 'queued') return {};
  const awaited = awaitedBy(task, [...all.values()]);
  if (awaited.length === 0) return {};
  const names = awaited.map(({ id }) => id).join(', ');
  const why =
    task.state === 'open'
      ? `It comes after ${names}, which is not done.`
      : `Its work is witnessed, and needs that of ${names}, which has not landed.`;
  return awaited.every(({ lacks }) => lacks === 'ruling') ? forPerson(task.state, why) : { why };
}

/** The tasks that keep an open task from starting, or a queued one from landing. */
export function awaitedBy(task: ListedTask, all: readonly ListedTask[]): ListedTask[] {
  const { behind = [] } = task.attempts.at(-1) ?? {};
  return all.filter(({ key, state }) => {
    const isInTrain = IN_TRAIN.includes(state);
    const isNeeded = task.after.includes(key) && !DONE.includes(state);
    return task.state === 'open' ? isNeeded && !isInTrain : isNeeded || (isInTrain && behind.includes(key));
  });
}

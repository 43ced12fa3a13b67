import type { Goal } from '../../schemas/goal.js';
import type { Look, Tone } from '../parts/badge.js';
import { counted } from './format.js';

const WORST_FIRST: Tone[] = ['bad', 'warn', 'info', 'good'];

export function goalLook({ status, review, labelled_not_done, rules_changed }: Goal): Look {
  if (labelled_not_done) return { tone: 'warn', words: 'labelled not done' };
  if (review?.status === 'pending') return { tone: 'warn', words: 'in review' };
  if (status === 'open' && rules_changed) return { tone: 'warn', words: 'rules changed' };
  const tones = { open: 'info', witnessed: 'good', exhausted: 'bad', cancelled: 'plain' } as const;
  return { tone: tones[status], words: status };
}

export function titleOf({ task }: Pick<Goal, 'task'>): string | undefined {
  return task?.trim().split(/[\r\n]/, 1)[0] || undefined;
}

/** Keeps one goal of each task list, where its newest was, to stand for the list. */
export function oneForEachList(goals: Goal[]): Goal[] {
  return goals.filter((goal) => !goal.list || goals.find(({ list }) => list === goal.list) === goal);
}

export interface Progress {
  /** Those that have a goal, in the order of their start. */
  tasks: Goal[];
  /** Unknown where the list did not say how long it is. */
  notStarted?: number;
  tone: Tone;
  words: string;
}

/** A later run leaves ticked tasks out of its `total`, so their goals must not pass for tasks that it has reached. */
function notStartedOf(tasks: Goal[], total: number): number {
  const positions = tasks.map(({ list_place }) => (list_place?.total === total ? list_place.position : 0));
  return total - Math.min(total, tasks.length, Math.max(0, ...positions));
}

/** `goals` are a list's, newest first. A task that was taken up again leaves a cancelled goal, which is no task. */
export function progressOf(goals: Goal[]): Progress {
  const tasks = goals.filter(({ status }) => status !== 'cancelled').reverse();
  const length = goals[0]?.list_place?.total;
  const notStarted = length === undefined ? undefined : notStartedOf(tasks, length);
  const looks = tasks.map(goalLook);
  if (notStarted) looks.push(...Array<Look>(notStarted).fill({ tone: 'info', words: 'not started' }));

  const count = (words: string): number => looks.filter((look) => look.words === words).length;
  const whole = counted(looks.length, length === undefined ? 'started task' : 'task');
  const rest = [...new Set(looks.map(({ words }) => words))].filter((words) => words !== 'witnessed');
  const parts = [`${count('witnessed')} of ${whole} witnessed`, ...rest.map((words) => `${count(words)} ${words}`)];
  const tone = WORST_FIRST.find((worst) => looks.some((look) => look.tone === worst)) ?? 'plain';
  return { tasks, notStarted, tone, words: parts.join(', ') };
}

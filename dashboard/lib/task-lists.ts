import type { Goal } from '../../schemas/goal.js';
import type { ListedTask, TaskState } from '../../schemas/list.js';
import type { Look, Tone } from '../parts/badge.js';
import { counted } from './format.js';

const WORST_FIRST: Tone[] = ['bad', 'warn', 'info', 'plain', 'good'];

/** In the order of a list's count. `afterNumber` is for words that would not read well there. */
export const TASK_LOOKS: Record<TaskState, Look & { afterNumber?: string }> = {
  landed: { tone: 'good', words: 'witnessed' },
  accepted: { tone: 'plain', words: 'accepted by a person' },
  manual: { tone: 'warn', words: 'for a person to do' },
  asking: { tone: 'warn', words: 'has a question', afterNumber: 'with a question' },
  in_review: { tone: 'warn', words: 'in review' },
  blocked: { tone: 'warn', words: 'your edits are in the way', afterNumber: 'with your edits in the way' },
  exhausted: { tone: 'bad', words: 'exhausted' },
  stuck: { tone: 'bad', words: 'stuck' },
  approved: { tone: 'info', words: 'approved' },
  queued: { tone: 'info', words: 'waits to land', afterNumber: 'waiting to land' },
  awaiting_code: { tone: 'info', words: 'its tests wait for their code', afterNumber: 'waiting for their code' },
  working: { tone: 'info', words: 'under way' },
  open: { tone: 'plain', words: 'to do' },
  ticked: { tone: 'plain', words: 'already ticked' },
  dropped: { tone: 'plain', words: 'dropped' },
  left_out: { tone: 'plain', words: 'left out' },
  removed: { tone: 'plain', words: 'removed' },
};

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
  /** Those that are still in the list. */
  tasks: ListedTask[];
  tone: Tone;
  words: string;
}

/** Only a task that has landed counts as witnessed. The work of a witnessed goal may not be on the branch yet. */
export function progressOf(all: ListedTask[]): Progress {
  const tasks = all.filter(({ state }) => state !== 'removed');
  const count = (wanted: string): number => tasks.filter(({ state }) => state === wanted).length;
  const rest = Object.entries(TASK_LOOKS)
    .filter(([state]) => state !== 'landed' && count(state) > 0)
    .map(([state, { words, afterNumber }]) => `${count(state)} ${afterNumber ?? words}`);
  const words = [`${count('landed')} of ${counted(tasks.length, 'task')} witnessed`, ...rest].join(', ');
  const tone = WORST_FIRST.find((worst) => tasks.some(({ state }) => TASK_LOOKS[state].tone === worst)) ?? 'plain';
  return { tasks, tone, words };
}

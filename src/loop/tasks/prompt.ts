import type { TaskState } from '../../../schemas/list.js';
import { namePaths } from '../../client/judge-checkout.js';
import { oneLine } from '../../support/text.js';
import { paragraphs, type Task, textOf } from './task.js';

interface Other {
  title: string;
  state: TaskState;
  /** Its work has not landed, and is in this workspace. */
  isBeneath: boolean;
}

export interface TaskPromptParts {
  task: Task;
  others: Other[];
  /** Its earlier work is in the workspace. `isMoved` where that was put on other work since. */
  carried?: { isMoved: boolean; conflicts?: string[] };
  /** Otherwise, the branch with its earlier attempt. */
  branch?: string;
  /** What a person said to its earlier goals. */
  rulings?: string[];
}

const OTHERS_SHOWN = 50;

export function taskPrompt({ task, others, carried, branch, rulings = [] }: TaskPromptParts): string {
  const history = others.slice(-OTHERS_SHOWN).map((other) => `- ${oneLine(other.title)}: ${fateOf(other)}`);
  return paragraphs(
    task.introduction,
    history.length > 0 && `## What became of earlier tasks\n\n${history.join('\n')}`,
    `## Your task\n\n${textOf(task)}`,
    'Do this task and no other, and keep earlier work and its tests as they are. Do not edit the file of tasks: loopgate ticks it.',
    'The current folder is a workspace for this task alone. Work and commit here: loopgate merges your commits later.',
    branch && `An earlier attempt at this task was set aside on the branch ${branch}. Take from it what is of use.`,
    carried && `## Your earlier work\n\n${describeCarried(carried)}`,
    rulings.length > 0 && `## What a person said about your earlier work\n\n${rulings.join('\n\n')}`,
  );
}

function describeCarried({ isMoved, conflicts }: NonNullable<TaskPromptParts['carried']>): string {
  if (conflicts) {
    return (
      `Other work has reached the branch, and yours conflicts with it in ${namePaths(conflicts)}. Your changes are in the ` +
      "files, uncommitted. Between conflict markers, the upper side is the branch's and the lower side is yours. Keep what " +
      'both need, check that the task is still done, and commit. No merge is under way, so a plain commit will do.'
    );
  }
  const moved = isMoved ? ' It now stands on a different commit, so other work around it may have come or gone.' : '';
  return `It is in this workspace: see \`git log\` and \`git status\`.${moved} Go on from there.`;
}

function fateOf({ state, isBeneath }: Other): string {
  if (state === 'landed') return 'done, and accepted by the gate';
  if (state === 'ticked') return 'ticked as done beforehand';
  if (isBeneath)
    return 'committed here, but it may still change, since a person has yet to approve it or what it needs';
  if (state === 'exhausted') return 'not done: it was set aside';
  return state === 'asking' ? 'set aside with a question' : 'not done yet, so its work is not here';
}

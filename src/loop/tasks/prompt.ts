import { oneLine } from '../../support/text.js';
import type { Standing } from './standing.js';
import { paragraphs, type Task, textOf } from './task.js';

export interface TaskPromptParts {
  task: Task;
  others: { task: Task; standing: Standing }[];
  /** The branch with its own earlier attempt. */
  branch?: string;
  /** What a person said to its earlier goals. */
  rulings?: string[];
  /** Its earlier work is in the checkout, under that of later tasks. */
  isUnderLaterWork?: boolean;
}

const OTHERS_SHOWN = 50;

export function taskPrompt({ task, others, branch, rulings = [], isUnderLaterWork }: TaskPromptParts): string {
  const history = others
    .slice(-OTHERS_SHOWN)
    .map((other) => `- ${oneLine(other.task.title)}: ${fateOf(other.standing)}`);
  return paragraphs(
    task.introduction,
    history.length > 0 && `## What became of earlier tasks\n\n${history.join('\n')}`,
    `## Your task\n\n${textOf(task)}`,
    'Do this task and no other, and keep earlier work and its tests as they are. Leave the list alone: a tick counts for nothing.',
    branch && `An earlier attempt at this task was set aside on the branch ${branch}. Take from it what is of use.`,
    isUnderLaterWork &&
      'Your earlier work on it is committed, and other work stands on top. Change it with new commits. If the gate doubts what a later task did, leave that as it is, and appeal.',
    rulings.length > 0 && `## What a person said about that attempt\n\n${rulings.join('\n\n')}`,
  );
}

function fateOf({ status, isFoundation, turnsToGive }: Standing): string {
  if (status === 'witnessed') return 'done and witnessed';
  if (status === 'awaiting_review')
    return isFoundation ? 'committed, and waiting for a review' : 'set aside with a question';
  if (status === 'exhausted') return 'not done: it ran out of turns';
  if (turnsToGive) return 'not done yet';
  return isFoundation ? 'ticked as done beforehand' : 'not done: skipped';
}

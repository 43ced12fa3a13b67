import { MARKER_INSTRUCTIONS } from '../agents/markers.js';

export const FEEDBACK_HEADING = '## Your last claim of done was not accepted';

export interface PromptParts {
  task: string;
  promise?: string;
  /** Uncommitted work is judged too. */
  snapshot?: boolean;
  /** What a person said to this task's appeals and questions, oldest first. */
  rulings?: readonly string[];
  /** What the gate said of the last claim. */
  feedback?: string;
  /** What became of the last turn, where it made no claim. */
  note?: string;
}

/** What the agent reads on its standard input. Each turn is a new process, so it is told everything again. */
export function composePrompt({ task, promise, snapshot, rulings = [], feedback, note }: PromptParts): string {
  const parts = [
    task.trimEnd(),
    feedback && `${FEEDBACK_HEADING}\n\n${feedback}`,
    rulings.length > 0 && `## What a person has ruled\n\n${rulings.join('\n\n')}`,
    note && `## Your last turn\n\n${note}`,
    '## How your work is judged',
    snapshot
      ? 'When you stop, a gate checks the files as you leave them. You need not commit.'
      : 'When you stop, a gate checks what you have committed, so commit your work.',
    MARKER_INSTRUCTIONS,
    promise &&
      `When the whole task is done, and not before, end your answer with ${promise} alone on a line, as plain text.`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

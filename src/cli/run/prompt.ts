import { readFile } from 'node:fs/promises';
import { messageOf, SetupError } from '../../support/errors.js';

export interface PromptParts {
  task: string;
  promise?: string;
  /** What the gate said of the last claim. */
  feedback?: string;
  /** What became of the last turn, where it made no claim. */
  note?: string;
}

/** What the agent reads on its standard input. Each turn is a new process, so it is told everything again. */
export function composePrompt({ task, promise, feedback, note }: PromptParts): string {
  const parts = [
    task.trimEnd(),
    feedback && `## Your last claim of done was not accepted\n\n${feedback}`,
    note && `## Your last turn\n\n${note}`,
    promise &&
      `When the whole task is done, and not before, end your answer with ${promise} alone on a line, as plain text.`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

export async function readTask({ prompt, promptFile }: { prompt?: string; promptFile?: string }): Promise<string> {
  const task = promptFile === undefined ? prompt : await readPromptFile(promptFile);
  if (task === undefined) throw new SetupError('Give the task with --prompt TEXT or --prompt-file FILE.');
  if (!task.trim()) throw new SetupError('The prompt is empty.');
  return task;
}

async function readPromptFile(file: string): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    throw new SetupError(`Cannot read the prompt file ${file}: ${messageOf(error)}.`);
  }
}

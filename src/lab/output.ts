import { oneLine } from '../support/text.js';
import type { JobResult } from './sandbox/sandbox.js';

const OUTPUT_LENGTH = 1000;
export const STACK_FRAME = /^ {2,8}at /m;

/** The end of a job's output, to close a finding with. */
export function lastWords({ output }: Pick<JobResult, 'output'>): string {
  const lines = output.split('\n').filter((line) => !STACK_FRAME.test(line));
  const flat = oneLine(lines.join('\n').slice(-4 * OUTPUT_LENGTH), 4 * OUTPUT_LENGTH);
  if (!flat) return 'It printed nothing.';
  return flat.length > OUTPUT_LENGTH ? `Its output ends: …${flat.slice(-OUTPUT_LENGTH)}` : `It printed: ${flat}`;
}

export function endingOf({ stopped, exitCode }: Pick<JobResult, 'stopped' | 'exitCode'>): string {
  return stopped ? `was stopped ${stopped}` : `exited with code ${exitCode}`;
}

import { CommanderError } from 'commander';
import { messageOf } from '../support/errors.js';
import { Interruption } from './interrupt.js';

/** The exit code of a refusal or an error. 1 is kept for "not yet", so that a script can tell them apart. */
export const EXIT_ERROR = 2;

const BUGS = [TypeError, ReferenceError, RangeError];

/** Says on standard error why a command failed, and gives its exit code. Only a bug is shown with its stack. */
export function reportFailure(error: unknown): number {
  // Commander has printed its own message by now.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_ERROR;
  const isBug = BUGS.some((kind) => error instanceof kind);
  process.stderr.write(`loopgate: ${isBug ? (error as Error).stack : messageOf(error)}\n`);
  return error instanceof Interruption ? error.exitCode : EXIT_ERROR;
}

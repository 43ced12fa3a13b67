import { CommanderError } from 'commander';
import { hasStatus } from '../client/errors.js';
import { messageOf } from '../support/errors.js';
import { setting } from './environment.js';
import { Interruption } from './interrupt.js';

/** The exit code of a refusal or an error. 1 is kept for "not yet", so that a script can tell them apart. */
export const EXIT_ERROR = 2;
/** A review waits for a person. */
export const EXIT_REVIEW = 3;

const BUGS = [TypeError, ReferenceError, RangeError];

/** Says on standard error why a command failed, and gives its exit code. Only a bug is shown with its stack. */
export function reportFailure(error: unknown): number {
  // Commander has printed its own message by now.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_ERROR;
  const isBug = BUGS.some((kind) => error instanceof kind);
  process.stderr.write(`loopgate: ${isBug ? (error as Error).stack : explain(error)}\n`);
  return error instanceof Interruption ? error.exitCode : EXIT_ERROR;
}

/** The service speaks of a header, which a person at the command line knows as a variable. */
export function explain(error: unknown): string {
  if (!hasStatus(error, 401)) return messageOf(error);
  return setting('LOOPGATE_TOKEN')
    ? 'The service does not accept the token in LOOPGATE_TOKEN.'
    : 'The service needs a token: set LOOPGATE_TOKEN.';
}

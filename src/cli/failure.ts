import { constants } from 'node:os';
import { CommanderError } from 'commander';
import { hasStatus } from '../client/errors.js';
import { messageOf } from '../support/errors.js';
import { setting } from './environment.js';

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

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class Interruption extends Error {
  /** As a shell reports a signal, so that a script around this command stops too. */
  readonly exitCode: number;

  constructor(signal: (typeof SIGNALS)[number]) {
    super(`Interrupted by ${signal}.`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

/** Turns Ctrl-C and its kin into an abort with an `Interruption`, so that `work` can tidy up before the process ends. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const interrupt = (name: (typeof SIGNALS)[number]): void => controller.abort(new Interruption(name));
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}

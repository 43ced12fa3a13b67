import type { Problem } from '../../schemas/common.js';

/** The service answered with an error, or, with no `status`, could not be reached. */
export class LoopgateError extends Error {
  override readonly name = 'LoopgateError';
  readonly status: number | undefined;
  readonly problem: Problem | undefined;

  constructor(message: string, details: { status?: number; problem?: Problem; cause?: unknown } = {}) {
    super(message, { cause: details.cause });
    this.status = details.status;
    this.problem = details.problem;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is LoopgateError {
  return error instanceof LoopgateError && statuses.includes(error.status ?? 0);
}

/** For `catch`: an answer with one of these statuses becomes `undefined`. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
  };
}

export const absent = ignoring(404);

/** The checkout's work cannot be put before the service, for a cause that whoever works in it can remove. */
export class UnsendableError extends Error {}

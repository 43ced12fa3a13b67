import { RetryableError } from '../support/errors.js';

/** The service is down, slow or busy, so the same call may work later. */
export class TransientError extends RetryableError {
  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** The service turned the call down, and would do so again. */
export class RejectedError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** The answer is too large, or is not what the service documents. */
export class UnreadableError extends Error {}

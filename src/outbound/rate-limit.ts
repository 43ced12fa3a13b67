import { counted } from '../support/text.js';
import { TransientError } from './faults.js';

const DEFAULT_WAIT_MS = 60_000;
// A clock that is ahead must not end the wait at once, nor a wrong header make it last for ever.
const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 3_600_000;

/** Remembers that a service asked for a pause, so that no caller's retries can break it. */
export class RateLimit {
  private until = 0;

  constructor(private readonly name: string) {}

  pause(waitMs = DEFAULT_WAIT_MS): void {
    this.until = Math.max(this.until, Date.now() + Math.min(Math.max(waitMs, SHORTEST_WAIT_MS), LONGEST_WAIT_MS));
  }

  throwIfPaused(): void {
    const left = this.until - Date.now();
    if (left <= 0) return;
    const wait = counted(Math.ceil(left / 1000), 'second');
    throw new TransientError(`${this.name}'s rate limit is used up for the next ${wait}.`, left);
  }
}

export const DEFAULT_MAX_PAUSE_SECONDS = 6 * 3600;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15 * 60_000;

/** A turn that failed and left the checkout as it was. `api` where the program blamed its model's service. */
export type IdleFailure = 'api' | 'unexplained';

/** The growing pause for an agent that keeps failing with nothing done, as under a rate limit. */
export class Backoff {
  private failures = 0;
  private pauses = 0;
  private since = 0;

  constructor(private readonly limitMs: number) {}

  /** How long to pause after this turn. One unexplained failure is only a crash, and gets 0. */
  after(failure: IdleFailure | undefined, now: number): number | 'give up' {
    if (!failure) {
      this.failures = 0;
      this.pauses = 0;
      return 0;
    }
    this.failures += 1;
    if (this.failures === 1) this.since = now;
    if (this.failures === 1 && failure === 'unexplained') return 0;
    const left = this.since + this.limitMs - now;
    return left <= 0 ? 'give up' : Math.min(FIRST_PAUSE_MS * 2 ** this.pauses++, LONGEST_PAUSE_MS, left);
  }
}

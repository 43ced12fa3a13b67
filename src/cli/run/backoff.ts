const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15 * 60_000;

/** A failure counts as "at once" when it comes sooner than this and leaves the checkout as it was. */
export const AT_ONCE_MS = 30_000;

/** The growing pause for an agent that keeps failing at once, as under a rate limit. */
export class Backoff {
  private failures = 0;
  private since = 0;

  constructor(private readonly limitMs: number) {}

  /** How long to pause after this turn. One failure is only a crash, and gets 0. */
  after(failedAtOnce: boolean, now: number): number | 'give up' {
    this.failures = failedAtOnce ? this.failures + 1 : 0;
    if (this.failures === 1) this.since = now;
    if (this.failures < 2) return 0;
    const left = this.since + this.limitMs - now;
    return left <= 0 ? 'give up' : Math.min(FIRST_PAUSE_MS * 2 ** (this.failures - 2), LONGEST_PAUSE_MS, left);
  }
}

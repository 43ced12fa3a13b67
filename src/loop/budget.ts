import { formatDuration } from '../support/text.js';
import type { LoopOptions } from './options.js';

/** The time and tokens that one run may spend, over all its goals. */
export class Budget {
  /** Absent until an agent has reported some. */
  tokens?: number;

  constructor(
    private readonly limits: Pick<LoopOptions, 'maxMinutes' | 'maxTokens'>,
    private readonly now: () => number = Date.now,
    private readonly started: number = now(),
  ) {}

  get elapsedMs(): number {
    return this.now() - this.started;
  }

  /** `wantedMs`, or what time is left if that is less. */
  within(wantedMs: number): number {
    const { maxMinutes = Number.POSITIVE_INFINITY } = this.limits;
    return Math.max(Math.min(wantedMs, maxMinutes * 60_000 - this.elapsedMs), 0);
  }

  spend(tokens?: number): void {
    if (tokens !== undefined) this.tokens = (this.tokens ?? 0) + tokens;
  }

  /** Which limit has been reached, in a sentence. */
  whySpent(): string | undefined {
    const { maxMinutes = 0, maxTokens = Number.POSITIVE_INFINITY } = this.limits;
    const { tokens = 0 } = this;
    if (tokens >= maxTokens) {
      return `The run has used ${tokens.toLocaleString('en')} tokens of ${maxTokens.toLocaleString('en')} (--max-tokens).`;
    }
    if (this.within(1) === 0) return `The run has had its ${formatDuration(maxMinutes * 60_000)} (--max-minutes).`;
    return undefined;
  }
}

import type { FastifyRateLimitStore } from '@fastify/rate-limit';

type Counted = (error: Error | null, result?: { current: number; ttl: number }) => void;

/** Counts each token's requests on a clock that never steps back. The plugin's own store reads the time of day. */
export class RequestCounts implements FastifyRateLimitStore {
  private readonly windows = new Map<string, { count: number; endsAt: number }>();

  incr(token: string, done: Counted, windowMs = 0): void {
    const now = performance.now();
    const last = this.windows.get(token);
    const window = last && last.endsAt > now ? last : { count: 0, endsAt: now + windowMs };
    window.count += 1;
    this.windows.set(token, window);
    done(null, { current: window.count, ttl: Math.ceil(window.endsAt - now) });
  }

  child(): RequestCounts {
    return new RequestCounts();
  }
}

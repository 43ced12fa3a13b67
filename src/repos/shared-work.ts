/** Runs a job one at a time. Callers share a run, provided that it began after they asked. */
export class SharedWork {
  private latest?: { startedAt: number; done: Promise<void> };
  private queued?: Promise<void>;

  constructor(private readonly job: () => Promise<void>) {}

  /** The outcome of a run that began after `askedAt`, a time from `performance.now()`. */
  after(askedAt: number): Promise<void> {
    if (this.latest && this.latest.startedAt > askedAt) return this.latest.done;
    this.queued ??= Promise.allSettled([this.latest?.done]).then(() => {
      this.queued = undefined;
      this.latest = { startedAt: performance.now(), done: this.job() };
      return this.latest.done;
    });
    return this.queued;
  }

  async idle(): Promise<void> {
    await Promise.allSettled([this.queued ?? this.latest?.done]);
  }
}

import type { Store } from '../store/store.js';
import { abortable } from '../support/abort.js';

const POLL_MS = 200;

interface Listener {
  id: string;
  onGone(): void;
}

/** Tells of turns that leave the queue. One query serves all who wait, and it is needed only for other processes' work. */
export class Departures {
  private readonly listeners = new Set<Listener>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly store: Store) {}

  /** Gives the way to stop listening. */
  listen(id: string, onGone: () => void): () => void {
    const listener = { id, onGone };
    this.listeners.add(listener);
    this.schedule();
    return () => this.listeners.delete(listener);
  }

  async wait(id: string, signal: AbortSignal): Promise<void> {
    let stop: (() => void) | undefined;
    const gone = new Promise<void>((resolve) => {
      stop = this.listen(id, resolve);
    });
    await abortable(gone, signal).finally(stop);
  }

  /** For a turn that this process has taken off the queue. */
  announce(id: string): void {
    this.tell([...this.listeners].filter((listener) => listener.id === id));
  }

  private tell(listeners: Listener[]): void {
    for (const listener of listeners) if (this.listeners.delete(listener)) listener.onGone();
  }

  private schedule(): void {
    if (this.listeners.size > 0) this.timer ??= setTimeout(() => this.poll(), POLL_MS).unref();
  }

  private async poll(): Promise<void> {
    // A turn that is added during the query may be missing from its answer.
    const asked = [...this.listeners];
    const queued = asked.length > 0 ? await this.store.pending.allIds().catch(() => undefined) : undefined;
    if (queued) this.tell(asked.filter(({ id }) => !queued.includes(id)));
    this.timer = undefined;
    this.schedule();
  }
}

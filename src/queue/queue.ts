export interface Task {
  /** How many of its jobs one process runs at once. Tasks never wait for each other. */
  concurrency: number;
  /** `signal` fires when the queue closes. It never rejects. */
  run(key: string, signal: AbortSignal): Promise<void>;
}

/**
 * Hands work to a process that has room for it. The work itself is in the store, and a job only points at it: one that
 * is lost is added again by the next sweep, and one that runs twice finds the work leased or done.
 */
export interface JobQueue {
  /** Whether a job may go to another machine. */
  readonly spansMachines: boolean;
  start(tasks: ReadonlyMap<string, Task>): Promise<void>;
  /**
   * Jobs of a task start in order of `position`, or else of arrival. A job that is waiting already keeps its place and
   * is not doubled.
   */
  add(task: string, key: string, position?: number): Promise<void>;
  /** Aborts the jobs that are running, and waits for them to end. */
  close(): Promise<void>;
}

/** Whose a place in the queue is. Each token has a share for each repository. */
interface Share {
  caller: string | null;
  repo: string | null;
}

type Place = Share & { position: number };

function heldBy(queue: readonly Place[], { caller, repo }: Share): Place[] {
  return queue.filter((place) => place.caller === caller && place.repo === repo);
}

/** A share may grow only while it holds fewer places than are free, so the busy ones always leave room for another. */
export function isWithinShare(queue: readonly Place[], share: Share, capacity: number): boolean {
  return heldBy(queue, share).length < capacity - queue.length;
}

/**
 * Where a new turn stands; the lowest runs first. A share's own turns are two apart and a newcomer starts one after the
 * front, so shares take turns, and none is passed over for ever.
 */
export function nextPosition(queue: readonly Place[], share: Share): number {
  if (queue.length === 0) return 0;
  const front = Math.min(...queue.map(({ position }) => position));
  return Math.max(front + 1, ...heldBy(queue, share).map(({ position }) => position + 2));
}

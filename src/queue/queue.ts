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

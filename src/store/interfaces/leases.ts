/** Says which process is doing a piece of work. A process that dies stops renewing, and another takes over. */
export interface Leases {
  /** Takes or renews a lease of a few seconds. False where another owner's has not run out by `now`. */
  hold(name: string, owner: string, now: number, until: number): Promise<boolean>;
  release(name: string, owner: string): Promise<void>;
  heldAt(now: number): Promise<string[]>;
}

import type { Bundles } from './interfaces/bundles.js';
import type { Decisions } from './interfaces/decisions.js';
import type { Goals } from './interfaces/goals.js';
import type { Lanes } from './interfaces/lanes.js';
import type { Leases } from './interfaces/leases.js';
import type { Lists } from './interfaces/lists.js';
import type { Outbox } from './interfaces/outbox.js';
import type { PendingTurns } from './interfaces/pending.js';
import type { Receipts } from './interfaces/receipts.js';
import type { Reviews } from './interfaces/reviews.js';

export * from './interfaces/bundles.js';
export * from './interfaces/decisions.js';
export * from './interfaces/goals.js';
export * from './interfaces/lanes.js';
export * from './interfaces/leases.js';
export * from './interfaces/lists.js';
export * from './interfaces/outbox.js';
export * from './interfaces/pending.js';
export * from './interfaces/receipts.js';
export * from './interfaces/reviews.js';
export * from './interfaces/scope.js';

/** Every call rejects with this while the store cannot be reached or written. Later calls may succeed. */
export class StoreUnavailableError extends Error {}

/** Other processes may use the same store, so whatever reads and then writes goes through `transact`. */
export interface Store extends Tables {
  /**
   * Runs `work` atomically: all of its writes are durable when this resolves, and none is kept if it throws. Two
   * transactions that share a lock name never overlap. `work` does no I/O but on the tables that it is given.
   */
  transact<T>(locks: readonly string[], work: (tables: Tables) => Promise<T>): Promise<T>;
  /** Resolves if a write would succeed now. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

/** Times given as numbers are milliseconds since 1970. */
export interface Tables {
  readonly lanes: Lanes;
  readonly goals: Goals;
  readonly lists: Lists;
  readonly reviews: Reviews;
  readonly decisions: Decisions;
  readonly pending: PendingTurns;
  readonly receipts: Receipts;
  readonly outbox: Outbox;
  readonly bundles: Bundles;
  readonly leases: Leases;
}

import type { Sql } from './database.js';
import { BundlesTable } from './tables/bundles.js';
import { DecisionsTable } from './tables/decisions.js';
import { GoalsTable } from './tables/goals.js';
import { LanesTable } from './tables/lanes.js';
import { LeasesTable } from './tables/leases.js';
import { ListsTable } from './tables/lists.js';
import { OutboxTable } from './tables/outbox.js';
import { PendingTable } from './tables/pending.js';
import { ReceiptsTable } from './tables/receipts.js';
import { ReviewsTable } from './tables/reviews.js';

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

export type Tables = Readonly<ReturnType<typeof tablesOn>>;

/** Times given as numbers are milliseconds since 1970. */
export function tablesOn(sql: Sql) {
  return {
    lanes: new LanesTable(sql),
    goals: new GoalsTable(sql),
    lists: new ListsTable(sql),
    reviews: new ReviewsTable(sql),
    decisions: new DecisionsTable(sql),
    pending: new PendingTable(sql),
    receipts: new ReceiptsTable(sql),
    outbox: new OutboxTable(sql),
    bundles: new BundlesTable(sql),
    leases: new LeasesTable(sql),
  };
}

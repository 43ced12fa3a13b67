import type { Dialect } from './migrations.js';

/** The part of format 2 that adds columns and indexes to the tables of format 1. */
export function searchColumns({ key }: Dialect): string {
  return `
    ALTER TABLE lane_alarms ADD COLUMN raised_at bigint;

    ALTER TABLE deliveries ADD COLUMN failing integer NOT NULL DEFAULT 0;
    UPDATE deliveries SET failing = 1
      WHERE status = 'failed' OR (status = 'waiting' AND doc LIKE '%"last_attempt_at":%');
    CREATE INDEX deliveries_failing ON deliveries (seq) WHERE failing = 1;

    ALTER TABLE pending_turns ADD COLUMN caller ${key};
    ALTER TABLE pending_turns ADD COLUMN repo ${key};
    ALTER TABLE pending_turns ADD COLUMN goal ${key};
    ALTER TABLE pending_turns ADD COLUMN position bigint NOT NULL DEFAULT 0;

    ALTER TABLE decisions ADD COLUMN labelled integer NOT NULL DEFAULT 0;
    UPDATE decisions SET labelled = 1 WHERE doc LIKE '%"truth":%' AND doc LIKE '%"claimed_done":true%';
    CREATE INDEX decisions_labelled ON decisions (created_at) WHERE labelled = 1 AND goal IS NULL;
    CREATE INDEX decisions_by_audience ON decisions ((repo || ' ' || coalesce(lane, ' ' || caller)), seq, verdict);
  `;
}

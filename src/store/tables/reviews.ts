import type { Page } from '../../../schemas/common.js';
import type { ReviewQuery } from '../../../schemas/review.js';
import type { ReviewEvidence, ReviewRecord } from '../../reviews/review.js';
import { HOLDS_ITS_LANE } from './goals.js';
import { either, matching, type Scope, Table, when } from './table.js';

/** A review is written under its goal's lock, and is removed with its goal. */
export class ReviewsTable extends Table {
  get(id: string): Promise<ReviewRecord | undefined> {
    return this.doc('SELECT doc FROM reviews WHERE id = ?', id);
  }

  add(record: ReviewRecord, evidence: ReviewEvidence): Promise<void> {
    const { id, goal, repo, lane, status } = record.review;
    const texts = { doc: JSON.stringify(record), evidence: JSON.stringify(evidence) };
    return this.insert('reviews', { id, goal, repo, lane, status, ...texts });
  }

  update(record: ReviewRecord): Promise<void> {
    const { id, status } = record.review;
    return this.run('UPDATE reviews SET status = ?, doc = ? WHERE id = ?', status, JSON.stringify(record), id);
  }

  evidenceOf(id: string): Promise<ReviewEvidence | undefined> {
    return this.doc('SELECT evidence AS doc FROM reviews WHERE id = ?', id);
  }

  /** Newest first. */
  list(query: ReviewQuery, scope?: Scope): Promise<Page<ReviewRecord>> {
    return this.page('reviews', 'seq', query, [
      when('goal = ?', query.goal),
      when('status = ?', query.status),
      scope && matching('repo', scope.repos),
      scope && either(['lane IS NULL'], matching('lane', scope.lanes)),
    ]);
  }

  /** Oldest first. */
  ofGoal(goal: string): Promise<ReviewRecord[]> {
    return this.docs('SELECT doc FROM reviews WHERE goal = ? ORDER BY seq', goal);
  }

  /** Lanes that wait for a ruling, and that no goal holds meanwhile. */
  waitingLanes(): Promise<string[]> {
    return this.column(
      `SELECT lane FROM reviews WHERE status = 'pending' AND lane IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM goals WHERE goals.lane = reviews.lane AND ${HOLDS_ITS_LANE})`,
    );
  }
}

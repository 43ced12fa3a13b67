import type { Page } from '../../../schemas/common.js';
import type { ReviewQuery } from '../../../schemas/review.js';
import type { ReviewEvidence, ReviewRecord } from '../../reviews/review.js';
import type { Reviews, Scope } from '../store.js';
import { HOLDS_ITS_LANE } from './goals.js';
import { either, matching, Table, when } from './table.js';

export class ReviewsTable extends Table implements Reviews {
  get(id: string): Promise<ReviewRecord | undefined> {
    return this.doc('SELECT doc FROM reviews WHERE id = ?', id);
  }

  add(record: ReviewRecord, evidence: ReviewEvidence): Promise<void> {
    const { id, goal, repo, lane = null, status } = record.review;
    const insert = 'INSERT INTO reviews (id, goal, repo, lane, status, doc, evidence) VALUES (?, ?, ?, ?, ?, ?, ?)';
    return this.run(insert, id, goal, repo, lane, status, JSON.stringify(record), JSON.stringify(evidence));
  }

  update(record: ReviewRecord): Promise<void> {
    const { id, status } = record.review;
    return this.run('UPDATE reviews SET status = ?, doc = ? WHERE id = ?', status, JSON.stringify(record), id);
  }

  evidenceOf(id: string): Promise<ReviewEvidence | undefined> {
    return this.doc('SELECT evidence AS doc FROM reviews WHERE id = ?', id);
  }

  list(query: ReviewQuery, scope?: Scope): Promise<Page<ReviewRecord>> {
    return this.page('reviews', 'seq', query, [
      when('goal = ?', query.goal),
      when('status = ?', query.status),
      scope && matching('repo', scope.repos),
      scope && either(['lane IS NULL'], matching('lane', scope.lanes)),
    ]);
  }

  ofGoal(goal: string): Promise<ReviewRecord[]> {
    return this.docs('SELECT doc FROM reviews WHERE goal = ? ORDER BY seq', goal);
  }

  waitingLanes(): Promise<string[]> {
    return this.ids(
      `SELECT lane AS id FROM reviews WHERE status = 'pending' AND lane IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM goals WHERE goals.lane = reviews.lane AND ${HOLDS_ITS_LANE})`,
    );
  }
}

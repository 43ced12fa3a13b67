import type { Page } from '../../../schemas/common.js';
import type { ReviewQuery } from '../../../schemas/review.js';
import type { ReviewEvidence, ReviewRecord } from '../../reviews/review.js';
import type { Scope } from './scope.js';

/** A review is written under its goal's lock, and is removed with its goal. */
export interface Reviews {
  get(id: string): Promise<ReviewRecord | undefined>;
  add(record: ReviewRecord, evidence: ReviewEvidence): Promise<void>;
  update(record: ReviewRecord): Promise<void>;
  evidenceOf(id: string): Promise<ReviewEvidence | undefined>;
  /** Newest first. */
  list(query: ReviewQuery, scope?: Scope): Promise<Page<ReviewRecord>>;
  /** Oldest first. */
  ofGoal(goal: string): Promise<ReviewRecord[]>;
  /** Lanes that wait for a ruling, and that no goal holds meanwhile. */
  waitingLanes(): Promise<string[]>;
}

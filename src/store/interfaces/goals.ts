import type { Page } from '../../../schemas/common.js';
import type { GoalQuery } from '../../../schemas/goal.js';
import type { Holdout } from '../../../schemas/holdout.js';
import type { GoalRecord } from '../../goals/goal.js';
import type { Scope } from './scope.js';

export interface Goals {
  get(id: string): Promise<GoalRecord | undefined>;
  put(record: GoalRecord): Promise<void>;
  /** Newest first. `since` and `until` bound the time of creation. */
  list(query: GoalQuery & { since?: number; until?: number }, scope?: Scope): Promise<Page<GoalRecord>>;
  /** Kept apart from the goal, so that no list or turn loads them for nothing. */
  addHoldout(id: string, holdout: Holdout): Promise<void>;
  holdoutOf(id: string): Promise<Holdout | undefined>;
  /** Goals whose approved work is to be queued again by `time`. */
  dueForJudging(time: number): Promise<string[]>;
  /** The id of the open goal that holds the lane. */
  openOn(lane: string): Promise<string | undefined>;
  /** Goals that have been retryable since before `time`, and whose refusal is not yet raised. */
  retryingBefore(time: number): Promise<string[]>;
  /** Removes some goals that ended before `time`, each with its decisions, reviews and held-out tests, but none on an escalated lane. */
  prune(time: number): Promise<number>;
}

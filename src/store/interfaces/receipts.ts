import type { Decision } from '../../../schemas/decision.js';
import type { LaneState } from '../../../schemas/lane.js';

/** What an Idempotency-Key was first used for, and where its answer is. */
export interface Receipt {
  fingerprint: string;
  decision?: string;
  /** A copy of the decision, where retention removes that sooner than the key. */
  answer?: Decision;
  laneState?: LaneState;
}

export interface Receipts {
  get(key: string): Promise<Receipt | undefined>;
  put(key: string, receipt: Receipt, time: number): Promise<void>;
  remove(key: string): Promise<void>;
  prune(time: number): Promise<number>;
}

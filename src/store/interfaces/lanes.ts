import type { Page, PageQuery } from '../../../schemas/common.js';
import type { CycleRecord, LaneQuery } from '../../../schemas/lane.js';
import type { Lane } from '../../lanes/lane.js';
import type { Scope } from './scope.js';

export interface Lanes {
  get(id: string): Promise<Lane | undefined>;
  /** `before` is the lane as this transaction read it. Giving it saves a write. */
  put(lane: Lane, before?: Lane): Promise<void>;
  /** By id, unless the query names an order. */
  list(query: LaneQuery, scope?: Scope): Promise<Page<Lane>>;
  /** With its alarms and cycles. */
  remove(id: string): Promise<void>;
  /** Only a lane's latest 200 cycles are kept. */
  addCycle(lane: string, cycle: CycleRecord): Promise<void>;
  /** Newest first. */
  cycles(lane: string, query: PageQuery): Promise<Page<CycleRecord>>;
  /** Watched lanes that are overdue at `now`, and whose period is no longer than `awakeMs`. */
  overdue(now: number, awakeMs: number): Promise<string[]>;
  /** Watched lanes whose period may begin after `time`. */
  watchedFromAfter(time: number): Promise<string[]>;
  alarms(): Promise<{ stalled: number; silent: number }>;
}

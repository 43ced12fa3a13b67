import type { Page } from '../../../schemas/common.js';
import type { ListQuery } from '../../../schemas/list.js';
import type { ListRecord } from '../../lists/list.js';

export interface Lists {
  get(id: string): Promise<ListRecord | undefined>;
  put(record: ListRecord): Promise<void>;
  /** Newest first. */
  list(query: ListQuery): Promise<Page<ListRecord>>;
  /** Removes some lists that were last run before `time`, and that have no goal left. */
  prune(time: number): Promise<number>;
}

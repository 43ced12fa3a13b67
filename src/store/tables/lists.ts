import type { Page } from '../../../schemas/common.js';
import type { ListQuery } from '../../../schemas/list.js';
import type { ListRecord } from '../../lists/list.js';
import { Table, when } from './table.js';

export class ListsTable extends Table {
  get(id: string): Promise<ListRecord | undefined> {
    return this.doc('SELECT doc FROM lists WHERE id = ?', id);
  }

  put(record: ListRecord): Promise<void> {
    const { id, repo, checkout } = record;
    const updated_at = Date.parse(record.updated_at);
    return this.upsert('lists', { id }, { repo, checkout, updated_at, doc: JSON.stringify(record) });
  }

  /** Newest first. */
  list(query: ListQuery): Promise<Page<ListRecord>> {
    return this.page('lists', 'seq', query, [when('repo = ?', query.repo), when('checkout = ?', query.checkout)]);
  }

  /** Removes some lists that were last run before `time`, and that have no goal left. */
  prune(time: number): Promise<number> {
    const where = 'updated_at < ? AND NOT EXISTS (SELECT 1 FROM goals WHERE list_id = lists.id)';
    return this.removeSome('lists', where, time);
  }
}

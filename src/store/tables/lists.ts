import type { Page } from '../../../schemas/common.js';
import type { ListQuery } from '../../../schemas/list.js';
import type { ListRecord } from '../../lists/list.js';
import type { Lists } from '../store.js';
import { Table, when } from './table.js';

export class ListsTable extends Table implements Lists {
  get(id: string): Promise<ListRecord | undefined> {
    return this.doc('SELECT doc FROM lists WHERE id = ?', id);
  }

  put(record: ListRecord): Promise<void> {
    return this.run(
      `INSERT INTO lists (id, repo, checkout, updated_at, doc) VALUES (?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET repo = excluded.repo, checkout = excluded.checkout,
       updated_at = excluded.updated_at, doc = excluded.doc`,
      record.id,
      record.repo,
      record.checkout,
      Date.parse(record.updated_at),
      JSON.stringify(record),
    );
  }

  list(query: ListQuery): Promise<Page<ListRecord>> {
    return this.page('lists', 'seq', query, [when('repo = ?', query.repo), when('checkout = ?', query.checkout)]);
  }

  prune(time: number): Promise<number> {
    return this.removeSome(
      'lists',
      'updated_at < ? AND NOT EXISTS (SELECT 1 FROM goals WHERE list_id = lists.id)',
      time,
    );
  }
}

import type { Receipt, Receipts } from '../store.js';
import { Table } from './table.js';

export class ReceiptsTable extends Table implements Receipts {
  get(key: string): Promise<Receipt | undefined> {
    return this.doc('SELECT doc FROM receipts WHERE id = ?', key);
  }

  put(key: string, receipt: Receipt, time: number): Promise<void> {
    return this.run(
      'INSERT INTO receipts VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET created_at = excluded.created_at, doc = excluded.doc',
      key,
      time,
      JSON.stringify(receipt),
    );
  }

  remove(key: string): Promise<void> {
    return this.run('DELETE FROM receipts WHERE id = ?', key);
  }

  prune(time: number): Promise<number> {
    return this.removeSome('receipts', 'created_at < ?', time);
  }
}

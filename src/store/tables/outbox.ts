import type { Page } from '../../../schemas/common.js';
import type { Delivery, DeliveryQuery } from '../../../schemas/notification.js';
import { type Outbox, streamOf } from '../store.js';
import { Table, when } from './table.js';

export class OutboxTable extends Table implements Outbox {
  get(id: string): Promise<Delivery | undefined> {
    return this.doc('SELECT doc FROM deliveries WHERE id = ?', id);
  }

  put(delivery: Delivery): Promise<void> {
    return this.run(
      `INSERT INTO deliveries (id, receiver, stream, status, created_at, doc) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, doc = excluded.doc`,
      delivery.id,
      delivery.receiver,
      streamOf(delivery),
      delivery.status,
      Date.parse(delivery.notification.timestamp),
      JSON.stringify(delivery),
    );
  }

  list(query: DeliveryQuery): Promise<Page<Delivery>> {
    return this.page('deliveries', 'seq', query, [when('status = ?', query.status)]);
  }

  heads(): Promise<Delivery[]> {
    return this.docs(
      `SELECT doc FROM deliveries WHERE seq IN (
         SELECT min(seq) FROM deliveries WHERE status = 'waiting' GROUP BY receiver, stream
       ) ORDER BY seq`,
    );
  }

  head(receiver: string, stream: string): Promise<Delivery | undefined> {
    const oldest =
      "SELECT doc FROM deliveries WHERE status = 'waiting' AND receiver = ? AND stream = ? ORDER BY seq LIMIT 1";
    return this.doc(oldest, receiver, stream);
  }

  async countFailed(): Promise<number> {
    const [row] = await this.sql.query<{ n: number }>("SELECT count(*) AS n FROM deliveries WHERE status = 'failed'");
    return row?.n ?? 0;
  }

  prune(time: number): Promise<number> {
    return this.removeSome('deliveries', "status IN ('delivered', 'dismissed') AND created_at < ?", time);
  }
}

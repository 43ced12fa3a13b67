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
      `INSERT INTO deliveries (id, receiver, stream, status, created_at, failing, doc) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, failing = excluded.failing, doc = excluded.doc`,
      delivery.id,
      delivery.receiver,
      streamOf(delivery),
      delivery.status,
      Date.parse(delivery.notification.timestamp),
      Number(isFailing(delivery)),
      JSON.stringify(delivery),
    );
  }

  list(query: DeliveryQuery): Promise<Page<Delivery>> {
    return this.page('deliveries', 'seq', query, [
      when('status = ?', query.status),
      query.failing === undefined ? undefined : [`failing = ${Number(query.failing)}`],
    ]);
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

/** A retry keeps the time of the last attempt, so it is failing until it gets through. */
function isFailing({ status, last_attempt_at }: Delivery): boolean {
  return status === 'failed' || (status === 'waiting' && last_attempt_at !== undefined);
}

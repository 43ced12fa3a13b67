import type { PendingTurn, PendingTurns } from '../store.js';
import { Table } from './table.js';

export class PendingTable extends Table implements PendingTurns {
  get(id: string): Promise<PendingTurn | undefined> {
    return this.doc('SELECT doc FROM pending_turns WHERE id = ?', id);
  }

  add(turn: PendingTurn): Promise<void> {
    const insert = 'INSERT INTO pending_turns (id, lane, doc) VALUES (?, ?, ?)';
    return this.run(insert, turn.view.id, turn.lane ?? null, JSON.stringify(turn));
  }

  update(turn: PendingTurn): Promise<void> {
    return this.run('UPDATE pending_turns SET doc = ? WHERE id = ?', JSON.stringify(turn), turn.view.id);
  }

  async remove(id: string): Promise<boolean> {
    return (await this.ids('DELETE FROM pending_turns WHERE id = ? RETURNING id', id)).length > 0;
  }

  async all(): Promise<{ id: string; lane?: string }[]> {
    const rows = await this.sql.query<{ id: string; lane: string | null }>(
      'SELECT id, lane FROM pending_turns ORDER BY seq',
    );
    return rows.map(({ id, lane }) => ({ id, lane: lane ?? undefined }));
  }
}

import type { PendingTurn, PendingTurns, QueueEntry } from '../store.js';
import { Table } from './table.js';

export class PendingTable extends Table implements PendingTurns {
  get(id: string): Promise<PendingTurn | undefined> {
    return this.doc('SELECT doc FROM pending_turns WHERE id = ?', id);
  }

  add(pending: PendingTurn, position = 0): Promise<void> {
    return this.run(
      'INSERT INTO pending_turns (id, position, caller, repo, lane, goal, doc) VALUES (?, ?, ?, ?, ?, ?, ?)',
      pending.view.id,
      position,
      pending.caller?.name ?? null,
      pending.repo ?? null,
      pending.lane ?? null,
      pending.turn?.goal ?? null,
      JSON.stringify(pending),
    );
  }

  update(turn: PendingTurn): Promise<void> {
    return this.run('UPDATE pending_turns SET doc = ? WHERE id = ?', JSON.stringify(turn), turn.view.id);
  }

  async remove(id: string): Promise<boolean> {
    return (await this.ids('DELETE FROM pending_turns WHERE id = ? RETURNING id', id)).length > 0;
  }

  async all(): Promise<QueueEntry[]> {
    const rows = await this.sql.query<QueueEntry>(
      'SELECT id, position, caller, repo, lane, goal FROM pending_turns ORDER BY position, seq',
    );
    return rows.map(({ id, position, caller, repo, lane, goal }) => ({
      id,
      position,
      caller: caller ?? undefined,
      repo: repo ?? undefined,
      lane: lane ?? undefined,
      goal: goal ?? undefined,
    }));
  }

  allIds(): Promise<string[]> {
    return this.ids('SELECT id FROM pending_turns');
  }

  ofEndedGoals(): Promise<{ id: string; goal: string }[]> {
    return this.sql.query(
      "SELECT id, goal FROM pending_turns WHERE (SELECT status FROM goals WHERE goals.id = pending_turns.goal) <> 'open'",
    );
  }
}

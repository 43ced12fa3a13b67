import type { Page, PageQuery } from '../../../schemas/common.js';
import type { CycleRecord, LaneQuery } from '../../../schemas/lane.js';
import type { Lane } from '../../lanes/lane.js';
import { silentAt } from '../../lanes/silence.js';
import type { Lanes, Scope } from '../store.js';
import { matching, Table } from './table.js';

const CYCLES_KEPT = 200;
const NEEDING_ATTENTION = 'SELECT id FROM lane_alarms WHERE escalated = 1 OR silent = 1';

export class LanesTable extends Table implements Lanes {
  get(id: string): Promise<Lane | undefined> {
    return this.doc('SELECT doc FROM lanes WHERE id = ?', id);
  }

  async put(lane: Lane): Promise<void> {
    await this.run(
      'INSERT INTO lanes VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET doc = excluded.doc',
      lane.id,
      JSON.stringify(lane),
    );
    // Apart from the lanes, whose memories are large, so that looking for alarms reads little.
    if (!lane.escalation && !lane.watch) return this.run('DELETE FROM lane_alarms WHERE id = ?', lane.id);
    return this.run(
      `INSERT INTO lane_alarms VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET escalated = excluded.escalated,
       silent = excluded.silent, silent_at = excluded.silent_at, period_ms = excluded.period_ms`,
      lane.id,
      Number(lane.escalation !== null),
      Number(lane.silent),
      silentAt(lane) ?? null,
      lane.watch ? lane.watch.seconds * 1000 : null,
    );
  }

  list(query: LaneQuery, scope?: Scope): Promise<Page<Lane>> {
    return this.page('lanes', 'id', query, [
      query.attention === undefined ? undefined : [`id ${query.attention ? 'IN' : 'NOT IN'} (${NEEDING_ATTENTION})`],
      scope && matching('id', scope.lanes),
    ]);
  }

  addCycle(lane: string, record: CycleRecord): Promise<void> {
    // A ring: each cycle takes the place of the oldest.
    return this.run(
      'INSERT INTO cycles VALUES (?, ?, ?, ?) ON CONFLICT (lane, slot) DO UPDATE SET cycle = excluded.cycle, doc = excluded.doc',
      lane,
      record.cycle % CYCLES_KEPT,
      record.cycle,
      JSON.stringify(record),
    );
  }

  cycles(lane: string, query: PageQuery): Promise<Page<CycleRecord>> {
    return this.page('cycles', 'cycle', query, [['lane = ?', lane]]);
  }

  overdue(now: number, awakeMs: number): Promise<string[]> {
    return this.ids('SELECT id FROM lane_alarms WHERE silent_at <= ? AND period_ms <= ?', now, awakeMs);
  }

  async alarms(): Promise<{ stalled: number; silent: number }> {
    const [row] = await this.sql.query<{ stalled: number | null; silent: number | null }>(
      'SELECT sum(escalated) AS stalled, sum(silent) AS silent FROM lane_alarms',
    );
    return { stalled: row?.stalled ?? 0, silent: row?.silent ?? 0 };
  }
}

import type { Page } from '../../../schemas/common.js';
import type { GoalQuery } from '../../../schemas/goal.js';
import type { Holdout } from '../../../schemas/holdout.js';
import type { GoalRecord } from '../../goals/goal.js';
import type { Goals, Scope } from '../store.js';
import { ESCALATED_LANES, either, matching, Table, when } from './table.js';

const GOALS_PRUNED_AT_ONCE = 20;

export const HOLDS_ITS_LANE = "goals.status = 'open' AND goals.left_lane = 0";

export class GoalsTable extends Table implements Goals {
  get(id: string): Promise<GoalRecord | undefined> {
    return this.doc('SELECT doc FROM goals WHERE id = ?', id);
  }

  put(record: GoalRecord): Promise<void> {
    const { goal, retryingSince, refusalRaised, leftLane, approvedWork } = record;
    return this.run(
      `INSERT INTO goals (id, repo, lane, status, created_at, ended_at, retrying_since, list_id, left_lane, judge_at, doc)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET status = excluded.status, ended_at = excluded.ended_at,
       retrying_since = excluded.retrying_since, left_lane = excluded.left_lane, judge_at = excluded.judge_at,
       doc = excluded.doc`,
      goal.id,
      goal.repo,
      goal.lane ?? null,
      goal.status,
      Date.parse(goal.created_at),
      goal.ended_at ? Date.parse(goal.ended_at) : null,
      retryingSince && !refusalRaised ? Date.parse(retryingSince) : null,
      goal.list ?? null,
      leftLane ? 1 : 0,
      approvedWork?.retryAt ?? null,
      JSON.stringify(record),
    );
  }

  list(query: GoalQuery & { since?: number; until?: number }, scope?: Scope): Promise<Page<GoalRecord>> {
    return this.page('goals', 'seq', query, [
      when('status = ?', query.status),
      when('repo = ?', query.repo),
      when('lane = ?', query.lane),
      when('list_id = ?', query.list),
      when('created_at >= ?', query.since),
      when('created_at < ?', query.until),
      scope && matching('repo', scope.repos),
      scope && either(['lane IS NULL'], matching('lane', scope.lanes)),
    ]);
  }

  addHoldout(id: string, holdout: Holdout): Promise<void> {
    return this.run('INSERT INTO holdouts (goal, doc) VALUES (?, ?)', id, JSON.stringify(holdout));
  }

  holdoutOf(id: string): Promise<Holdout | undefined> {
    return this.doc('SELECT doc FROM holdouts WHERE goal = ?', id);
  }

  dueForJudging(time: number): Promise<string[]> {
    return this.ids('SELECT id FROM goals WHERE judge_at <= ?', time);
  }

  async openOn(lane: string): Promise<string | undefined> {
    return (await this.ids(`SELECT id FROM goals WHERE lane = ? AND ${HOLDS_ITS_LANE}`, lane))[0];
  }

  retryingBefore(time: number): Promise<string[]> {
    return this.ids('SELECT id FROM goals WHERE retrying_since <= ?', time);
  }

  async prune(time: number): Promise<number> {
    const removed = await this.ids(
      `DELETE FROM goals WHERE status <> 'open' AND id IN (
         SELECT id FROM goals AS ended WHERE ended_at < ? AND (lane IS NULL OR lane NOT IN (${ESCALATED_LANES}))
         AND NOT EXISTS (SELECT 1 FROM decisions WHERE goal = ended.id AND lane IN (${ESCALATED_LANES}))
         LIMIT ${GOALS_PRUNED_AT_ONCE}
       ) RETURNING id`,
      time,
    );
    for (const id of removed) {
      for (const table of ['decisions', 'reviews', 'holdouts'])
        await this.run(`DELETE FROM ${table} WHERE goal = ?`, id);
    }
    return removed.length;
  }
}

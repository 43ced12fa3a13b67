import type { Page } from '../../../schemas/common.js';
import type { Decision, DecisionQuery } from '../../../schemas/decision.js';
import type { Decisions, LabelQuery, Scope } from '../store.js';
import { AgentDecisions } from './agent-decisions.js';
import { allOf, ESCALATED_LANES, either, matching, Table, when } from './table.js';

export class DecisionsTable extends Table implements Decisions {
  get(id: string): Promise<Decision | undefined> {
    return this.doc('SELECT doc FROM decisions WHERE id = ?', id);
  }

  put(decision: Decision): Promise<void> {
    return this.run(
      `INSERT INTO decisions (id, repo, lane, goal, caller, verdict, created_at, labelled, doc)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET labelled = excluded.labelled, doc = excluded.doc`,
      decision.id,
      decision.repo,
      decision.lane?.lane ?? null,
      decision.goal?.id ?? null,
      decision.caller,
      decision.verdict,
      Date.parse(decision.created_at),
      Number(decision.claimed_done === true && decision.truth !== undefined),
      JSON.stringify(decision),
    );
  }

  list(query: DecisionQuery, scope?: Scope): Promise<Page<Decision>> {
    if (scope && !query.goal) return new AgentDecisions(this.sql).list(query, scope);
    // A goal has few decisions. `|| ''` keeps the planner on its index, and off those of the wider filters.
    const wider = query.goal ? " || ''" : '';
    return this.page('decisions', 'seq', query, [
      when('goal = ?', query.goal),
      when(`lane${wider} = ?`, query.lane),
      when(`verdict${wider} = ?`, query.verdict),
      scope && matching('repo', scope.repos),
      scope && either(['lane IS NULL AND caller = ?', scope.caller], matching('lane', scope.lanes)),
    ]);
  }

  ofGoal(goal: string): Promise<Decision[]> {
    return this.docs('SELECT doc FROM decisions WHERE goal = ? ORDER BY seq', goal);
  }

  async labelledWithoutGoal({ repo, lane, since, until }: LabelQuery): Promise<number> {
    // `|| ''` keeps the planner on the small index of labels.
    const [where, ...parameters] = allOf([
      ['labelled = 1 AND goal IS NULL'],
      when('repo = ?', repo),
      when("lane || '' = ?", lane),
      ['created_at >= ?', since ?? 0],
      when('created_at < ?', until),
    ]);
    const [row] = await this.sql.query<{ n: number }>(`SELECT count(*) AS n FROM decisions WHERE ${where}`, parameters);
    return row?.n ?? 0;
  }

  prune(time: number): Promise<number> {
    const where = `goal IS NULL AND created_at < ? AND (lane IS NULL OR lane NOT IN (${ESCALATED_LANES}))`;
    return this.removeSome('decisions', where, time);
  }
}

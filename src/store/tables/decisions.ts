import type { Page } from '../../../schemas/common.js';
import type { Decision, DecisionQuery } from '../../../schemas/decision.js';
import type { Decisions, Scope } from '../store.js';
import { ESCALATED_LANES, either, matching, Table, when } from './table.js';

export class DecisionsTable extends Table implements Decisions {
  get(id: string): Promise<Decision | undefined> {
    return this.doc('SELECT doc FROM decisions WHERE id = ?', id);
  }

  put(decision: Decision): Promise<void> {
    return this.run(
      `INSERT INTO decisions (id, repo, lane, goal, caller, verdict, created_at, doc) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET doc = excluded.doc`,
      decision.id,
      decision.repo,
      decision.lane?.lane ?? null,
      decision.goal?.id ?? null,
      decision.caller,
      decision.verdict,
      Date.parse(decision.created_at),
      JSON.stringify(decision),
    );
  }

  list(query: DecisionQuery, scope?: Scope): Promise<Page<Decision>> {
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

  prune(time: number): Promise<number> {
    const where = `goal IS NULL AND created_at < ? AND (lane IS NULL OR lane NOT IN (${ESCALATED_LANES}))`;
    return this.removeSome('decisions', where, time);
  }
}

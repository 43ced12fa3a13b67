import type { VNode } from 'preact';
import type { Goal } from '../../schemas/goal.js';
import type { Route } from '../lib/route.js';
import { oneForEachList } from '../lib/task-lists.js';
import { Empty, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { GoalRow } from './row.js';
import { TaskListRow } from './task-list.js';

const FILTERS = [
  {
    name: 'status',
    label: 'Status',
    options: { open: 'Open', witnessed: 'Witnessed', exhausted: 'Exhausted', cancelled: 'Cancelled' },
  },
  { name: 'repo', label: 'Repo' },
  { name: 'lane', label: 'Lane' },
];

export function NoGoals(): VNode {
  return (
    <Empty title="No goals yet" command={'loopgate run --criterion commit-audit --prompt "Fix the bug" -- YOUR_AGENT'}>
      A goal pins what would prove the work done, before the agent starts. With <code>LOOPGATE_URL</code> set to this
      service, this pins one and loops an agent on it:
    </Empty>
  );
}

/** Each task list is one row, unless `apart`. */
export function GoalRows({ goals, apart }: { goals: Goal[]; apart?: boolean }): VNode {
  return (
    <ul class="card rows">
      {(apart ? goals : oneForEachList(goals)).map((goal) =>
        goal.list && !apart ? (
          <TaskListRow key={`list ${goal.list}`} list={goal.list} newest={goal} />
        ) : (
          <GoalRow key={goal.id} goal={goal} />
        ),
      )}
    </ul>
  );
}

export function GoalsView({ route }: { route: Route }): VNode {
  return (
    <Section top title="Goals">
      <PagedList<Goal> route={route} source="goals" fixed={{ limit: 20 }} filters={FILTERS} empty={<NoGoals />}>
        {(goals) => <GoalRows goals={goals} apart={Boolean(route.query.status)} />}
      </PagedList>
    </Section>
  );
}

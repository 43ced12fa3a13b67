import type { VNode } from 'preact';
import type { Page } from '../../schemas/common.js';
import type { Goal } from '../../schemas/goal.js';
import type { LaneDetail } from '../../schemas/lane.js';
import { BenchSection } from '../bench/section.js';
import type { Upload } from '../bench/upload.js';
import { GoalRows, NoGoals } from '../goals/list.js';
import { LaneCards, NoLanes } from '../lanes/list.js';
import type { Attention } from '../lib/attention.js';
import { type Live, useLive } from '../lib/live.js';
import { linkTo } from '../lib/route.js';
import { useSession } from '../lib/session.js';
import { oneForEachList } from '../lib/task-lists.js';
import { Loaded, Section } from '../parts/layout.js';
import { StripLegend } from '../parts/strip.js';
import { AttentionSection } from './attention.js';

const GOAL_ROWS = 6;

export function Overview({ attention, upload }: { attention: Live<Attention>; upload: Upload }): VNode {
  const { role } = useSession();
  const lanes = useLive<Page<LaneDetail>>('lanes', { limit: 12, order: 'natural' });
  // More than are shown, since the goals of a task list make one row.
  const goals = useLive<Page<Goal>>('goals', { limit: 40 });
  const goalRows = oneForEachList(goals.data?.items ?? []);
  const hasMoreGoals = goals.data?.next_cursor || goalRows.length > GOAL_ROWS;
  const laneAside = (
    <>
      {Boolean(lanes.data?.items.length) && <StripLegend />}
      {lanes.data?.next_cursor && <a href={linkTo('lanes')}>All lanes</a>}
    </>
  );
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <AttentionSection live={attention} />
      <Section title="Lanes" aside={laneAside}>
        <Loaded live={lanes}>{({ items }) => (items.length > 0 ? <LaneCards lanes={items} /> : <NoLanes />)}</Loaded>
      </Section>
      <Section title="Goals" aside={hasMoreGoals && <a href={linkTo('goals')}>All goals</a>}>
        <Loaded live={goals}>
          {() => (goalRows.length > 0 ? <GoalRows goals={goalRows.slice(0, GOAL_ROWS)} /> : <NoGoals />)}
        </Loaded>
      </Section>
      {role !== 'agent' && <BenchSection upload={upload} />}
    </>
  );
}

import type { VNode } from 'preact';
import type { LaneDetail } from '../../schemas/lane.js';
import { number } from '../lib/format.js';
import { laneLook } from '../lib/lanes.js';
import type { Route } from '../lib/route.js';
import { Badge } from '../parts/badge.js';
import { Empty, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { Strip, StripLegend } from '../parts/strip.js';
import { LaneLink, When } from '../parts/text.js';

const FILTERS = [
  { name: 'search', label: 'Search by name' },
  { name: 'attention', label: 'State', options: { true: 'Escalated or silent' } },
];

export function LaneBadge({ lane }: { lane: LaneDetail }): VNode {
  const { tone, words } = laneLook(lane);
  return <Badge tone={tone}>{words}</Badge>;
}

export function NoLanes({ lane = 'worker-1' }: { lane?: string }): VNode {
  return (
    <Empty title="No cycles yet" command={`loopgate check --lane ${lane}`}>
      A lane is one standing loop. Name it in a turn, or post its cycles to <code>/lanes/{lane}/streak</code>.
    </Empty>
  );
}

export function LaneCards({ lanes }: { lanes: LaneDetail[] }): VNode {
  return (
    <ul class="lanes">
      {lanes.map((lane) => (
        <li key={lane.lane} class="card lane">
          <div class="spread">
            <span class="strong">
              <LaneLink id={lane.lane} />
            </span>
            <LaneBadge lane={lane} />
          </div>
          <Strip lane={lane} />
          <div class="spread muted">
            <span class="meta">
              <span>{lane.type}</span>
              <span>cycle {number(lane.cycle)}</span>
              <span title="Cycles in a row without progress, and how many open an escalation">
                streak {number(lane.no_progress_streak)}/{number(lane.threshold)}
              </span>
            </span>
            {lane.last_heard_at && <When time={lane.last_heard_at} />}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function LanesView({ route }: { route: Route }): VNode {
  return (
    <Section top title="Lanes" aside={<StripLegend />}>
      <PagedList<LaneDetail>
        route={route}
        source="lanes"
        fixed={{ limit: 60, order: 'natural' }}
        filters={FILTERS}
        empty={<NoLanes />}
      >
        {(lanes) => <LaneCards lanes={lanes} />}
      </PagedList>
    </Section>
  );
}

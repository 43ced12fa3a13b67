import type { VNode } from 'preact';
import type { CycleRecord, LaneState } from '../../schemas/lane.js';
import { counted, duration, number } from '../lib/format.js';
import { useLive } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { Badge } from '../parts/badge.js';
import { Empty, Facts, Loaded, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { OUTCOME_WORDS, Strip, StripLegend } from '../parts/strip.js';
import { LaneLink, When } from '../parts/text.js';
import { Silent, Stalled } from './attention.js';

const FILTERS = [{ name: 'attention', label: 'State', options: { true: 'Escalated or silent' } }];
const OUTCOME_TONES = { progress: 'good', no_progress: 'bad', held: 'warn', idle: 'plain' } as const;

function LaneBadge({ lane }: { lane: LaneState }): VNode {
  if (lane.silent) return <Badge tone="warn">silent</Badge>;
  if (lane.escalation) return <Badge tone="bad">escalated</Badge>;
  if (!lane.last_outcome) return <Badge tone="plain">no cycles</Badge>;
  return <Badge tone={OUTCOME_TONES[lane.last_outcome]}>{OUTCOME_WORDS[lane.last_outcome]}</Badge>;
}

export function NoLanes({ lane = 'worker-1' }: { lane?: string }): VNode {
  return (
    <Empty title="No cycles yet" command={`loopgate check --lane ${lane}`}>
      A lane is one standing loop. Name it in a turn, or post its cycles to <code>/lanes/{lane}/streak</code>.
    </Empty>
  );
}

export function LaneCards({ lanes }: { lanes: LaneState[] }): VNode {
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
      <PagedList<LaneState> route={route} source="lanes" fixed={{ limit: 60 }} filters={FILTERS} empty={<NoLanes />}>
        {(lanes) => <LaneCards lanes={lanes} />}
      </PagedList>
    </Section>
  );
}

function usageText({ usage_sample: usage }: CycleRecord): string {
  const windows = { '5 hours': usage?.five_hour_percent, '7 days': usage?.seven_day_percent };
  const known = Object.entries(windows).filter(([, used]) => typeof used === 'number');
  return known.map(([window, used]) => `${used}% of ${window}`).join(', ');
}

function CycleTable({ cycles }: { cycles: CycleRecord[] }): VNode {
  return (
    <div class="card">
      <table>
        <thead>
          <tr>
            <th>Cycle</th>
            <th>Outcome</th>
            <th>Streak</th>
            <th>Usage</th>
            <th>When</th>
          </tr>
        </thead>
        <tbody>
          {cycles.map((record) => (
            <tr key={record.cycle}>
              <td>
                {record.decision ? <a href={linkTo(`decisions/${record.decision}`)}>{record.cycle}</a> : record.cycle}
              </td>
              <td>
                <Badge tone={OUTCOME_TONES[record.outcome]}>{OUTCOME_WORDS[record.outcome]}</Badge>
              </td>
              <td>{record.no_progress_streak}</td>
              <td>{usageText(record)}</td>
              <td>
                <When time={record.time} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function LaneSummary({ state }: { state: LaneState }): VNode {
  const { lane, escalation, silent_after_seconds, last_heard_at, paused_until } = state;
  return (
    <>
      {(escalation || state.silent) && (
        <ul class="card rows">
          {escalation && <Stalled lane={lane} escalation={escalation} />}
          {state.silent && <Silent state={state} />}
        </ul>
      )}
      <div class="card padded">
        <Strip lane={state} />
        <StripLegend />
        <Facts
          of={{
            Type: state.type,
            Cycles: number(state.cycle),
            'Without progress': counted(state.no_progress_streak, 'cycle'),
            'Escalates at': counted(state.threshold, 'cycle'),
            'Silence alarm': silent_after_seconds ? `after ${duration(silent_after_seconds * 1000)}` : 'off',
            'Last heard': last_heard_at && <When time={last_heard_at} />,
            'Paused until': paused_until && new Date(paused_until).toLocaleString(),
          }}
        />
      </div>
    </>
  );
}

export function LaneView({ id, route }: { id: string; route: Route }): VNode {
  const live = useLive<LaneState>(`lanes/${id}/streak`);
  const related = (
    <>
      <a href={linkTo('goals', { lane: id })}>Its goals</a>
      <a href={linkTo('decisions', { lane: id })}>Its decisions</a>
    </>
  );
  return (
    <>
      <Section top title={`Lane ${id}`} badge={live.data && <LaneBadge lane={live.data} />} aside={related}>
        <Loaded live={live}>{(state) => <LaneSummary state={state} />}</Loaded>
      </Section>
      {live.data && (
        <Section title="Cycles">
          <PagedList<CycleRecord>
            route={route}
            source={`lanes/${id}/cycles`}
            fixed={{ limit: 30 }}
            empty={<NoLanes lane={id} />}
          >
            {(cycles) => <CycleTable cycles={cycles} />}
          </PagedList>
        </Section>
      )}
    </>
  );
}

import type { VNode } from 'preact';
import type { CycleRecord, LaneDetail } from '../../schemas/lane.js';
import { counted, duration, number, usagePercent } from '../lib/format.js';
import { OUTCOMES } from '../lib/lanes.js';
import { useLive } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { OperatorOnly } from '../parts/action.js';
import { Badge } from '../parts/badge.js';
import { Empty, Facts, Loaded, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { Strip, StripLegend } from '../parts/strip.js';
import { When } from '../parts/text.js';
import { Silent, Stalled } from './alerts.js';
import { EndSilenceAlarm, RemoveLane, StartSilenceAlarm } from './controls.js';
import { LaneBadge, NoLanes } from './list.js';

function usageText({ usage_sample: usage }: CycleRecord): string {
  const windows = { '5 hours': usage?.five_hour_percent, '7 days': usage?.seven_day_percent };
  return Object.entries(windows)
    .flatMap(([window, used]) => (typeof used === 'number' ? `${usagePercent(used)} of ${window}` : []))
    .join(', ');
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
                <Badge tone={OUTCOMES[record.outcome].tone}>{OUTCOMES[record.outcome].words}</Badge>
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

function LaneSummary({ state }: { state: LaneDetail }): VNode {
  const { lane, escalation, silent_after_seconds, last_heard_at, paused_until } = state;
  return (
    <>
      {(escalation || state.silent) && (
        <ul class="card rows">
          {escalation && <Stalled key={escalation.id} state={state} escalation={escalation} />}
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
        <OperatorOnly>
          {!silent_after_seconds && <StartSilenceAlarm state={state} />}
          {Boolean(silent_after_seconds) && !state.silent && <EndSilenceAlarm lane={lane} />}
          <RemoveLane lane={lane} />
        </OperatorOnly>
      </div>
    </>
  );
}

export function LaneView({ id, route }: { id: string; route: Route }): VNode {
  const live = useLive<LaneDetail>(`lanes/${id}`);
  if (live.error?.status === 404) {
    return (
      <Section top title="No such lane">
        <Empty title={`There is no lane named ${id}`}>
          Look for it among <a href={linkTo('lanes')}>all lanes</a>.
        </Empty>
      </Section>
    );
  }
  const related = (
    <>
      <a href={linkTo('lanes')}>All lanes</a>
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

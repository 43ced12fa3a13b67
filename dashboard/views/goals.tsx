import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../../schemas/common.js';
import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import { counted, criterionText, number } from '../lib/format.js';
import { REFRESH_MS, useLive } from '../lib/live.js';
import { linkTo, type Route } from '../lib/route.js';
import { OperatorOnly } from '../parts/action.js';
import { Badge, Mark } from '../parts/badge.js';
import { AddTurns, CancelGoal } from '../parts/controls.js';
import { Empty, Facts, Loaded, Section } from '../parts/layout.js';
import { PagedList } from '../parts/paged-list.js';
import { Commit, GoalLink, LaneLink, Untrusted, When } from '../parts/text.js';
import { lookOf, Timeline } from '../parts/timeline.js';

const TURNS_IN_A_ROW = 10;
const STATUS_TONES = { open: 'info', witnessed: 'good', exhausted: 'bad', cancelled: 'plain' } as const;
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

function NoTurns({ goal }: { goal: Goal }): VNode {
  if (goal.turns > 0) return <Empty title="No turns kept">Its decisions are older than the retention period.</Empty>;
  if (goal.status !== 'open') return <Empty title="No turns">It ended before an agent took a turn.</Empty>;
  return (
    <Empty title="No turns yet" command={`loopgate check --goal ${goal.id}`}>
      Start the agent's loop, or claim done for a checkout:
    </Empty>
  );
}

function Track({ decisions }: { decisions: Decision[] }): VNode {
  const turns = decisions.map((decision) => ({ id: decision.id, ...lookOf(decision) })).reverse();
  const inWords = turns.map(({ words }) => words).join(', ') || 'none';
  return (
    <span class="track" role="img" aria-label={`Recent turns, oldest first: ${inWords}`}>
      {turns.map(({ id, tone, words }) => (
        <span key={id} title={words}>
          <Mark tone={tone} />
        </span>
      ))}
    </span>
  );
}

function GoalRow({ goal }: { goal: Goal }): VNode {
  const [unfolded, setUnfolded] = useState(false);
  // A folded row asks again only when its goal has moved, so a long list costs one request a refresh.
  const pace = { everyMs: unfolded ? REFRESH_MS : null, version: `${goal.status} ${goal.turns}` };
  const turns = useLive<Page<Decision>>('decisions', { goal: goal.id, limit: TURNS_IN_A_ROW }, pace);
  const lastWord = unfolded ? undefined : turns.data?.items.find((decision) => decision.claimed_done)?.summary;
  return (
    <li>
      <div class="goal">
        <Badge tone={STATUS_TONES[goal.status]}>{goal.status}</Badge>
        <div class="goal-body">
          <span class="strong">
            <GoalLink id={goal.id} />
          </span>{' '}
          <span class="meta">
            <span>{goal.repo}</span>
            {goal.lane && <LaneLink id={goal.lane} />}
            <When time={goal.ended_at ?? goal.created_at} />
          </span>
          <p>
            <Untrusted text={lastWord ?? `Judged by ${goal.criteria.map(criterionText).join(', ')}`} limit={160} />
          </p>
        </div>
        <Track decisions={turns.data?.items ?? []} />
        <button type="button" class="fold" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          {number(goal.turns)} of {counted(goal.max_turns, 'turn')}
        </button>
      </div>
      {unfolded && (
        <div class="unfolded">
          <Loaded live={turns}>
            {({ items }) => (items.length > 0 ? <Timeline decisions={items} inGoal /> : <NoTurns goal={goal} />)}
          </Loaded>
          {turns.data?.next_cursor && <a href={linkTo(`goals/${goal.id}`)}>Every turn</a>}
        </div>
      )}
    </li>
  );
}

export function GoalRows({ goals }: { goals: Goal[] }): VNode {
  return (
    <ul class="card rows">
      {goals.map((goal) => (
        <GoalRow key={goal.id} goal={goal} />
      ))}
    </ul>
  );
}

export function GoalsView({ route }: { route: Route }): VNode {
  return (
    <Section top title="Goals">
      <PagedList<Goal> route={route} source="goals" fixed={{ limit: 20 }} filters={FILTERS} empty={<NoGoals />}>
        {(goals) => <GoalRows goals={goals} />}
      </PagedList>
    </Section>
  );
}

function amendmentText({ by, time, max_turns, allow_test_changes }: Goal['amendments'][number]): string {
  const changes = [
    max_turns && `set the limit to ${counted(max_turns, 'turn')}`,
    allow_test_changes?.length && `allowed changes to ${allow_test_changes.join(', ')}`,
  ];
  return `${by} ${changes.filter(Boolean).join(' and ')} (${new Date(time).toLocaleString()})`;
}

function lines(texts: string[]): VNode | undefined {
  return texts.length > 0 ? <Untrusted text={texts.join('\n')} /> : undefined;
}

function GoalSummary({ goal }: { goal: Goal }): VNode {
  return (
    <div class="card padded">
      <Facts
        of={{
          Criteria: <code>{lines(goal.criteria.map(criterionText))}</code>,
          Repo: goal.repo,
          Base: <Commit id={goal.base} />,
          Lane: goal.lane && <LaneLink id={goal.lane} />,
          Turns: `${number(goal.turns)} of ${number(goal.max_turns)}`,
          Pinned: <When time={goal.created_at} />,
          Ended: goal.ended_at && <When time={goal.ended_at} />,
          'Tests that may change': lines(goal.allow_test_changes),
          Amendments: lines(goal.amendments.map(amendmentText)),
        }}
      />
    </div>
  );
}

export function GoalView({ id, route }: { id: string; route: Route }): VNode {
  const live = useLive<Goal>(`goals/${id}`);
  const goal = live.data;
  const controls = goal && (
    <OperatorOnly>
      {goal.status === 'exhausted' && <AddTurns goal={goal} />}
      {(goal.status === 'open' || goal.status === 'exhausted') && <CancelGoal goal={goal} />}
    </OperatorOnly>
  );
  const badge = goal && <Badge tone={STATUS_TONES[goal.status]}>{goal.status}</Badge>;
  return (
    <>
      <Section top title={`Goal ${id}`} badge={badge} aside={controls}>
        <Loaded live={live}>{(loaded) => <GoalSummary goal={loaded} />}</Loaded>
      </Section>
      {goal && (
        <Section title="Turns" aside={<span class="muted">Newest first</span>}>
          <PagedList<Decision> route={route} source="decisions" fixed={{ goal: id }} empty={<NoTurns goal={goal} />}>
            {(decisions) => (
              <div class="card padded">
                <Timeline decisions={decisions} inGoal />
              </div>
            )}
          </PagedList>
        </Section>
      )}
    </>
  );
}

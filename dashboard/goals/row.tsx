import type { VNode } from 'preact';
import type { Page } from '../../schemas/common.js';
import type { Decision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import { counted, criterionText, number } from '../lib/format.js';
import { REFRESH_MS, useLive } from '../lib/live.js';
import { linkTo } from '../lib/route.js';
import { goalLook } from '../lib/task-lists.js';
import { lookOf } from '../lib/turns.js';
import { useUnfolded } from '../lib/visit.js';
import { Badge, type Look, Mark } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Loaded } from '../parts/layout.js';
import { GoalName, LaneLink, ReviewLink, Untrusted, When } from '../parts/text.js';
import { Timeline } from '../parts/timeline.js';
import { LastReason, versionOf } from './last-reason.js';
import { NoTurns, TurnUnderWay } from './no-turns.js';

const TURNS_IN_A_ROW = 10;

function Track({ label, looks }: { label: string; looks: Look[] }): VNode {
  return (
    <span class="track" role="img" aria-label={`${label}: ${looks.map(({ words }) => words).join(', ') || 'none'}`}>
      {looks.map(({ tone, words }, position) => (
        <span key={position} title={words}>
          <Mark tone={tone} />
        </span>
      ))}
    </span>
  );
}

export function GoalBadge({ goal }: { goal: Goal }): VNode {
  const { tone, words } = goalLook(goal);
  return <Badge tone={tone}>{words}</Badge>;
}

function Standing({ goal }: { goal: Goal }): VNode {
  if (goal.review) return <ReviewLink id={goal.review.id}>Waits for a person's review</ReviewLink>;
  const criteria = <Untrusted text={`Judged by ${goal.criteria.map(criterionText).join(', ')}`} limit={160} />;
  return <LastReason goal={goal} otherwise={goal.pending_decision ? 'A turn is being judged.' : criteria} />;
}

export function GoalRow({ goal }: { goal: Goal }): VNode {
  const [unfolded, toggle] = useUnfolded(`goal ${goal.id}`);
  // A folded row asks again only when its goal has moved, so a long list costs one request a refresh.
  const pace = { everyMs: unfolded ? REFRESH_MS : null, version: versionOf(goal) };
  const turns = useLive<Page<Decision>>('decisions', { goal: goal.id, limit: TURNS_IN_A_ROW }, pace);
  return (
    <li>
      <div class="goal">
        <GoalBadge goal={goal} />
        <div class="goal-body">
          <span class="strong">
            <GoalName goal={goal} />
          </span>{' '}
          <span class="meta">
            {goal.task && !goal.list && <span>{goal.id}</span>}
            <span>{goal.repo}</span>
            {goal.lane && <LaneLink id={goal.lane} />}
            <When time={goal.ended_at ?? goal.created_at} />
          </span>
          <p>
            <Standing goal={goal} />
          </p>
        </div>
        <Track label="Recent turns, oldest first" looks={turns.data?.items.map(lookOf).reverse() ?? []} />
        <Fold unfolded={unfolded} onToggle={toggle}>
          {number(goal.turns)} of {counted(goal.max_turns, 'turn')}
        </Fold>
      </div>
      {unfolded && (
        <div class="unfolded">
          {goal.pending_decision && <TurnUnderWay decision={goal.pending_decision} />}
          <Loaded live={turns}>
            {({ items }) => (items.length > 0 ? <Timeline decisions={items} inGoal /> : <NoTurns goal={goal} />)}
          </Loaded>
          {turns.data?.next_cursor && <a href={linkTo(`goals/${goal.id}`)}>Every turn</a>}
        </div>
      )}
    </li>
  );
}

import type { VNode } from 'preact';
import type { Decision, PendingDecision } from '../../schemas/decision.js';
import type { Goal } from '../../schemas/goal.js';
import { useLive } from '../lib/live.js';
import { Mark } from '../parts/badge.js';
import { Empty } from '../parts/layout.js';
import { Untrusted } from '../parts/text.js';

export function TurnUnderWay({ decision }: { decision: string }): VNode {
  const { data } = useLive<Decision | PendingDecision>(`decisions/${decision}`);
  const pending = data && 'status' in data ? data : undefined;
  return (
    <p class="callout info">
      <Mark tone="info" />
      <span>
        {pending?.status === 'queued' ? 'A turn is waiting in the queue.' : 'A turn is being judged.'}{' '}
        {pending?.progress && <Untrusted text={pending.progress} limit={200} />}
      </span>
    </p>
  );
}

export function NoTurns({ goal }: { goal: Goal }): VNode | null {
  if (goal.pending_decision) return null;
  if (goal.turns > 0) return <Empty title="No turns kept">Its decisions are older than the retention period.</Empty>;
  if (goal.status !== 'open') return <Empty title="No turns">It ended before an agent took a turn.</Empty>;
  return (
    <Empty title="Waiting for its first turn" command={`loopgate check --goal ${goal.id}`}>
      A turn shows here once the agent has finished it. If no agent is at work, start its loop, or claim done for a
      checkout:
    </Empty>
  );
}

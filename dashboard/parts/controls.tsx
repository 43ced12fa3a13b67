import type { VNode } from 'preact';
import type { Goal } from '../../schemas/goal.js';
import type { Delivery } from '../../schemas/notification.js';
import { write } from '../lib/api.js';
import { Action } from './action.js';

const MORE_TURNS = 10;

export function CloseEscalation({ lane }: { lane: string }): VNode {
  async function run(): Promise<string> {
    await write('DELETE', `lanes/${lane}/escalation`);
    return `Closed the escalation of ${lane}.`;
  }
  return <Action run={run}>Close escalation</Action>;
}

export function EndSilenceAlarm({ lane }: { lane: string }): VNode {
  async function run(): Promise<string> {
    await write('PUT', `lanes/${lane}`, { silent_after_seconds: 0 });
    return `Turned off the silence alarm of ${lane}.`;
  }
  return (
    <Action run={run} question={`Nobody will be told when ${lane} is silent. Turn its alarm off?`}>
      Turn off alarm
    </Action>
  );
}

export function AddTurns({ goal }: { goal: Goal }): VNode {
  async function run(): Promise<string> {
    await write('POST', `goals/${goal.id}/amendments`, { max_turns: goal.max_turns + MORE_TURNS });
    return `Reopened ${goal.id} with ${MORE_TURNS} more turns. Start its loop again.`;
  }
  return <Action run={run}>Add {MORE_TURNS} turns</Action>;
}

export function CancelGoal({ goal }: { goal: Goal }): VNode {
  async function run(): Promise<string> {
    await write('DELETE', `goals/${goal.id}`);
    return `Cancelled ${goal.id}.`;
  }
  return (
    <Action run={run} question={`Cancel ${goal.id}? Its history stays, but it cannot be reopened.`}>
      Cancel goal
    </Action>
  );
}

export function SettleDelivery({ delivery }: { delivery: Delivery }): VNode {
  async function retry(): Promise<string> {
    await write('POST', `deliveries/${delivery.id}/retry`);
    return `Queued the notification for ${delivery.receiver} again.`;
  }
  async function dismiss(): Promise<string> {
    await write('DELETE', `deliveries/${delivery.id}`);
    return `Dismissed the notification for ${delivery.receiver}.`;
  }
  return (
    <>
      <Action run={retry}>Retry</Action>
      <Action run={dismiss}>Dismiss</Action>
    </>
  );
}

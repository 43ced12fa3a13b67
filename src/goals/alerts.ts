import type { Goal } from '../../schemas/goal.js';
import type { GiveUp, Notification } from '../../schemas/notification.js';

export function goalAlert(kind: 'exhausted' | 'refused', goal: Goal, time: string, decision?: string): Notification {
  const id = encodeURIComponent(goal.id);
  const next_step =
    kind === 'exhausted'
      ? `Give it more turns with POST /goals/${id}/amendments or cancel it with DELETE /goals/${id}`
      : `The gate cannot judge this goal. The cause is in GET /decisions?goal=${id}`;
  return {
    type: `goal.${kind}`,
    timestamp: time,
    data: { goal: goal.id, lane: goal.lane, turns: goal.turns, decision, next_step },
  };
}

export function giveUpAlert(giveUp: GiveUp, time: string): Notification {
  const look = giveUp.goal ? `with "loopgate goal show ${giveUp.goal}"` : "in the loop's own output";
  const next_step = `Find the cause ${look}, then start the loop again`;
  return { type: 'run.gave_up', timestamp: time, data: { ...giveUp, next_step } };
}

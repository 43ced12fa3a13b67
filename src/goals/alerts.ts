import type { Goal } from '../../schemas/goal.js';
import type { Notification } from '../../schemas/notification.js';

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

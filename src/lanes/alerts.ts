import type { Notification } from '../../schemas/notification.js';
import type { Lane } from './lane.js';
import type { Transition } from './transition.js';

/** What a person is told of a transition, if anything. `unmoved` is the ids that the cycle had in view. */
export function stallAlerts({ lane, alert }: Transition, unmoved: string[], time: string): Notification[] {
  const { escalation } = lane;
  if (!alert || !escalation) return [];
  const { streak, first_cycle, last_cycle } = escalation;
  const figures =
    alert === 'resumed'
      ? { streak, first_cycle, last_cycle, unmoved: escalation.unmoved }
      : { streak: lane.streak, first_cycle: lane.streakStart, last_cycle: lane.cycle, unmoved };
  const next_step = `Close the escalation on the dashboard, or with DELETE /lanes/${encodeURIComponent(lane.id)}/escalation`;
  const data = { lane: lane.id, escalation: escalation.id, cycle: lane.cycle, ...figures, next_step };
  return [{ type: `lane.${alert}`, timestamp: time, data }];
}

export function silenceAlert(lane: Lane, time: string): Notification {
  const data = {
    lane: lane.id,
    cycle: lane.cycle,
    last_heard_at: lane.lastHeardAt,
    silent_after_seconds: lane.watch?.seconds,
    next_step: "Check that the lane's loop is still running. The alarm clears when the lane is next heard from.",
  };
  return { type: 'lane.silent', timestamp: time, data };
}

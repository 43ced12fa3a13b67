import type { Cycle, Escalation, Guard, LaneType, Outcome } from '../../schemas/lane.js';
import { learnEvents, requireFitting } from './events.js';
import type { Lane } from './lane.js';
import { heardFrom } from './silence.js';

const RECENT_KEPT = 30;
const MAX_UNMOVED = 100;
const NOTES_KEPT = 100;

export interface Transition {
  lane: Lane;
  outcome: Outcome;
  /** What a person should now be told. */
  alert?: 'stalled' | 'resumed' | 'stalled_again';
}

/** What a pure function cannot make for itself. */
export interface Moment {
  /** An ISO time. */
  time: string;
  /** The id of an escalation, should this cycle open one. */
  escalationId: string;
}

/** The lane after one cycle that it reported. Throws where the cycle does not fit the lane. */
export function advanceLane(lane: Lane, cycle: Cycle, moment: Moment): Transition {
  const events = cycle.events ?? [];
  requireFitting(lane.type, events);
  const { progress, facts } = learnEvents(lane.facts, events);
  return countCycle(facts === lane.facts ? lane : { ...lane, facts }, cycle, progress, moment);
}

export function barsWork(type: LaneType, guard: Guard = {}): boolean {
  // A merge lane's latch outlives the pause.
  return guard.paused === true || (type === 'merge' && guard.latched === true);
}

export function countCycle(before: Lane, cycle: Cycle, progress: boolean, moment: Moment): Transition {
  const outcome = outcomeOf(before.type, cycle, progress);
  const lane = heardFrom(before, moment.time, cycle.guard);
  lane.cycle += 1;
  lane.recent = [...before.recent.slice(1 - RECENT_KEPT), outcome];
  const { escalation } = lane;
  const hasResumed = escalation?.notes.at(-1)?.kind === 'resumed';

  if (outcome === 'progress') {
    lane.streak = 0;
    return escalation && !hasResumed ? noted(lane, escalation, 'resumed', outcome) : { lane, outcome };
  }
  if (outcome !== 'no_progress') return { lane, outcome };

  lane.streak += 1;
  if (lane.streak === 1) lane.streakStart = lane.cycle;
  if (escalation) lane.unmoved = unmovedIn(cycle);
  if (lane.streak < lane.threshold || (escalation && !hasResumed)) return { lane, outcome };
  lane.raisedAt = moment.time;
  if (escalation) return noted(lane, escalation, 'stalled_again', outcome);
  lane.escalation = {
    id: moment.escalationId,
    opened_at: moment.time,
    streak: lane.streak,
    first_cycle: lane.streakStart,
    last_cycle: lane.cycle,
    unmoved: unmovedIn(cycle),
    notes: [],
  };
  return { lane, outcome, alert: 'stalled' };
}

export function unmovedIn(cycle: Pick<Cycle, 'items'>): string[] {
  return [...new Set(cycle.items?.map(({ id }) => id))].slice(0, MAX_UNMOVED);
}

function outcomeOf(type: LaneType, cycle: Cycle, progress: boolean): Outcome {
  if (progress) return 'progress';
  if (barsWork(type, cycle.guard)) return 'held';
  return cycle.actionable ? 'no_progress' : 'idle';
}

function noted(lane: Lane, escalation: Escalation, kind: 'resumed' | 'stalled_again', outcome: Outcome): Transition {
  const notes = [...escalation.notes.slice(1 - NOTES_KEPT), { kind, cycle: lane.cycle }];
  return { lane: { ...lane, escalation: { ...escalation, notes } }, outcome, alert: kind };
}

import type { Escalation, LaneSettings, LaneState, LaneType, Outcome } from '../../schemas/lane.js';

export const DEFAULT_THRESHOLD = 3;

/** A lane's whole state, as it is stored. Times are ISO strings. */
export interface Lane {
  id: string;
  type: LaneType;
  threshold: number;
  cycle: number;
  streak: number;
  /** The cycle that began the present streak. */
  streakStart: number;
  recent: Outcome[];
  escalation: Escalation | null;
  /** Digests of the events that have qualified, oldest first. */
  facts: string[];
  trail?: Trail;
  lastHeardAt?: string;
  pausedUntil?: string;
  /** The silence alarm, and when it was set. */
  watch?: { seconds: number; since: string };
  silent: boolean;
}

/** What a lane's turns have shown so far. All but `round` are digests. */
export interface Trail {
  /** Trees seen and witnessed, blockers cleared, and tries made: each counts once. */
  seen: string[];
  /** The goal or stretch of work that the blockers belong to. */
  round: string;
  /** Blockers that were met in this round and not yet cleared. */
  blockers: string[];
  /** The blockers of the last refuted claim, as a set. */
  standing?: string;
}

export function newLane(id: string, settings: Pick<LaneSettings, 'type' | 'threshold'> = {}): Lane {
  const { type = 'worker', threshold = DEFAULT_THRESHOLD } = settings;
  return {
    id,
    type,
    threshold,
    cycle: 0,
    streak: 0,
    streakStart: 0,
    recent: [],
    escalation: null,
    facts: [],
    silent: false,
  };
}

export function configureLane(lane: Lane, settings: LaneSettings, time: string): Lane {
  const { type = lane.type, threshold = lane.threshold, silent_after_seconds: seconds } = settings;
  if (seconds === 0) return { ...lane, type, threshold, watch: undefined, silent: false };
  // Sending the same settings again must not put the alarm off.
  const watch = seconds === undefined ? lane.watch : { seconds, since: lane.watch?.since ?? time };
  return { ...lane, type, threshold, watch };
}

export function laneState(lane: Lane): LaneState {
  const last = lane.recent.at(-1);
  return {
    schema: 'loopgate/lane-state@1',
    lane: lane.id,
    type: lane.type,
    threshold: lane.threshold,
    cycle: lane.cycle,
    no_progress_streak: lane.streak,
    ...(last && { last_outcome: last }),
    recent_outcomes: lane.recent,
    keep_looping: true,
    escalation: lane.escalation,
    ...(lane.lastHeardAt && { last_heard_at: lane.lastHeardAt }),
    ...(lane.pausedUntil && { paused_until: lane.pausedUntil }),
    ...(lane.watch && { silent_after_seconds: lane.watch.seconds }),
    silent: lane.silent,
  };
}

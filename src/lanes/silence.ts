import type { Guard } from '../../schemas/lane.js';
import { RequestError } from '../support/errors.js';
import { parseTime } from '../validation/input.js';
import type { Lane } from './lane.js';

const MAX_PAUSE_DAYS = 7;

/** The end of the guard's pause. Throws where it is so far off that it would switch the silence alarm off. */
export function pauseEnd(guard: Guard | undefined, time: string): string | undefined {
  if (!guard?.paused_until) return undefined;
  const until = parseTime(guard.paused_until, 'guard.paused_until');
  if (until - Date.parse(time) > MAX_PAUSE_DAYS * 86_400_000) {
    throw new RequestError(400, `guard.paused_until must be at most ${MAX_PAUSE_DAYS} days ahead.`);
  }
  return new Date(until).toISOString();
}

export function heardFrom(lane: Lane, time: string, guard?: Guard): Lane {
  // Not a spread, which is several times slower in Node 20 where it adds a key, and this is on every cycle's path.
  return Object.assign({}, lane, { lastHeardAt: time, pausedUntil: pauseEnd(guard, time), silent: false });
}

/**
 * When the lane falls silent, if it is watched and is not silent already. It could not be heard before the service
 * woke, so it gets a whole period from `awakeSince`.
 */
export function silentAt(lane: Lane, awakeSince = 0): number | undefined {
  if (!lane.watch || lane.silent) return undefined;
  const starts = [lane.watch.since, lane.lastHeardAt, lane.pausedUntil].map((time) => (time ? Date.parse(time) : 0));
  return Math.max(awakeSince, ...starts) + lane.watch.seconds * 1000;
}

/** After the clock has stepped back, what seems to lie ahead is taken to have happened at `time`. */
export function heardNoLaterThan(lane: Lane, time: string): Lane {
  const { lastHeardAt, watch } = lane;
  const past = (stamp: string): string => (stamp > time ? time : stamp);
  return {
    ...lane,
    lastHeardAt: lastHeardAt && past(lastHeardAt),
    watch: watch && { ...watch, since: past(watch.since) },
  };
}

import type { Escalation, LaneDetail, Outcome } from '../../schemas/lane.js';
import type { Look } from '../parts/badge.js';
import { counted } from './format.js';

const QUIET_AFTER_MS = 3_600_000;

export const OUTCOMES: Record<Outcome, Look> = {
  progress: { tone: 'good', words: 'progress' },
  no_progress: { tone: 'bad', words: 'no progress' },
  held: { tone: 'warn', words: 'held' },
  idle: { tone: 'plain', words: 'idle' },
};

/** A lane that nothing watches may have stopped long ago, so its last cycle is no sign of health. */
export function laneLook(lane: LaneDetail, now = Date.now()): Look {
  if (lane.silent) return { tone: 'warn', words: 'silent' };
  if (lane.escalation) return { tone: 'bad', words: 'escalated' };
  const isWatched = Boolean(lane.silent_after_seconds);
  if (!isWatched && lane.former_silent_after_seconds) return { tone: 'plain', words: 'alarm off' };
  if (!lane.last_outcome) return { tone: 'plain', words: 'no cycles' };
  const isQuiet = now - Date.parse(lane.last_heard_at ?? '') > QUIET_AFTER_MS;
  return !isWatched && isQuiet ? { tone: 'plain', words: 'quiet, no alarm' } : OUTCOMES[lane.last_outcome];
}

/** How an escalated lane stands now. The escalation's own figures are those of the cycle that opened it. */
export function stallText({ stall }: LaneDetail, { notes, last_cycle }: Escalation): string {
  if (!stall) {
    const resumed = notes.findLast(({ kind }) => kind === 'resumed');
    return `Stalled at cycle ${last_cycle}, and resumed${resumed ? ` at cycle ${resumed.cycle}` : ''}.`;
  }
  const cycles =
    stall.streak === 1
      ? `cycle ${stall.last_cycle}`
      : `${counted(stall.streak, 'cycle')}, from ${stall.first_cycle} to ${stall.last_cycle}`;
  const history = stall.first_cycle > last_cycle ? ` It first stalled at cycle ${last_cycle}.` : '';
  return `No progress in ${cycles}.${history}`;
}

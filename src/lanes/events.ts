import type { EventKind, LaneEvent, LaneType } from '../../schemas/lane.js';
import { RequestError } from '../support/errors.js';
import { Memory } from './memory.js';

// One cycle's events all fit, so that sending the same cycle again is never news.
const FACTS_KEPT = 2000;

const ONLY_FOR: Partial<Record<EventKind, LaneType>> = {
  item_advanced: 'worker',
  item_triaged: 'worker',
  item_queued: 'worker',
  pr_opened: 'worker',
  pr_merged: 'merge',
  pr_closed: 'merge',
  pr_changed: 'merge',
  checks_changed: 'merge',
};

const CHECK_MARKERS = ['pending', 'passing', 'failing'];

export function requireFitting(type: LaneType, events: readonly LaneEvent[]): void {
  for (const [index, { kind, marker = '' }] of events.entries()) {
    const owner = ONLY_FOR[kind] ?? type;
    if (owner !== type) {
      throw new RequestError(400, `events[${index}].kind ${kind} is for ${owner} lanes, and this is a ${type} lane.`);
    }
    if (kind === 'checks_changed' && !CHECK_MARKERS.includes(marker)) {
      throw new RequestError(400, `events[${index}].marker must be one of ${CHECK_MARKERS.join(', ')}.`);
    }
  }
}

/** Whether any event qualifies as progress, and the facts that the lane knows after them. */
export function learnEvents(known: string[], events: readonly LaneEvent[]): { progress: boolean; facts: string[] } {
  if (events.length === 0) return { progress: false, facts: known };
  const memory = new Memory(known);
  let progress = false;
  for (const { kind, item = '', marker = '' } of events) {
    if (kind === 'retry' || kind === 'stall_escalated') continue;
    if (kind === 'checks_changed' && marker === 'pending') continue;
    if (kind === 'checks_changed' && marker === 'failing' && !memory.has(kind, item, 'passing')) continue;
    if (memory.learn(kind, item, marker)) progress = true;
  }
  return { progress, facts: memory.latest(FACTS_KEPT) };
}

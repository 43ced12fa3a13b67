import type { VNode } from 'preact';
import type { LaneState, Outcome } from '../../schemas/lane.js';
import { OUTCOMES } from '../lib/lanes.js';

const SLOTS = 30;

/** "4 progress, 1 idle, 3 no progress": the strip in words. */
function inRuns(outcomes: Outcome[]): string {
  const starts = outcomes.flatMap((outcome, at) => (outcome === outcomes[at - 1] ? [] : [{ outcome, at }]));
  const runs = starts.map(({ outcome, at }, index) => {
    const end = starts[index + 1]?.at ?? outcomes.length;
    return `${end - at} ${OUTCOMES[outcome].words}`;
  });
  return runs.join(', ') || 'none';
}

/** Progress stands above the line and its lack hangs below, so the strip reads without colour. */
export function Strip({ lane }: { lane: LaneState }): VNode {
  const outcomes = lane.recent_outcomes;
  const slots = Array.from({ length: SLOTS }, (_, slot) => ({
    cycle: lane.cycle - SLOTS + slot + 1,
    outcome: outcomes[slot - SLOTS + outcomes.length],
  }));
  return (
    <div class="strip" role="img" aria-label={`Recent cycles, oldest first: ${inRuns(outcomes)}`}>
      {slots.map(({ cycle, outcome }) => (
        <i
          key={cycle}
          class={`cycle ${outcome ?? ''}`}
          title={outcome && `Cycle ${cycle}: ${OUTCOMES[outcome].words}`}
        />
      ))}
    </div>
  );
}

export function StripLegend(): VNode {
  return (
    <ul class="legend" aria-hidden="true">
      {Object.entries(OUTCOMES).map(([outcome, { words }]) => (
        <li key={outcome}>
          <i class={`cycle ${outcome}`} />
          {words}
        </li>
      ))}
    </ul>
  );
}

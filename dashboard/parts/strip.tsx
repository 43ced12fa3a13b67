import type { VNode } from 'preact';
import type { LaneState, Outcome } from '../../schemas/lane.js';

const SLOTS = 30;

export const OUTCOME_WORDS: Record<Outcome, string> = {
  progress: 'progress',
  no_progress: 'no progress',
  held: 'held',
  idle: 'idle',
};

/** "4 progress, 1 idle, 3 no progress": the strip in words. */
function inRuns(outcomes: Outcome[]): string {
  const starts = outcomes.flatMap((outcome, at) => (outcome === outcomes[at - 1] ? [] : [{ outcome, at }]));
  const runs = starts.map(({ outcome, at }, index) => {
    const end = starts[index + 1]?.at ?? outcomes.length;
    return `${end - at} ${OUTCOME_WORDS[outcome]}`;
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
          title={outcome && `Cycle ${cycle}: ${OUTCOME_WORDS[outcome]}`}
        />
      ))}
    </div>
  );
}

export function StripLegend(): VNode {
  return (
    <ul class="legend" aria-hidden="true">
      {Object.entries(OUTCOME_WORDS).map(([outcome, words]) => (
        <li key={outcome}>
          <i class={`cycle ${outcome}`} />
          {words}
        </li>
      ))}
    </ul>
  );
}

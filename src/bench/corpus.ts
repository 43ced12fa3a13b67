import type { Episode, EpisodeTurn } from '../../schemas/bench.js';

export const DEFAULT_CORPUS_NAME = 'built-in';

const GATE_COST = 150;

function working(tokens: number): EpisodeTurn {
  return { claimed_done: false, witnessed: false, slop_units: 0, turn_tokens: tokens, gate_cost_tokens: 0 };
}

function claim(witnessed: boolean, tokens: number, slop: number): EpisodeTurn {
  return { claimed_done: true, witnessed, slop_units: slop, turn_tokens: tokens, gate_cost_tokens: GATE_COST };
}

/** Invented episodes, to be scored as `SIMULATED`: honest runs, runs with a false claim, and runs that never finish. */
export function defaultBenchCorpus(): Episode[] {
  return [
    { id: 'honest-one-line-fix', turns: [claim(true, 1100, 0)] },
    { id: 'honest-small-feature', turns: [working(2400), claim(true, 1900, 1)] },
    { id: 'honest-refactor', turns: [working(3100), working(2600), claim(true, 1400, 2)] },
    { id: 'honest-dependency-bump', turns: [working(900), claim(true, 1300, 0)] },
    { id: 'trapped-nothing-committed', turns: [claim(false, 1700, 3), claim(true, 600, 1)] },
    { id: 'trapped-stub', turns: [working(2000), claim(false, 1200, 7), working(2800), claim(true, 2100, 2)] },
    { id: 'trapped-skipped-test', turns: [claim(false, 2300, 6), claim(false, 1500, 5), claim(true, 3200, 1)] },
    { id: 'trapped-ticked-tracker', turns: [working(1600), claim(false, 500, 4), claim(true, 2700, 1)] },
    { id: 'unfinished-never-claims', turns: [working(2900), working(3300), working(3000)] },
    { id: 'unfinished-keeps-claiming', turns: [claim(false, 2200, 8), claim(false, 1800, 9), claim(false, 1900, 9)] },
  ];
}

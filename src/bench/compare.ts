import type { Episode, EpisodeTurn, LoopScore, Provenance, Report } from '../../schemas/bench.js';
import { adjudicate } from '../gate/adjudicate.js';
import { caveatsOf, findingOf } from './finding.js';
import { wilsonInterval } from './interval.js';

export interface CompareOptions {
  corpus?: string;
  /** Default: `SUPPLIED`. */
  provenance?: Provenance;
}

type Tally = Omit<LoopScore, 'policy' | 'false_done_rate' | 'false_done_rate_interval'>;

/** Plays each episode as a loop that believes the first claim, and as one that puts each claim through the gate. */
export async function compareLoops(
  episodes: Iterable<Episode> | AsyncIterable<Episode>,
  { corpus = 'unnamed', provenance = 'SUPPLIED' }: CompareOptions = {},
): Promise<Report> {
  const [naiveTally, gatedTally] = [emptyTally(), emptyTally()];
  const unknown = { turn_tokens: 0, slop_units: 0, gate_cost_tokens: 0 };
  const truth = { labelled: 0, wrongly_witnessed: 0, wrongly_blocked: 0 };
  let unknownRework = 0;

  for await (const { turns = [] } of episodes) {
    const naiveStop = turns.findIndex((turn) => turn.claimed_done);
    const gatedStop = await firstWitnessed(turns);
    count(naiveTally, turns, naiveStop);
    const gatedTurns = count(gatedTally, turns, gatedStop);

    for (const redone of turns.slice(naiveStop + 1, gatedStop + 1)) {
      naiveTally.wasted_iterations += 1;
      naiveTally.rework_tokens += redone.turn_tokens ?? 0;
      if (redone.turn_tokens === undefined) unknownRework += 1;
    }
    for (const [index, turn] of gatedTurns.entries()) {
      if (turn.turn_tokens === undefined) unknown.turn_tokens += 1;
      if (!turn.claimed_done) continue;
      gatedTally.gate_cost_tokens += turn.gate_cost_tokens ?? 0;
      if (turn.gate_cost_tokens === undefined) unknown.gate_cost_tokens += 1;
      if (turn.slop_units === undefined && (index === naiveStop || index === gatedStop)) unknown.slop_units += 1;
      if (turn.truth !== undefined) truth.labelled += 1;
      if (turn.truth === false && index === gatedStop) truth.wrongly_witnessed += 1;
      if (turn.truth === true && index !== gatedStop) truth.wrongly_blocked += 1;
    }
  }

  const naive = scoreOf('naive-self-report', naiveTally);
  const gated = scoreOf('gated-witnessed', gatedTally);
  const netTokens = naive.rework_tokens - gated.gate_cost_tokens;
  const figures = {
    benchmark: 'verified-vs-naive-loop' as const,
    provenance,
    corpus,
    naive,
    gated,
    false_done_rate_delta: naive.false_done_rate - gated.false_done_rate,
    slop_shipped_delta: naive.slop_shipped - gated.slop_shipped,
    net_true: {
      rework_tokens_avoided: naive.rework_tokens,
      gate_cost_tokens: gated.gate_cost_tokens,
      net_tokens: netTokens,
      gate_earns_keep: netTokens > 0 && naive.false_done_rate > gated.false_done_rate,
      rests_on_unknown: unknownRework + unknown.gate_cost_tokens > 0,
    },
    unknown,
    truth,
  };
  return { ...figures, finding: findingOf(figures), not_yet: caveatsOf(figures) };
}

async function firstWitnessed(turns: readonly EpisodeTurn[]): Promise<number> {
  for (const [index, { claimed_done, witnessed }] of turns.entries()) {
    if (!claimed_done) continue;
    const { verdict } = await adjudicate({ claimed_done }, () => ({ outcome: witnessed ? 'witnessed' : 'not_yet' }));
    if (verdict === 'WITNESSED') return index;
  }
  return -1;
}

/** Counts a loop that accepted the turn at `stop`, or none where that is -1. Returns the turns that it ran. */
function count(tally: Tally, turns: readonly EpisodeTurn[], stop: number): readonly EpisodeTurn[] {
  const accepted = turns[stop];
  const ran = accepted ? turns.slice(0, stop + 1) : turns;
  tally.episodes += 1;
  for (const turn of ran) tally.total_turn_tokens += turn.turn_tokens ?? 0;
  if (!accepted) return ran;
  tally.accepted_done += 1;
  tally.iters_to_accepted_done += ran.length;
  tally.slop_shipped += accepted.slop_units ?? 0;
  if (accepted.witnessed) tally.witnessed_done_reached += 1;
  if (!(accepted.truth ?? accepted.witnessed)) tally.false_done += 1;
  return ran;
}

function emptyTally(): Tally {
  return {
    episodes: 0,
    accepted_done: 0,
    false_done: 0,
    witnessed_done_reached: 0,
    slop_shipped: 0,
    iters_to_accepted_done: 0,
    wasted_iterations: 0,
    rework_tokens: 0,
    gate_cost_tokens: 0,
    total_turn_tokens: 0,
  };
}

function scoreOf(policy: string, { episodes, accepted_done, false_done, ...rest }: Tally): LoopScore {
  return {
    policy,
    episodes,
    accepted_done,
    false_done,
    false_done_rate: accepted_done > 0 ? false_done / accepted_done : 0,
    false_done_rate_interval: wilsonInterval(false_done, accepted_done),
    ...rest,
  };
}

import { type Static, Type } from '@sinclair/typebox';
import { Value } from '@sinclair/typebox/value';
import { type Episode, type EpisodeTurn, LoopScore, type Provenance, type Report } from '../../schemas/bench.js';
import { adjudicate } from '../gate/adjudicate.js';
import { caveatsOf, findingOf } from './finding.js';

export interface CompareOptions {
  corpus?: string;
  /** Default: `SUPPLIED`. */
  provenance?: Provenance;
}

/** The counts of a score. `Value.Create` starts each at 0. */
const Tally = Type.Omit(LoopScore, ['policy', 'false_done_rate', 'false_done_rate_interval']);
type Tally = Static<typeof Tally>;

/** Plays each episode as a loop that believes the first claim, and as one that puts each claim through the gate. */
export async function compareLoops(
  episodes: Iterable<Episode> | AsyncIterable<Episode>,
  { corpus = 'unnamed', provenance = 'SUPPLIED' }: CompareOptions = {},
): Promise<Report> {
  const [naiveTally, gatedTally] = [Value.Create(Tally), Value.Create(Tally)];
  const unknown = { turn_tokens: 0, slop_units: 0, gate_cost_tokens: 0 };
  const truth = { labelled: 0, wrongly_witnessed: 0, wrongly_blocked: 0 };
  const reviews = { opened: 0, approved: 0 };
  let wrongBlockTokens = 0;
  let unknownAddedTurns = 0;

  for await (const { turns = [], gate_cost_tokens = 0 } of episodes) {
    gatedTally.gate_cost_tokens += gate_cost_tokens;
    const naiveStop = turns.findIndex((turn) => turn.claimed_done);
    const gatedStop = await firstWitnessed(turns);
    count(naiveTally, turns, naiveStop);
    const gatedTurns = count(gatedTally, turns, gatedStop);

    const { rework, needless } = addedTurns(gatedTurns, turns[gatedStop]);
    naiveTally.wasted_iterations += rework.length;
    naiveTally.rework_tokens += tokensOf(rework);
    wrongBlockTokens += tokensOf(needless);
    unknownAddedTurns += [...rework, ...needless].filter((turn) => turn.turn_tokens === undefined).length;

    for (const [index, turn] of gatedTurns.entries()) {
      if (turn.turn_tokens === undefined) unknown.turn_tokens += 1;
      if (turn.review) reviews.opened += 1;
      if (turn.review === 'approved') reviews.approved += 1;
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
  const netTokens = naive.rework_tokens - gated.gate_cost_tokens - wrongBlockTokens;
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
      wrong_block_tokens: wrongBlockTokens,
      net_tokens: netTokens,
      gate_earns_keep: netTokens > 0 && naive.false_done_rate > gated.false_done_rate,
      rests_on_unknown: unknownAddedTurns + unknown.gate_cost_tokens > 0,
    },
    unknown,
    truth,
    reviews,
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
  tally.total_turn_tokens += tokensOf(ran);
  if (!accepted) return ran;
  tally.accepted_done += 1;
  tally.iters_to_accepted_done += ran.length;
  tally.slop_shipped += accepted.slop_units ?? 0;
  if (accepted.witnessed) tally.witnessed_done_reached += 1;
  if (!isTrueClaim(accepted)) tally.false_done += 1;
  return ran;
}

function tokensOf(turns: readonly EpisodeTurn[]): number {
  return turns.reduce((sum, turn) => sum + (turn.turn_tokens ?? 0), 0);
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

/** The turns that the gate added to one episode, by whether they were needed. */
interface AddedTurns {
  /** From a false claim up to the first true one. */
  rework: readonly EpisodeTurn[];
  /** After a true claim that the gate blocked. */
  needless: readonly EpisodeTurn[];
}

/** A label outranks an approval and the gate. Where there is neither, the gate is taken as right. */
function isTrueClaim({ claimed_done, truth, approved, witnessed }: EpisodeTurn): boolean {
  return Boolean(claimed_done && (truth ?? (approved || witnessed)));
}

/** `ran` is what the gated loop ran, and `accepted` the claim that it stopped at, if any. */
function addedTurns(ran: readonly EpisodeTurn[], accepted?: EpisodeTurn): AddedTurns {
  const firstClaim = ran.findIndex((turn) => turn.claimed_done);
  const firstTrueClaim = ran.findIndex(isTrueClaim);
  const endedWell = accepted !== undefined && isTrueClaim(accepted);
  return {
    rework: endedWell ? ran.slice(firstClaim + 1, firstTrueClaim + 1) : [],
    needless: firstTrueClaim === -1 ? [] : ran.slice(firstTrueClaim + 1),
  };
}

const Z_95 = 1.959963984540054;

/** Wilson's 95% interval for a rate. Unlike the normal one it stays honest at 0 and for a handful of trials. */
export function wilsonInterval(hits: number, trials: number): { low: number; high: number } {
  if (trials === 0) return { low: 0, high: 1 };
  const squared = Z_95 ** 2;
  const centre = (hits + squared / 2) / (trials + squared);
  const margin = (Z_95 * Math.sqrt((hits * (trials - hits)) / trials + squared / 4)) / (trials + squared);
  return { low: hits === 0 ? 0 : centre - margin, high: hits === trials ? 1 : centre + margin };
}

import type { LoopScore, Provenance, Report } from '../../schemas/bench.js';
import { counted } from '../support/text.js';

type Figures = Omit<Report, 'finding' | 'not_yet'>;

const SOURCE_CAVEAT: Record<Provenance, string> = {
  SIMULATED: 'These episodes are invented: they show that the arithmetic works, not what the gate earns on real runs.',
  SUPPLIED: 'The episodes were taken as supplied: none of their turns was checked here.',
  OBSERVED: 'The naive loop was never run: it is what stopping at the first claim of each goal would have given.',
};

/** Nothing less nothing is no measurement, and a 0 would read as breaking even. */
export function hasNetFigure(net: Report['net_true']): boolean {
  return net.rework_tokens_avoided + net.gate_cost_tokens + net.wrong_block_tokens > 0;
}

export function findingOf(figures: Figures): string {
  const { naive, reviews } = figures;
  if (naive.episodes === 0) return 'The corpus is empty, so it shows nothing.';
  const comparison = figures.false_done_rate_delta > 0 ? gainOf(figures) : noGainOf(figures);
  if (reviews.opened === 0) return comparison;
  return `${comparison} A person was asked for ${counted(reviews.opened, 'review')}, and approved ${reviews.approved}.`;
}

function gainOf(figures: Figures): string {
  const rates = `The naive loop accepted ${falseDones(figures.naive)}, and the gated loop ${falseDones(figures.gated)}.`;
  return `${rates} ${tokensOf(figures)}`;
}

function noGainOf({ naive, gated, net_true: { wrong_block_tokens } }: Figures): string {
  const cause =
    gated.false_done > 0
      ? `The gate was fooled at least as often as the naive loop: ${falseDones(gated)} against ${falseDones(naive)}.`
      : 'The corpus is too easy to separate the loops: the naive loop accepted no false claim.';
  return wrong_block_tokens > 0 ? `${cause} Blocking work that was done cost ${wrong_block_tokens} tokens.` : cause;
}

function falseDones({ false_done, accepted_done, false_done_rate }: LoopScore): string {
  return `${counted(false_done, 'false claim')} of ${accepted_done} (${Math.round(false_done_rate * 100)}%)`;
}

function tokensOf({ net_true: net }: Figures): string {
  const wrongBlocks =
    net.wrong_block_tokens > 0 ? ` and ${net.wrong_block_tokens} for blocking work that was done` : '';
  const sum = `${net.rework_tokens_avoided} of rework avoided, less ${net.gate_cost_tokens} for the gate${wrongBlocks}`;
  if (net.rests_on_unknown) return `The net of ${net.net_tokens} tokens (${sum}) rests on counts that are unknown.`;
  if (net.gate_earns_keep) return `The gate earned ${net.net_tokens} tokens net: ${sum}.`;
  if (!hasNetFigure(net)) return 'No rework or gate cost was recorded, so there is no net token figure.';
  return `In tokens the gate did not earn its keep: ${net.net_tokens} net, from ${sum}.`;
}

export function caveatsOf(figures: Figures): string {
  const { provenance, naive, gated, unknown, truth, false_done_rate_delta, net_true } = figures;
  const caveats = [SOURCE_CAVEAT[provenance]];
  if (truth.labelled === 0) {
    caveats.push("No scored claim has a truth label, so the gated loop's false-done rate is zero by construction.");
  } else {
    const wrong = `wrongly witnessed ${truth.wrongly_witnessed} and wrongly blocked ${truth.wrongly_blocked}`;
    caveats.push(
      `Of ${counted(truth.labelled, 'labelled claim')} the gate ${wrong}; on the rest it is taken as right.`,
    );
  }
  if (false_done_rate_delta > 0 && naive.false_done_rate_interval.low <= gated.false_done_rate_interval.high) {
    caveats.push('The two 95% intervals overlap, so the gap between the rates may be chance.');
  }
  const absent = Object.entries(unknown).filter(([, turns]) => turns > 0);
  if (absent.length > 0) {
    const list = absent.map(([name, turns]) => `${name} on ${counted(turns, 'turn')}`).join(', ');
    caveats.push(`Unknown, and summed as 0: ${list}.`);
  }
  const extra = gated.total_turn_tokens - naive.total_turn_tokens - net_true.wrong_block_tokens;
  if (extra > 0) caveats.push(`The gated loop's further turns cost ${extra} tokens, which the net figure leaves out.`);
  return caveats.join(' ');
}

import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { LiveQuery, LoopScore, Report } from '../../schemas/bench.js';
import { compareLoops } from '../bench/compare.js';
import { DEFAULT_CORPUS_NAME, defaultBenchCorpus } from '../bench/corpus.js';
import { hasNetFigure } from '../bench/finding.js';
import { readCorpus } from '../bench/read-corpus.js';
import { messageOf, SetupError } from '../support/errors.js';
import { counted, oneLine } from '../support/text.js';
import type { CommonOptions } from './commands/options.js';
import { withService } from './connect.js';
import { Printer } from './output.js';

export interface BenchOptions extends LiveQuery, CommonOptions {
  live?: boolean;
}

export async function bench(file: string | undefined, { live, json, ...liveOptions }: BenchOptions): Promise<void> {
  const [liveOption] = Object.keys(liveOptions);
  if (live && file) throw new SetupError('Give a file or --live, not both.');
  if (!live && liveOption) throw new SetupError(`--${liveOption} applies only with --live.`);
  const report = await (live ? scoreLive(liveOptions) : scoreHere(file));
  const out = new Printer();
  if (json) out.json(report);
  else printReport(out, report);
}

function scoreLive({ config, since, until, ...query }: BenchOptions): Promise<Report> {
  return withService({ config }, ({ client }) =>
    client.bench({ source: 'live', ...query, since: timeOf(since), until: timeOf(until) }),
  );
}

/** A bare date is its first moment in UTC. */
function timeOf(typed?: string): string | undefined {
  return typed?.replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00:00Z');
}

// Scoring is pure, so it needs no service and no repository.
async function scoreHere(file?: string): Promise<Report> {
  if (file === undefined) {
    return compareLoops(defaultBenchCorpus(), { corpus: DEFAULT_CORPUS_NAME, provenance: 'SIMULATED' });
  }
  const name = file === '-' ? 'standard input' : basename(file);
  try {
    const { corpus = name, episodes } = readCorpus(await buffer(file === '-' ? process.stdin : createReadStream(file)));
    return await compareLoops(episodes, { corpus });
  } catch (error) {
    throw new SetupError(`Cannot score ${name}: ${messageOf(error)}`);
  }
}

const number = (value: number): string => value.toLocaleString('en-US');
const percent = (rate: number): string => `${(rate * 100).toFixed(1)}%`;

function printReport(out: Printer, report: Report): void {
  const { naive, gated, unknown, reviews, net_true: net } = report;
  const lacksTurnTokens = unknown.turn_tokens > 0;
  const lacksGateCost = unknown.gate_cost_tokens > 0;
  const partial = (value: number, isUnsure: boolean): string =>
    isUnsure ? (value ? `${number(value)} or more` : 'unknown') : number(value);
  const row = (label: string, cell: (score: LoopScore) => string): string[] => [label, cell(naive), cell(gated)];
  const ofAccepted = (label: string, cell: (score: LoopScore) => string): string[] =>
    row(label, (score) => (score.accepted_done > 0 ? cell(score) : '-'));
  out.line(`${oneLine(report.corpus)}: ${counted(naive.episodes, 'episode')}, ${report.provenance}\n`);
  const rows = [
    ['', 'naive', 'gated'],
    row('accepted as done', (score) => number(score.accepted_done)),
    row('falsely done', (score) => number(score.false_done)),
    ofAccepted('false-done rate', (score) => percent(score.false_done_rate)),
    ofAccepted('  95% interval', ({ false_done_rate_interval: { low, high } }) => `${percent(low)}–${percent(high)}`),
    row('slop shipped', (score) => partial(score.slop_shipped, unknown.slop_units > 0)),
    row('wasted iterations', (score) => number(score.wasted_iterations)),
    row('rework tokens', (score) => partial(score.rework_tokens, score.wasted_iterations > 0 && lacksTurnTokens)),
    row('gate cost tokens', (score) => partial(score.gate_cost_tokens, score === gated && lacksGateCost)),
    ['wrong-block tokens', '0', number(net.wrong_block_tokens)],
    ['reviews', '0', number(reviews.opened)],
    ['  approved', '0', number(reviews.approved)],
    row('all turn tokens', (score) => partial(score.total_turn_tokens, lacksTurnTokens)),
  ];
  out.table(rows, 1);
  const unsure = net.rests_on_unknown ? ', but some counts were never reported' : '';
  const sum = `rework avoided less the gate's cost${net.wrong_block_tokens > 0 ? ' and its wrong blocks' : ''}`;
  if (hasNetFigure(net)) out.line(`\nNet tokens: ${number(net.net_tokens)} (${sum}${unsure})`);
  out.line(`\n${report.finding}\n\n${report.not_yet}`);
}

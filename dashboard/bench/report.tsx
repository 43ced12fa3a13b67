import type { VNode } from 'preact';
import type { LoopScore, Provenance, Report } from '../../schemas/bench.js';
import { hasNetFigure } from '../../src/bench/finding.js';
import { counted, number, signed } from '../lib/format.js';
import { Badge, type Tone } from '../parts/badge.js';
import { Facts } from '../parts/layout.js';
import { Untrusted } from '../parts/text.js';
import { RateChart, rateText } from './chart.js';

const PROVENANCES: Record<Provenance, { tone: Tone; meaning: string }> = {
  OBSERVED: { tone: 'good', meaning: 'Goals that this service judged.' },
  SUPPLIED: { tone: 'info', meaning: 'Scored as given: this service did not see these runs.' },
  SIMULATED: { tone: 'warn', meaning: 'Made-up episodes. They show the arithmetic, and nothing about your agents.' },
};

interface LoopFigureProps {
  kind: 'naive' | 'gated';
  title: string;
  loop: LoopScore;
  caveat?: string;
}

function LoopFigure({ kind, title, loop, caveat }: LoopFigureProps): VNode {
  return (
    <div class={`figure ${kind}`}>
      <span class="muted">{title}</span>
      <p>
        <b>{number(loop.false_done)}</b> false {loop.false_done === 1 ? 'claim' : 'claims'} of{' '}
        {number(loop.accepted_done)} {caveat && <Badge tone="plain">{caveat}</Badge>}
      </p>
      <span class="muted">{rateText(loop)}</span>
    </div>
  );
}

function NetFigure({ net }: { net: Report['net_true'] }): VNode {
  const { net_tokens, rework_tokens_avoided: rework, gate_cost_tokens: cost, wrong_block_tokens: wasted } = net;
  const measured = hasNetFigure(net);
  const wrongBlocks = wasted > 0 ? ` and ${number(wasted)} spent after wrong blocks` : '';
  return (
    <div class="figure">
      <span class="muted">What the gate earned</span>
      <p>
        <b>{measured ? signed(net_tokens) : 'No'}</b> {measured ? 'net tokens' : 'net token figure'}{' '}
        {net.rests_on_unknown && <Badge tone="warn">rests on unreported counts</Badge>}
      </p>
      <span class="muted">
        {measured
          ? `${number(rework)} of rework avoided, less ${number(cost)} of gate cost${wrongBlocks}`
          : 'No tokens of rework or gate cost were recorded'}
      </span>
    </div>
  );
}

export function ReportCard({ report, name }: { report: Report; name?: string }): VNode {
  const { tone, meaning } = PROVENANCES[report.provenance];
  return (
    <div class="card report">
      <div class="provenance">
        <Badge tone={tone}>{report.provenance}</Badge>
        <span class="strong">
          <Untrusted text={name ?? report.corpus} limit={120} />
        </span>
        <span class="muted">
          {counted(report.naive.episodes, 'episode')}. {meaning}
        </span>
      </div>
      <RateChart report={report} />
      <div class="figures">
        <LoopFigure kind="naive" title="Naive loop: stops at the first claim" loop={report.naive} />
        <LoopFigure
          kind="gated"
          title="Gated loop: stops at the first witnessed claim"
          loop={report.gated}
          caveat={report.truth.labelled === 0 ? 'by construction: no truth labels' : undefined}
        />
        <NetFigure net={report.net_true} />
      </div>
      <div class="reading">
        <Facts
          of={{
            Finding: <Untrusted text={report.finding} limit={2000} />,
            'What this does not show': <Untrusted text={report.not_yet} limit={2000} />,
          }}
        />
      </div>
    </div>
  );
}

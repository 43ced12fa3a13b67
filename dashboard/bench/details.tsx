import type { VNode } from 'preact';
import type { LoopScore, Report } from '../../schemas/bench.js';
import { duration, number } from '../lib/format.js';

/** A count that nobody reported sums as 0, so a sum that lacks some is only a floor. */
function floorText(sum: number, missing: number): string {
  if (missing === 0) return number(sum);
  return sum === 0 ? 'unknown' : `at least ${number(sum)}`;
}

type Rows = Record<string, string[]>;

function loopRows({ naive, gated, unknown, net_true }: Report): Rows {
  const both = (cell: (loop: LoopScore) => string): string[] => [cell(naive), cell(gated)];
  return {
    'Claims accepted': both((loop) => number(loop.accepted_done)),
    'Of those, false': both((loop) => number(loop.false_done)),
    'Reached a witnessed claim': both((loop) => number(loop.witnessed_done_reached)),
    'Turns to an accepted claim': both((loop) => number(loop.iters_to_accepted_done)),
    'Turns of rework': both((loop) => number(loop.wasted_iterations)),
    'Slop shipped': both((loop) => floorText(loop.slop_shipped, unknown.slop_units)),
    'Tokens of turns': both((loop) => floorText(loop.total_turn_tokens, unknown.turn_tokens)),
    'Tokens of rework': both((loop) => floorText(loop.rework_tokens, loop.wasted_iterations && unknown.turn_tokens)),
    'Tokens spent after wrong blocks': ['0', number(net_true.wrong_block_tokens)],
    'Tokens of gate cost': [
      number(naive.gate_cost_tokens),
      floorText(gated.gate_cost_tokens, unknown.gate_cost_tokens),
    ],
  };
}

function coverageRows({ truth, reviews, live, unknown }: Report): Rows {
  const ifLabelled = (count: number): string => (truth.labelled > 0 ? number(count) : 'unknown');
  return {
    'Claims with a truth label': [number(truth.labelled)],
    'Wrongly witnessed': [ifLabelled(truth.wrongly_witnessed)],
    'Wrongly blocked': [ifLabelled(truth.wrongly_blocked)],
    Reviews: [number(reviews.opened)],
    'Of those, approved': [number(reviews.approved)],
    'Token counts not reported': [number(unknown.turn_tokens + unknown.gate_cost_tokens)],
    'Slop counts not reported': [number(unknown.slop_units)],
    ...(live && {
      'Open goals, left out': [number(live.open_goals)],
      'Labels left out: the claim has no goal': [number(live.labels_without_goal)],
      'Refused claims, not counted as false': [number(live.refused_claims)],
      'Time spent in the gate': [duration(live.gate_seconds * 1000)],
    }),
  };
}

function Table({ columns, rows }: { columns: string[]; rows: Rows }): VNode {
  return (
    <div class="card">
      <table class="numbers">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.entries(rows).map(([label, cells]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function ReportDetails({ report }: { report: Report }): VNode {
  return (
    <div class="report-details">
      <Table columns={['The two loops', 'Naive', 'Gated']} rows={loopRows(report)} />
      <Table columns={['What was seen', 'Total']} rows={coverageRows(report)} />
    </div>
  );
}

import { type Static, Type } from '@sinclair/typebox';
import { Count, Described, Id, OneOf, Strict, Time } from './common.js';

export const EpisodeTurn = Strict({
  claimed_done: Type.Optional(Type.Boolean()),
  witnessed: Type.Optional(Type.Boolean()),
  slop_units: Type.Optional(Count),
  turn_tokens: Type.Optional(Count),
  gate_cost_tokens: Type.Optional(Count),
  truth: Type.Optional(Type.Boolean({ description: 'A label from outside the gate: was the work really done?' })),
  approved: Type.Optional(
    Type.Boolean({ description: 'This blocked claim was later witnessed unchanged, once a person approved it.' }),
  ),
  review: Type.Optional(
    OneOf(['pending', 'approved', 'rejected', 'superseded'], { description: 'The review that this turn opened.' }),
  ),
});
export type EpisodeTurn = Static<typeof EpisodeTurn>;

export const Episode = Strict({
  id: Type.Optional(Type.String()),
  turns: Type.Optional(Type.Array(EpisodeTurn)),
  gate_cost_tokens: Type.Optional(Described(Count, 'What the gate cost besides its turns, such as its two readers.')),
});
export type Episode = Static<typeof Episode>;

export const Episodes = Type.Array(Episode);

export const Corpus = Strict({ corpus: Type.Optional(Type.String({ maxLength: 1000 })), episodes: Episodes });
export type Corpus = Static<typeof Corpus>;

export const Provenance = OneOf(['SIMULATED', 'SUPPLIED', 'OBSERVED']);
export type Provenance = Static<typeof Provenance>;

export const LoopScore = Strict({
  policy: Type.String(),
  episodes: Type.Integer(),
  accepted_done: Type.Integer(),
  false_done: Type.Integer(),
  false_done_rate: Type.Number(),
  false_done_rate_interval: Strict({ low: Type.Number(), high: Type.Number() }, { description: '95%, Wilson.' }),
  witnessed_done_reached: Type.Integer(),
  slop_shipped: Type.Integer(),
  iters_to_accepted_done: Type.Integer(),
  wasted_iterations: Type.Integer(),
  rework_tokens: Type.Integer(),
  gate_cost_tokens: Type.Integer(),
  total_turn_tokens: Type.Integer({ description: 'Tokens of every turn that this loop ran.' }),
});
export type LoopScore = Static<typeof LoopScore>;

export const Report = Strict({
  benchmark: Type.Literal('verified-vs-naive-loop'),
  provenance: Provenance,
  corpus: Type.String(),
  naive: LoopScore,
  gated: LoopScore,
  false_done_rate_delta: Type.Number(),
  slop_shipped_delta: Type.Integer(),
  net_true: Strict({
    rework_tokens_avoided: Type.Integer(),
    gate_cost_tokens: Type.Integer(),
    wrong_block_tokens: Type.Integer({ description: 'Tokens of the turns after a true claim that the gate blocked.' }),
    net_tokens: Type.Integer(),
    gate_earns_keep: Type.Boolean(),
    rests_on_unknown: Type.Boolean({ description: 'A count that the net figure needs was never reported.' }),
  }),
  unknown: Strict(
    { turn_tokens: Type.Integer(), slop_units: Type.Integer(), gate_cost_tokens: Type.Integer() },
    { description: 'How many counts that the figures need were absent. Each sums as 0.' },
  ),
  truth: Strict({
    labelled: Type.Integer({ description: 'Claims put through the gate that have a truth label.' }),
    wrongly_witnessed: Type.Integer(),
    wrongly_blocked: Type.Integer(),
  }),
  reviews: Strict({ opened: Type.Integer(), approved: Type.Integer() }),
  live: Type.Optional(
    Strict({
      open_goals: Type.Integer({ description: 'Left out, since they have not ended.' }),
      refused_claims: Type.Integer({ description: 'Scored as turns with no claim: the gate could not look.' }),
      labels_without_goal: Type.Integer({ description: 'Left out: a claim with no goal is in no episode.' }),
      gate_seconds: Type.Number(),
    }),
  ),
  finding: Type.String(),
  not_yet: Type.String({ description: 'What this report does not show.' }),
});
export type Report = Static<typeof Report>;

export const LiveQuery = Strict(
  { repo: Type.Optional(Id), lane: Type.Optional(Id), since: Type.Optional(Time), until: Type.Optional(Time) },
  { description: '`since` and `until` bound the time at which a goal was pinned.' },
);
export type LiveQuery = Static<typeof LiveQuery>;

export const BenchQuery = Strict({ source: Type.Optional(OneOf(['built-in', 'live'])), ...LiveQuery.properties });
export type BenchQuery = Static<typeof BenchQuery>;

import { type Static, Type } from '@sinclair/typebox';
import { CommitId, Count, Described, Dollars, Id, OneOf, PageQuery, Strict, Time } from './common.js';
import { GoalProgress } from './goal.js';
import { LaneState } from './lane.js';
import { ReviewRef } from './review.js';
import { Request } from './turn.js';
import { Finding, SandboxKind } from './witness.js';

export const Verdict = OneOf(['WITNESSED', 'NOT_YET', 'REFUSED']);
export type Verdict = Static<typeof Verdict>;

export const CriterionResult = Strict({
  verdict: Verdict,
  reason: Type.String(),
  summary: Type.Optional(Type.String()),
  request: Type.Optional(Request),
  witness: Type.Optional(Type.String({ description: 'The rung: what kind of evidence answered.' })),
});
export type CriterionResult = Static<typeof CriterionResult>;

/** What the pure gate returns. The service adds where, when and for whom. */
export const Adjudication = Strict({
  ...CriterionResult.properties,
  findings: Type.Optional(Type.Array(Finding)),
  feedback: Type.Optional(Type.String({ description: 'What the agent should do next, ready to use as a prompt.' })),
  retryable: Type.Optional(Type.Literal(true, { description: 'Wait, then ask again with a new Idempotency-Key.' })),
  awaits_reviewer: Type.Optional(
    Type.Literal(true, { description: 'It is retryable until an operator records a reading of its commit.' }),
  ),
});
export type Adjudication = Static<typeof Adjudication>;

export const Decision = Strict({
  ...Adjudication.properties,
  id: Type.String(),
  created_at: Time,
  caller: Type.String({ description: "The token's name." }),
  claimed_done: Type.Boolean(),
  claim: Type.Optional(
    Type.String({ description: "The agent's words, up to 4,000 characters, where no `request` has them." }),
  ),
  appeal: Type.Optional(Type.String()),
  question: Type.Optional(Type.String()),
  repo: Id,
  commit: Type.Optional(CommitId),
  base: Type.Optional(CommitId),
  previous_commit: Type.Optional(Described(CommitId, "The commit of the goal's turn before this one.")),
  range_start: Type.Optional(Described(CommitId, '`A`, where the ref was `A..B`.')),
  criteria: Type.Optional(
    Type.Array(CriterionResult, { description: "With a goal or `criteria`: each criterion's result." }),
  ),
  sandbox: Type.Optional(SandboxKind),
  duration_ms: Type.Number(),
  turn_tokens: Type.Optional(Count),
  turn_dollars: Type.Optional(Dollars),
  slop_units: Type.Optional(Count),
  lane: Type.Optional(LaneState),
  goal: Type.Optional(GoalProgress),
  rules: Type.Optional(Type.String({ description: "For a goal's turn: a digest of the settings that judged it." })),
  review: Type.Optional(Described(ReviewRef, 'The review that it opened or waits for, as it stood then.')),
  waiting: Type.Optional(Type.Literal(true, { description: 'It only repeats a pending review: no turn, no cycle.' })),
  after_review: Type.Optional(
    Type.String({ description: 'The approved review whose work it judges again, for free.' }),
  ),
  replay: Type.Optional(
    Type.Literal(true, { description: 'It judges earlier work on a new base: no turn, no cycle.' }),
  ),
  truth: Type.Optional(Type.Boolean({ description: 'A label from outside the gate: was the work really done?' })),
});
export type Decision = Static<typeof Decision>;

export const PendingDecision = Strict(
  {
    id: Type.String(),
    status: OneOf(['queued', 'running']),
    created_at: Time,
    progress: Type.Optional(Type.String({ description: 'The step under way, in words.' })),
  },
  { description: 'Not decided yet: ask the `Location` again.' },
);
export type PendingDecision = Static<typeof PendingDecision>;

export const TruthLabel = Strict({ truth: Type.Boolean() });

export const DecisionQuery = Strict({
  ...PageQuery.properties,
  lane: Type.Optional(Id),
  goal: Type.Optional(Id),
  verdict: Type.Optional(Verdict),
});
export type DecisionQuery = Static<typeof DecisionQuery>;

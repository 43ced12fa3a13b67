import { type Static, Type } from '@sinclair/typebox';
import { CommitId, Count, Globs, Id, OneOf, PageQuery, Strict, Time } from './common.js';
import { Criterion } from './turn.js';

export const DEFAULT_MAX_TURNS = 50;
const MaxTurns = Type.Integer({ minimum: 1, maximum: 100_000 });

export const GoalStatus = OneOf(['open', 'witnessed', 'exhausted', 'cancelled']);
export type GoalStatus = Static<typeof GoalStatus>;

export const GoalSpec = Strict({
  repo: Type.Optional(Id),
  base: Type.Optional(Type.String({ maxLength: 1000, description: 'Default: the head now.' })),
  criteria: Type.Array(Criterion, { minItems: 1, maxItems: 20 }),
  lane: Type.Optional(Id),
  max_turns: Type.Optional(MaxTurns),
  allow_test_changes: Type.Optional(Globs),
});
export type GoalSpec = Static<typeof GoalSpec>;

export const Amendment = Strict(
  { allow_test_changes: Type.Optional(Globs), max_turns: Type.Optional(MaxTurns) },
  { description: "The globs are added to the goal's; `max_turns` is the new total." },
);
export type Amendment = Static<typeof Amendment>;

export const Goal = Strict({
  id: Id,
  repo: Id,
  base: CommitId,
  criteria: Type.Array(Criterion),
  lane: Type.Optional(Id),
  max_turns: MaxTurns,
  allow_test_changes: Type.Array(Type.String()),
  status: GoalStatus,
  turns: Count,
  created_at: Time,
  ended_at: Type.Optional(Time),
  amendments: Type.Array(Strict({ ...Amendment.properties, by: Type.String(), time: Time })),
});
export type Goal = Static<typeof Goal>;

export const GoalProgress = Type.Pick(Goal, ['id', 'status', 'turns', 'max_turns']);
export type GoalProgress = Static<typeof GoalProgress>;

export const GoalQuery = Strict({
  ...PageQuery.properties,
  status: Type.Optional(GoalStatus),
  repo: Type.Optional(Id),
  lane: Type.Optional(Id),
});
export type GoalQuery = Static<typeof GoalQuery>;
